#pragma once

#include "geometry/neighbors.h"

namespace pcl::learned {

struct PrincipalAxes {
  Eigen::Vector3f normal;      // of arbitrary sign
  Eigen::Vector3f deviations;  // standard deviations along the axes, smallest first
};

/// Returns the principal axes of each row's neighbors, weighted by `computeTaperWeights`.
Buffer<PrincipalAxes> computePrincipalAxes(const Points& points, const Neighbors& neighbors);

}  // namespace pcl::learned
