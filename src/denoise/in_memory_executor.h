#pragma once

#include "denoise/partition_executor.h"

namespace pcl::learned {

constexpr std::size_t kMaxChunkSize = std::size_t{1} << 20;  // points, without the halo

/// Larger chunks are faster, since less of them is halo, but they share the memory with the cloud.
std::size_t getDefaultChunkSize(std::size_t point_count);

/// Runs the stages on a cloud in memory. Only inference and resampling, which need the most working memory,
/// are split into chunks, and only if the cloud is larger than one.
class InMemoryExecutor final : public PartitionExecutor {
 public:
  /// `points` and `ids` must outlive the executor. A `chunk_size` of zero means the default.
  InMemoryExecutor(const Points& points, const IndexList& ids, CloudProperties properties,
                   std::size_t chunk_size);

  /// Returns the points unmodified if no stage has run.
  DenoiseResult takeResult();

  bool partitionsInference(const ModelSpec& spec) const override;
  std::vector<float> measureRadii(HaloWidths halo, const RadiusFunction& measure) override;
  PointEstimates estimatePoints(int pass, const ModelSpec& spec, const EstimateFunction& estimate,
                                const ProgressCallback& progress) override;
  std::vector<OutlierStatistics> measureOutlierStatistics(HaloWidths halo,
                                                          const StatisticsFunction& measure) override;
  void acceptEstimates(AcceptFunction accept) override;
  void updatePoints(PointUpdate update) override;
  void updateSurface(HaloWidths halo, const SurfaceUpdate& update) override;
  void finishResults(HaloWidths halo, const FinishFunction& finish) override;
  const Points& getSamplePoints() const override { return sample_points_; }
  DenoiseResult getSampleResult() const override { return result_.selectPoints(sample_indices_); }

 private:
  Partition getWholeCloud() const { return {points_, ids_, getProperties().transform, true}; }
  /// `visit` gets each chunk and the index of its first point.
  void forEachChunk(HaloWidths halo, const std::function<void(const Chunk&, std::size_t)>& visit) const;

  const Points& points_;
  const IndexList& ids_;
  std::size_t chunk_size_;
  IndexList sample_indices_;
  Points sample_points_;
  PointEstimates estimates_;  // empty once they are accepted
  DenoiseResult result_;
};

}  // namespace pcl::learned
