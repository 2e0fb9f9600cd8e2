#pragma once

#include "geometry/neighbors.h"

namespace pcl::learned {

struct OrientedPoints {
  Points positions;
  Points normals;
};

struct SurfaceSample {
  float distance;
  Eigen::Vector3f normal;
};

constexpr std::size_t kBlendNeighborCount = 9;

/// Returns the signed distance to the surface through `surface`, blended from the tangent planes of the
/// query's `neighbors`. Planes across an edge get little weight. The sign follows the nearest point's normal.
SurfaceSample blendPlanes(const OrientedPoints& surface, const Eigen::Vector3f& query,
                          const Neighbors& neighbors, std::size_t row);

/// Returns the fraction of each neighborhood's variance along its normal, which PCL calls curvature.
std::vector<float> computeSurfaceVariation(const Points& ordered_points);

}  // namespace pcl::learned
