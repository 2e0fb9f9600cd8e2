#include "denoise/in_memory_executor.h"

#include <ranges>

#include "base/parallel.h"
#include "geometry/chunks.h"
#include "geometry/global_sample.h"

namespace pcl::learned {

std::size_t getDefaultChunkSize(std::size_t point_count) {
  constexpr std::size_t kLargeCloudSize = 5 * kMaxChunkSize;  // points; ten million then fit in 2 GiB
  return point_count > kLargeCloudSize ? kMaxChunkSize / 2 : kMaxChunkSize;
}

InMemoryExecutor::InMemoryExecutor(const Points& points, const IndexList& ids, CloudProperties properties,
                                   std::size_t chunk_size)
    : PartitionExecutor(std::move(properties)),
      points_(points),
      ids_(ids),
      chunk_size_(chunk_size != 0 ? chunk_size : getDefaultChunkSize(points.size())),
      sample_indices_(selectGlobalSample(points, ids)),
      sample_points_(gather(points, sample_indices_)) {}

DenoiseResult InMemoryExecutor::takeResult() {
  if (result_.surface.positions.empty()) return {{points_, {}}, std::vector<std::uint8_t>(points_.size(), 1)};
  return std::move(result_);
}

void InMemoryExecutor::forEachChunk(HaloWidths halo,
                                    const std::function<void(const Chunk&, std::size_t)>& visit) const {
  const Chunks chunks(points_);
  for (std::size_t begin = 0; begin < points_.size(); begin += chunk_size_)
    visit(chunks.getChunk(begin, std::min(points_.size(), begin + chunk_size_), halo), begin);
}

bool InMemoryExecutor::partitionsInference(const ModelSpec& spec) const {
  return spec.is_local && points_.size() > chunk_size_;
}

std::vector<float> InMemoryExecutor::measureRadii(HaloWidths /*halo*/, const RadiusFunction& measure) {
  return gather(measure(getWholeCloud()), sample_indices_);
}

PointEstimates InMemoryExecutor::estimatePoints(int pass, const ModelSpec& spec,
                                                const EstimateFunction& estimate,
                                                const ProgressCallback& progress) {
  if (!partitionsInference(spec)) {
    estimates_ =
        estimate({getWholeCloud(), pass > 0 ? &result_.surface.positions : nullptr, nullptr, progress});
    return gather(estimates_, sample_indices_);
  }
  estimates_.resize(points_.size());
  forEachChunk(spec.halo, [&](const Chunk& chunk, std::size_t begin) {
    const Points current_positions = pass > 0 ? gather(result_.surface.positions, chunk.members) : Points();
    const Points points = gather(points_, chunk.members);
    const IndexList ids = gather(ids_, chunk.members);
    const PointEstimates chunk_estimates = estimate(
        {{points, ids, getProperties().transform, false},
         pass > 0 ? &current_positions : nullptr,
         &chunk.inner,
         [&](double fraction) { progress((begin + fraction * chunk.core.size()) / points_.size()); }});
    parallelFor(chunk.core.size(),
                [&](std::size_t i) { estimates_[begin + i] = chunk_estimates[chunk.core[i]]; });
  });
  return gather(estimates_, sample_indices_);
}

std::vector<OutlierStatistics> InMemoryExecutor::measureOutlierStatistics(HaloWidths /*halo*/,
                                                                          const StatisticsFunction& measure) {
  const std::span<const OutlierStatistics> statistics = measure(getWholeCloud(), result_);
  return sample_indices_ | std::views::transform([&](std::uint32_t index) { return statistics[index]; }) |
         std::ranges::to<std::vector>();
}

void InMemoryExecutor::acceptEstimates(AcceptFunction accept) {
  result_ = accept(points_, std::exchange(estimates_, PointEstimates()));
}

void InMemoryExecutor::updatePoints(PointUpdate update) {
  update(points_, getProperties().transform, result_);
}

void InMemoryExecutor::updateSurface(HaloWidths halo, const SurfaceUpdate& update) {
  if (points_.size() <= chunk_size_) {
    // A chunk's order, which breaks ties between equidistant neighbors.
    const IndexList order = computeSpatialOrder(points_);
    IndexList inverse_order(order.size());
    for (std::uint32_t i = 0; i < order.size(); ++i) inverse_order[order[i]] = i;
    result_ = result_.selectPoints(order);
    update(result_);
    result_ = result_.selectPoints(inverse_order);
    return;
  }
  OrientedPoints updated = result_.surface;
  forEachChunk(halo, [&](const Chunk& chunk, std::size_t begin) {
    DenoiseResult chunk_result = result_.selectPoints(chunk.members);
    update(chunk_result);
    parallelFor(chunk.core.size(), [&](std::size_t i) {
      updated.positions[begin + i] = chunk_result.surface.positions[chunk.core[i]];
      updated.normals[begin + i] = chunk_result.surface.normals[chunk.core[i]];
    });
  });
  result_.surface = std::move(updated);
}

void InMemoryExecutor::finishResults(HaloWidths /*halo*/, const FinishFunction& finish) {
  finish(getWholeCloud(), result_);
}

}  // namespace pcl::learned
