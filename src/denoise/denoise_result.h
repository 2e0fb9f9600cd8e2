#pragma once

#include <optional>

#include "geometry/oriented_points.h"
#include "geometry/spatial_order.h"

namespace pcl::learned {

/// The filter's result for distinct points, in local coordinates.
struct DenoiseResult {
  OrientedPoints surface;  // without normals if the cloud is too small to have a surface
  std::vector<std::uint8_t> is_unmodified;
  std::optional<Eigen::Vector3f> ray_origin = {};  // set if the points moved along the rays from there
  std::vector<std::uint8_t> is_outlier = {};       // empty until outlier detection has run

  /// Omits `is_outlier`.
  DenoiseResult selectPoints(const IndexList& indices) const;
};

/// Returns the indices of the points that were moved, in spatial order; none if too few for a surface.
IndexList findSurfacePoints(const DenoiseResult& result);

/// Returns the standard deviation of `input` along the normals of `result`.
float estimateNoise(const Points& input, const DenoiseResult& result);

}  // namespace pcl::learned
