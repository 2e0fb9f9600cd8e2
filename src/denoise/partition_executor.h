#pragma once

#include <functional>
#include <span>
#include <utility>

#include "denoise/outlier_detection.h"
#include "denoise/point_estimate.h"
#include "geometry/local_transform.h"
#include "geometry/orientation.h"
#include "model/model_spec.h"

namespace pcl::learned {

using ProgressCallback = std::function<void(double)>;

/// What the stages know about the cloud as a whole.
struct CloudProperties {
  std::size_t point_count = 0;  // distinct points
  LocalTransform transform = {};
  Eigen::Vector3d sensor_origin = Eigen::Vector3d::Zero();
  bool has_float_coordinates = false;
  /// Set if floats in `transform` are too coarse for the cloud. Each partition then has its own origin, and
  /// the positions of the global sample are approximate.
  bool has_partition_origins = false;
  /// Set only if `finishResults` passes the whole cloud, which can then be oriented directly.
  std::function<OrientationHints()> make_orientation_hints = {};
};

/// Some of a cloud's distinct points with their halo, in spatial order.
struct Partition {
  const Points& points;
  const IndexList& ids;
  const LocalTransform& transform;
  /// Set if this is the cloud itself, whose points are the same in every call, so a stage may cache data.
  bool is_whole_cloud;
};

/// One pass of the network over one partition.
struct InferenceInput {
  Partition partition;
  const Points* current_positions;  // the result of the previous pass; null in the first
  const IndexList* output_indices;  // the points that need an estimate; null for all
  ProgressCallback progress;
};

/// Holds a cloud and its current result, and applies a stage's function to each partition of it.
///
/// A function computes values for all points of a partition, and the executor discards those of the halo.
/// Statistics of the whole cloud come from the global sample, which is the same for any partitioning.
class PartitionExecutor {
 public:
  using RadiusFunction = std::function<std::vector<float>(const Partition&)>;
  using EstimateFunction = std::function<PointEstimates(const InferenceInput&)>;
  using AcceptFunction = std::function<DenoiseResult(const Points& input, const PointEstimates&)>;
  using SurfaceUpdate = std::function<void(DenoiseResult&)>;
  using PointUpdate = std::function<void(const Points& input, const LocalTransform&, DenoiseResult&)>;
  /// The span must stay valid until the next call.
  using StatisticsFunction =
      std::function<std::span<const OutlierStatistics>(const Partition&, const DenoiseResult&)>;
  using FinishFunction = std::function<void(const Partition&, DenoiseResult&)>;

  explicit PartitionExecutor(CloudProperties properties) : properties_(std::move(properties)) {}
  virtual ~PartitionExecutor() = default;
  PartitionExecutor(const PartitionExecutor&) = delete;
  PartitionExecutor& operator=(const PartitionExecutor&) = delete;

  const CloudProperties& getProperties() const { return properties_; }
  /// Returns false if `estimatePoints` passes the whole cloud at once.
  virtual bool partitionsInference(const ModelSpec& spec) const = 0;

  /// Each of these three returns the values of the global sample.
  virtual std::vector<float> measureRadii(HaloWidths halo, const RadiusFunction& measure) = 0;
  virtual PointEstimates estimatePoints(int pass, const ModelSpec& spec, const EstimateFunction& estimate,
                                        const ProgressCallback& progress) = 0;
  virtual std::vector<OutlierStatistics> measureOutlierStatistics(HaloWidths halo,
                                                                  const StatisticsFunction& measure) = 0;

  /// Replaces the result by that of the last estimates. `accept` works point by point, so the executor may
  /// keep it, and call it whenever it needs some points.
  virtual void acceptEstimates(AcceptFunction accept) = 0;
  /// Changes the result point by point. The executor may keep `update` too.
  virtual void updatePoints(PointUpdate update) = 0;
  /// Changes the result by a function of each point's neighborhood. At most once in a run.
  virtual void updateSurface(HaloWidths halo, const SurfaceUpdate& update) = 0;
  /// Applies the last change, and stores the final result.
  virtual void finishResults(HaloWidths halo, const FinishFunction& finish) = 0;

  /// The input positions of the global sample. Valid after `estimatePoints`.
  virtual const Points& getSamplePoints() const = 0;
  virtual DenoiseResult getSampleResult() const = 0;
  /// As `getSampleResult`, with each position relative to its input point.
  virtual DenoiseResult getSampleDisplacements() const {
    DenoiseResult sample = getSampleResult();
    const Points& input = getSamplePoints();
    for (std::size_t i = 0; i < input.size(); ++i) sample.surface.positions[i] -= input[i];
    return sample;
  }

 private:
  CloudProperties properties_;
};

}  // namespace pcl::learned
