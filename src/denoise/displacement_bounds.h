#pragma once

#include <array>

#include "denoise/point_estimate.h"
#include "geometry/oriented_points.h"

namespace pcl::learned {

/// Bounds each point's displacement by its input neighborhood. Every rule is scale invariant.
class DisplacementBounds {
 public:
  /// `neighbors` are those of the input points, and `median_radius` is the whole cloud's for their count.
  DisplacementBounds(const Neighbors& neighbors, float median_radius);

  /// Weights each displacement from `input` to `predictions`. Without `measures_roughness`, that is zero.
  PointEstimates computeEstimates(const Points& input, bool measures_roughness,
                                  OrientedPoints predictions) const;

 private:
  static constexpr std::size_t kNeighborCount = 16;

  bool isIsolated(std::size_t point) const;
  float computeLateralExtent(std::size_t point, const Points& input) const;
  float computeCoplanarFraction(std::size_t point, const OrientedPoints& predictions) const;
  std::vector<float> computeRoughness(const OrientedPoints& predictions) const;
  float computeConfidence(std::size_t point, const OrientedPoints& predictions) const;

  std::vector<std::array<std::int32_t, kNeighborCount>> neighbor_indices_;
  std::vector<float> radii_;
  float median_radius_;
};

}  // namespace pcl::learned
