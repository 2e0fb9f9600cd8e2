#include "tiling/on_disk_executor.h"

#include <Eigen/Geometry>

#include "denoise/noise_evidence.h"
#include "geometry/global_sample.h"

namespace pcl::learned {
namespace {

template <class T>
struct SampleEntry {
  Eigen::Vector3f point;
  std::uint32_t id;
  T value;
};

std::string makePassName(int pass) { return std::format("pass{}", pass); }
std::string makeSampleName(std::string_view stage_name) { return std::format("sample.{}", stage_name); }

/// The halo of a small site extends into other sites, whose points its transform would round to duplicates.
void dropOtherSites(Chunk& chunk, std::vector<TilePoint>& points) {
  constexpr double kMaxHaloWidth = 256;  // diagonals of the chunk without its halo
  Eigen::AlignedBox3d box;
  for (const std::uint32_t index : chunk.core) box.extend(points[index].position);
  IndexList kept_indices;
  IndexList new_indices(points.size());
  const auto is_near = [&](std::uint32_t index) {
    return box.exteriorDistance(points[index].position) <= kMaxHaloWidth * box.diagonal().norm();
  };
  for (std::uint32_t index = 0; index < points.size(); ++index) {
    new_indices[index] = kept_indices.size();
    if (is_near(index)) kept_indices.push_back(index);
  }
  if (kept_indices.size() < kInputNeighborCount) return;
  std::erase_if(chunk.inner, std::not_fn(is_near));
  chunk.inner = gather(new_indices, chunk.inner);
  chunk.core = gather(new_indices, chunk.core);
  chunk.members = gather(chunk.members, kept_indices);
  points = gather(points, kept_indices);
}

}  // namespace

OnDiskExecutor::OnDiskExecutor(const ScratchDirectory& directory, const Tiles& tiles, const Ranks& ranks,
                               std::size_t max_partition_size)
    : PartitionExecutor({.point_count = tiles.getPointCount(),
                         .transform = tiles.plan.transform,
                         .sensor_origin = tiles.plan.sensor_origin,
                         .has_float_coordinates = tiles.plan.has_float_coordinates,
                         .has_partition_origins = tiles.plan.is_too_wide}),
      directory_(directory),
      tiles_(tiles),
      ranks_(ranks),
      max_partition_size_(max_partition_size),
      chunks_(tiles.loadChunks()) {}

bool OnDiskExecutor::hasEstimates(const ScratchDirectory& directory) {
  return directory.hasFile(makeTileFileName(makePassName(0), 0)) ||
         directory.hasFile(makeSampleName(makePassName(0)));
}

void OnDiskExecutor::forEachPendingTile(const std::string& name,
                                        const std::function<void(std::size_t)>& process) const {
  ranks_.runCollective([&] {
    for (std::size_t tile = ranks_.getRank(); tile < tiles_.getTileCount(); tile += ranks_.getRankCount())
      if (!directory_.hasFile(makeTileFileName(name, tile))) process(tile);
  });
}

OnDiskExecutor::LoadedPartition OnDiskExecutor::loadPartition(Chunk chunk) const {
  auto points = tiles_.readValues<TilePoint>(scratch_file::kPoints, chunk.members);
  LocalTransform transform = tiles_.plan.transform;
  if (tiles_.plan.is_too_wide) {
    transform.origin = points[chunk.core[chunk.core.size() / 2]].position;
    dropOtherSites(chunk, points);
  }
  IndexList ids(points.size());
  std::ranges::transform(points, ids.begin(), &TilePoint::id);
  return {std::move(chunk), transform, Tiles::toLocalPoints(points, transform), std::move(ids), {}};
}

template <class T, class Compute>
std::vector<T> OnDiskExecutor::computeTile(std::size_t tile, HaloWidths halo, const Compute& compute,
                                           const ProgressCallback& progress) const {
  constexpr std::size_t kMaxHaloRatio = 16;  // partition size per own point; beyond it, the halo is truncated
  const std::size_t first = tiles_.starts[tile];
  const std::size_t tile_size = tiles_.starts[tile + 1] - first;
  const std::size_t rank_count = ranks_.getRankCount();
  const std::size_t own_tile_count = (tiles_.getTileCount() - ranks_.getRank() + rank_count - 1) / rank_count;
  const std::size_t finished_tile_count = tile / rank_count;
  std::vector<T> values;
  values.reserve(tile_size);
  for (std::size_t max_count = tile_size; values.size() < tile_size;) {
    const std::size_t offset = values.size();
    const std::size_t count = std::min(max_count, tile_size - offset);
    Chunk chunk = chunks_.getChunk(first + offset, first + offset + count, halo, max_partition_size_);
    // In a volume, such as a forest, a halo has far more points than on a surface.
    if ((chunk.is_truncated || count > max_partition_size_) && count > max_partition_size_ / kMaxHaloRatio) {
      max_count = (count / 2 / Chunks::kCellSize + 1) * Chunks::kCellSize;
      continue;
    }
    LoadedPartition partition = loadPartition(std::move(chunk));
    partition.progress = [&](double fraction) {
      if (progress)
        progress((finished_tile_count + (offset + fraction * count) / tile_size) / own_tile_count);
    };
    const auto partition_values = compute(partition);
    for (const std::uint32_t index : partition.chunk.core) values.push_back(partition_values[index]);
    partition.progress(1);
  }
  return values;
}

template <class T>
OnDiskExecutor::SampleValues<T> OnDiskExecutor::readSample(const std::string& name) const {
  if (!directory_.hasFile(name))
    throw std::runtime_error(
        std::format("the ranks do not share the scratch directory '{}'", directory_.getPath().string()));
  SampleValues<T> sample;
  IndexList ids;
  for (const SampleEntry<T>& entry : directory_.readArray<SampleEntry<T>>(name)) {
    sample.points.push_back(entry.point);
    sample.values.push_back(entry.value);
    ids.push_back(entry.id);
  }
  const IndexList order = sortGlobalSample(makeIndexRange(0, ids.size()), sample.points, ids);
  return {gather(sample.points, order), gather(sample.values, order)};
}

template <class T, class Compute>
OnDiskExecutor::SampleValues<T> OnDiskExecutor::runStage(const std::string& name, HaloWidths halo,
                                                         const Compute& compute,
                                                         const std::string& obsolete_name,
                                                         const ProgressCallback& progress) const {
  const std::string sample_name = makeSampleName(name);
  if (!ranks_.evaluateOnRoot([&] { return directory_.hasFile(sample_name); })) {
    forEachPendingTile(name, [&](std::size_t tile) {
      const std::vector<T> values = computeTile<T>(tile, halo, compute, progress);
      const auto points = directory_.readArray<TilePoint>(makeTileFileName(scratch_file::kPoints, tile));
      std::vector<SampleEntry<T>> entries;
      for (std::size_t i = 0; i < points.size(); ++i)
        if (isInGlobalSample(points[i].id, tiles_.getPointCount()))
          entries.push_back({tiles_.plan.transform.toLocal(points[i].position), points[i].id, values[i]});
      directory_.writeArray(makeTileFileName(sample_name, tile), entries);
      directory_.writeArray(makeTileFileName(name, tile), values);
    });
    ranks_.runOnRoot([&] {
      std::vector<SampleEntry<T>> entries;
      for (std::size_t tile = 0; tile < tiles_.getTileCount(); ++tile)
        entries.append_range(directory_.readArray<SampleEntry<T>>(makeTileFileName(sample_name, tile)));
      directory_.writeArray(sample_name, entries);
      for (std::size_t tile = 0; tile < tiles_.getTileCount(); ++tile) {
        directory_.removeFile(makeTileFileName(sample_name, tile));
        if (!obsolete_name.empty()) directory_.removeFile(makeTileFileName(obsolete_name, tile));
      }
    });
  }
  SampleValues<T> sample;
  ranks_.runCollective([&] { sample = readSample<T>(sample_name); });
  return sample;
}

DenoiseResult OnDiskExecutor::computeResult(const Points& points, const PointEstimates& estimates,
                                            const LocalTransform& transform) const {
  DenoiseResult result = accept_(points, estimates);
  for (const PointUpdate& update : updates_) update(points, transform, result);
  return result;
}

DenoiseResult OnDiskExecutor::loadResult(const LoadedPartition& partition) const {
  return computeResult(partition.points,
                       tiles_.readValues<PointEstimate>(estimates_name_, partition.chunk.members),
                       partition.transform);
}

DenoiseResult OnDiskExecutor::getSampleResult() const {
  return computeResult(sample_.points, sample_.values, tiles_.plan.transform);
}

DenoiseResult OnDiskExecutor::getSampleDisplacements() const {
  // Accepted at the origin, where no rounding of the position absorbs a displacement.
  if (updates_.empty())
    return accept_(Points(sample_.points.size(), Eigen::Vector3f::Zero()), sample_.values);
  return PartitionExecutor::getSampleDisplacements();
}

std::vector<float> OnDiskExecutor::measureRadii(HaloWidths halo, const RadiusFunction& measure) {
  const std::string name = "radii";
  const auto compute = [&](const LoadedPartition& partition) { return measure(partition.getView()); };
  return runStage<float>(name, halo, compute, name).values;
}

PointEstimates OnDiskExecutor::estimatePoints(int pass, const ModelSpec& spec,
                                              const EstimateFunction& estimate,
                                              const ProgressCallback& progress) {
  const auto compute = [&](const LoadedPartition& partition) {
    const Points current_positions = pass > 0 ? loadResult(partition).surface.positions : Points();
    const Chunk& chunk = partition.chunk;
    return estimate({partition.getView(), pass > 0 ? &current_positions : nullptr,
                     chunk.inner.size() < partition.points.size() ? &chunk.inner : nullptr,
                     partition.progress});
  };
  sample_ = runStage<PointEstimate>(makePassName(pass), spec.halo, compute, estimates_name_, progress);
  estimates_name_ = makePassName(pass);
  return sample_.values;
}

std::vector<OutlierStatistics> OnDiskExecutor::measureOutlierStatistics(HaloWidths halo,
                                                                        const StatisticsFunction& measure) {
  const std::string name = "outlier_statistics";
  const auto compute = [&](const LoadedPartition& partition) {
    return measure(partition.getView(), loadResult(partition));
  };
  return runStage<OutlierStatistics>(name, halo, compute, name).values;
}

void OnDiskExecutor::acceptEstimates(AcceptFunction accept) {
  accept_ = std::move(accept);
  updates_.clear();
}

void OnDiskExecutor::updateSurface(HaloWidths halo, const SurfaceUpdate& update) {
  // The new result is stored as estimates that are accepted in full.
  const auto compute = [&](const LoadedPartition& partition) {
    DenoiseResult result = loadResult(partition);
    update(result);
    PointEstimates estimates(partition.points.size());
    for (std::size_t i = 0; i < estimates.size(); ++i)
      estimates[i] = {.displacement = result.surface.positions[i] - partition.points[i],
                      .normal = result.surface.normals[i],
                      .weight = result.is_unmodified[i] != 0 ? 0.F : 1.F};
    return estimates;
  };
  const std::string name = "surface";
  sample_ = runStage<PointEstimate>(name, halo, compute, estimates_name_);
  estimates_name_ = name;
  acceptEstimates([](const Points& input, const PointEstimates& estimates) {
    return applyDisplacements(input, estimates, NoiseEvidence());
  });
}

void OnDiskExecutor::finishResults(HaloWidths halo, const FinishFunction& finish) {
  const auto compute = [&](const LoadedPartition& partition) {
    DenoiseResult result = loadResult(partition);
    finish(partition.getView(), result);
    std::vector<RecordResult> results(partition.points.size());
    for (std::size_t i = 0; i < results.size(); ++i)
      results[i] = {0, result.surface.positions[i] - partition.points[i], result.surface.normals[i],
                    result.is_unmodified[i] != 0, !result.is_outlier.empty() && result.is_outlier[i] != 0};
    return results;
  };
  forEachPendingTile(scratch_file::kResults, [&](std::size_t tile) {
    std::vector<RecordResult> results = computeTile<RecordResult>(tile, halo, compute, {});
    const auto points = directory_.readArray<TilePoint>(makeTileFileName(scratch_file::kPoints, tile));
    for (std::size_t i = 0; i < points.size(); ++i) results[i].record = points[i].record;
    for (const DuplicateRecord& duplicate :
         directory_.readArray<DuplicateRecord>(makeTileFileName(scratch_file::kDuplicates, tile))) {
      results.push_back(results[duplicate.point_index]);
      results.back().record = duplicate.record;
    }
    std::ranges::sort(results, {}, &RecordResult::record);
    directory_.writeArray(makeTileFileName(scratch_file::kResults, tile), results);
  });
}

}  // namespace pcl::learned
