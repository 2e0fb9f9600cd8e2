#include <pcl/learned/surface_core.h>

#include <chrono>

#include "surface/reconstruct_surface.h"

namespace pcl::learned {
namespace {

constexpr const char* kSurfaceClassName = "MLS2SharpSurface";

}  // namespace

void SurfaceCore::clearResults() {
  surface_.reset();
  source_indices_ = std::make_shared<PointIndices>();
  sharpness_.clear();
  labels_.clear();
  skeleton_ = {};
  patch_graph_ = {};
  mls_results_.clear();
}

bool SurfaceCore::tryReconstruction(const std::function<void()>& task) {
  clearResults();
  if (attempt(kSurfaceClassName, task)) return true;
  clearResults();
  return false;
}

bool SurfaceCore::reconstructRecords(const SurfaceCloudView& view, const PCLHeader& header) {
  SurfaceResult result = reconstructSurface(view, getOptions());
  header_ = header;
  surface_ = std::move(result.surface);
  source_indices_->indices = std::move(result.source_indices);
  sharpness_ = std::move(result.sharpness);
  labels_ = std::move(result.labels);
  skeleton_ = std::move(result.skeleton);
  patch_graph_ = std::move(result.patch_graph);
  report_ = std::move(result.report);
  return result.is_dense;
}

std::vector<PointIndices> SurfaceCore::getPatches() const {
  std::vector<PointIndices> patches;
  for (std::size_t i = 0; i < labels_.size(); ++i) {
    if (labels_[i] == 0) continue;
    if (labels_[i] > patches.size()) patches.resize(labels_[i]);
    patches[labels_[i] - 1].indices.push_back(static_cast<index_t>(i));
  }
  for (PointIndices& patch : patches) patch.header = header_;
  return patches;
}

SharpSurface::ConstPtr SurfaceCore::getSurface() const { return surface_; }

const std::vector<MLSResult>& SurfaceCore::getMLSResults() const {
  if (surface_ && getCacheMLSResults() && mls_results_.empty()) mls_results_ = surface_->computeWorldFits();
  return mls_results_;
}

void SurfaceCore::getMesh(PolygonMesh& mesh) {
  mesh = {};
  if (!surface_) return;
  Report report = report_;
  const auto start_time = std::chrono::steady_clock::now();
  if (!attempt(kSurfaceClassName, [&] { mesh = surface_->buildMesh(getNumberOfThreads()); })) return;
  mesh.header = mesh.cloud.header = header_;
  report.seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - start_time).count();
  report_ = report;
}

}  // namespace pcl::learned
