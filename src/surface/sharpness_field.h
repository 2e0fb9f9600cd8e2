#pragma once

#include "geometry/segments.h"
#include "surface/proxy.h"

namespace pcl::learned {

/// The sharpness at `points` on the surface. `tree` indexes the proxy's points.
///
/// Near a feature curve it falls linearly with the distance to that curve, which the fits locate more
/// precisely than the network. Elsewhere it interpolates the network's `point_sharpness`, which preserves
/// details too small for a curve.
std::vector<float> evaluateSharpnessField(const Proxy& proxy, const PointTree& tree,
                                          const std::vector<float>& point_sharpness,
                                          const SegmentIndex& curve_index, const Points& points);

}  // namespace pcl::learned
