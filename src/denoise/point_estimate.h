#pragma once

#include <algorithm>

#include "geometry/neighbors.h"

namespace pcl::learned {

/// The network's prediction for a point, with the neighborhood statistics that decide how much of it applies.
/// Lengths are in local coordinates.
struct PointEstimate {
  Eigen::Vector3f displacement;  // NaN if inference failed
  Eigen::Vector3f normal;
  float weight = 0;                      // the fraction of `displacement` that the bounds allow
  float mean_neighbor_displacement = 0;  // the mean length
  float radius = 0;                      // of the input neighborhood
  float roughness = 0;  // the fraction of nearby point pairs that do not lie on one smooth surface
};

using PointEstimates = std::vector<PointEstimate>;

/// Returns the weight in [0, 1] of a displacement: one up to `limit`, and zero from twice `limit`. A
/// displacement far beyond its limit is not noise, and clamping it would leave the point off every surface.
inline float computeLimitWeight(float length, float limit) {
  return length <= limit ? 1 : std::max(0.F, 2 * limit / length - 1);
}

}  // namespace pcl::learned
