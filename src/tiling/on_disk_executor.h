#pragma once

#include "denoise/partition_executor.h"
#include "tiling/ranks.h"
#include "tiling/tiles.h"

namespace pcl::learned {

/// Runs the stages over tiles on disk, and leaves a file of `RecordResult` for each tile.
///
/// Each stage is a collective call in which the ranks share the tiles. Its files are checkpoints, so a
/// repeated run skips the tiles that are finished. Only estimates are stored: the point-by-point stages are
/// applied whenever a partition is loaded.
class OnDiskExecutor final : public PartitionExecutor {
 public:
  /// A partition with its halo has at most `max_partition_size` points. The arguments must outlive the
  /// object.
  OnDiskExecutor(const ScratchDirectory& directory, const Tiles& tiles, const Ranks& ranks,
                 std::size_t max_partition_size);

  /// Returns whether `directory` holds any inference results, which are worth keeping after a failure.
  static bool hasEstimates(const ScratchDirectory& directory);

  bool partitionsInference(const ModelSpec& /*spec*/) const override { return true; }
  std::vector<float> measureRadii(HaloWidths halo, const RadiusFunction& measure) override;
  PointEstimates estimatePoints(int pass, const ModelSpec& spec, const EstimateFunction& estimate,
                                const ProgressCallback& progress) override;
  std::vector<OutlierStatistics> measureOutlierStatistics(HaloWidths halo,
                                                          const StatisticsFunction& measure) override;
  void acceptEstimates(AcceptFunction accept) override;
  void updatePoints(PointUpdate update) override { updates_.push_back(std::move(update)); }
  void updateSurface(HaloWidths halo, const SurfaceUpdate& update) override;
  void finishResults(HaloWidths halo, const FinishFunction& finish) override;
  const Points& getSamplePoints() const override { return sample_.points; }
  DenoiseResult getSampleResult() const override;
  DenoiseResult getSampleDisplacements() const override;

 private:
  /// Consecutive points of one tile, with their halo.
  struct LoadedPartition {
    Chunk chunk;
    LocalTransform transform;
    Points points;
    IndexList ids;
    ProgressCallback progress;

    Partition getView() const { return {points, ids, transform, false}; }
  };

  template <class T>
  struct SampleValues {
    Points points;
    std::vector<T> values;
  };

  /// Calls `process(tile)` for this rank's tiles that have no file of this `name` yet.
  void forEachPendingTile(const std::string& name, const std::function<void(std::size_t)>& process) const;
  /// Returns a value for each point of a tile. `compute` returns one for each point of a partition.
  template <class T, class Compute>
  std::vector<T> computeTile(std::size_t tile, HaloWidths halo, const Compute& compute,
                             const ProgressCallback& progress) const;
  /// Stores those values for every tile under `name`, and then removes the tiles' files of `obsolete_name`.
  template <class T, class Compute>
  SampleValues<T> runStage(const std::string& name, HaloWidths halo, const Compute& compute,
                           const std::string& obsolete_name, const ProgressCallback& progress = {}) const;
  template <class T>
  SampleValues<T> readSample(const std::string& name) const;

  LoadedPartition loadPartition(Chunk chunk) const;
  DenoiseResult loadResult(const LoadedPartition& partition) const;
  DenoiseResult computeResult(const Points& points, const PointEstimates& estimates,
                              const LocalTransform& transform) const;

  const ScratchDirectory& directory_;
  const Tiles& tiles_;
  const Ranks& ranks_;
  std::size_t max_partition_size_;
  Chunks chunks_;

  // The current result is `updates_` applied to `accept_` of the estimates in these files.
  std::string estimates_name_;
  AcceptFunction accept_;
  std::vector<PointUpdate> updates_;
  SampleValues<PointEstimate> sample_;
};

}  // namespace pcl::learned
