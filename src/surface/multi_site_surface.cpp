#include "surface/multi_site_surface.h"

#include "cloud/blob.h"
#include "cloud/sites.h"
#include "surface/meshing.h"
#include "surface/patch_graph.h"
#include "surface/patches.h"

namespace pcl::learned {

MultiSiteSurface::MultiSiteSurface(std::vector<std::shared_ptr<SiteSurface>> sites, const Records& input,
                                   unsigned thread_count)
    : sites_(std::move(sites)),
      record_count_(input.size()),
      coordinate_type_(findField(input.fields, "x")->datatype),
      thread_count_(thread_count) {
  for (const auto& site : sites_) site_bounds_.push_back(site->computeWorldBounds());
  assignGlobalLabels();
}

void MultiSiteSurface::assignGlobalLabels() {
  struct SitePatch {
    std::size_t point_count;
    std::uint32_t* global_label;
  };
  std::vector<SitePatch> patches;
  for (const auto& site : sites_) {
    const std::vector<std::uint32_t> sizes = countLabels(site->model.labels);
    site->global_labels.resize(sizes.size());
    for (std::size_t label = 1; label < sizes.size(); ++label)
      patches.push_back({sizes[label], &site->global_labels[label]});
  }
  std::ranges::stable_sort(patches, std::greater(), &SitePatch::point_count);
  for (std::uint32_t rank = 0; rank < patches.size(); ++rank) *patches[rank].global_label = rank + 1;
  patch_count_ = patches.size();
}

std::vector<Projection> MultiSiteSurface::project(const std::vector<Eigen::Vector3d>& queries) const {
  const ThreadLimit limit(thread_count_);
  constexpr float kNaN = std::numeric_limits<float>::quiet_NaN();
  const Projection invalid{Eigen::Vector3d::Constant(kNaN), Eigen::Vector3f::Constant(kNaN), kNaN, 0};
  return evaluateBySite(
      site_bounds_, queries, invalid, [&](std::size_t site_index, const Positions& site_queries) {
        const SiteSurface& site = *sites_[site_index];
        std::vector<Projection> results(site_queries.size(), invalid);
        const LocalQueries local(site.transform, site_queries);
        const std::vector<SurfacePoint> points = site.model.projectPoints(local.points);
        for (std::size_t i = 0; i < points.size(); ++i)
          results[local.sources[i]] = {site.transform.toWorld(points[i].position), points[i].normal,
                                       points[i].sharpness, site.global_labels[points[i].label]};
        return results;
      });
}

Skeleton MultiSiteSurface::buildSkeleton() const {
  Skeleton skeleton;
  for (const auto& site : sites_) appendToSkeleton(site->model.curve_graph, site->transform, skeleton);
  return skeleton;
}

PatchGraph MultiSiteSurface::buildPatchGraph() const {
  PatchGraph graph;
  for (std::uint32_t label = 1; label <= patch_count_; ++label) graph.patches.emplace_back().label = label;
  for (const auto& site : sites_)
    appendToPatchGraph(site->model.curve_graph, site->transform, site->global_labels, graph);
  return graph;
}

std::vector<MLSResult> MultiSiteSurface::computeWorldFits() const {
  if (sites_.front()->input_indices.empty()) return sites_.front()->computeWorldFits();
  std::vector<MLSResult> results(record_count_);
  for (const auto& site : sites_) {
    std::vector<MLSResult> fits = site->computeWorldFits();
    for (std::size_t i = 0; i < fits.size(); ++i) results[site->input_indices[i]] = std::move(fits[i]);
  }
  return results;
}

PolygonMesh MultiSiteSurface::buildMesh(unsigned thread_count) const {
  const ThreadLimit limit(thread_count);
  PolygonMesh result;
  PCLPointCloud2& cloud = result.cloud;
  cloud.height = 1;
  cloud.is_dense = 1;
  for (const char* name : {"x", "y", "z"}) appendField(cloud, name, coordinate_type_);
  const VectorColumn positions = VectorColumn::findPositions(cloud.fields);
  for (const auto& site : sites_) {
    const TriangleMesh site_mesh = buildSurfaceMesh(site->model, site->is_selected);
    for (const Triangle& triangle : site_mesh.triangles)
      result.polygons.emplace_back().vertices = offsetIndices(triangle, cloud.width);
    cloud.data.resize(cloud.data.size() + site_mesh.vertices.size() * cloud.point_step);
    for (const Eigen::Vector3f& vertex : site_mesh.vertices)
      positions.write(&cloud.data[std::size_t{cloud.width++} * cloud.point_step],
                      site->transform.toWorld(vertex));
  }
  cloud.row_step = cloud.width * cloud.point_step;
  return result;
}

}  // namespace pcl::learned
