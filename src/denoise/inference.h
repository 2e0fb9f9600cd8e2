#pragma once

#include "denoise/displacement_bounds.h"
#include "denoise/partition_executor.h"
#include "inference/filter_model.h"

namespace pcl::learned {

/// Runs passes of a network over partitions, and weights its displacements by their bounds.
class PointEstimator {
 public:
  /// `median_radius` is the cloud's median neighborhood radius. It may be omitted if every partition is the
  /// whole cloud. `model` and `search` must outlive the estimator.
  PointEstimator(const FilterModel& model, const NeighborSearch& search, std::optional<float> median_radius)
      : model_(model), search_(search), median_radius_(median_radius) {}

  /// Pass `keeps_bounds` if another pass follows, which then need not search the input again.
  PointEstimates estimatePoints(const InferenceInput& input, bool keeps_bounds);

 private:
  const FilterModel& model_;
  const NeighborSearch& search_;
  std::optional<float> median_radius_;
  std::optional<DisplacementBounds> bounds_;  // kept only for the whole cloud
};

}  // namespace pcl::learned
