#pragma once

#include <pcl/learned/options.h>

#include "denoise/denoise_result.h"

namespace pcl::learned {

/// In local coordinates.
struct RangeNoise {
  std::optional<float> max_ray_displacement = {};  // set only if the cloud is a single scan
  float sigma = 0;                                 // along the normals
};

/// Estimates from the global sample's `input` and `result`. `scale` is the cloud's units per local unit.
/// Resampled points have left their rays, so they get no `max_ray_displacement`.
RangeNoise estimateRangeNoise(const Points& input, DenoiseResult result, const Eigen::Vector3f& sensor_origin,
                              const Settings& settings, double scale, bool is_resampled);

/// Replaces the displacements from `input` to `result` by displacements along the rays from `sensor_origin`.
void constrainToRays(const Points& input, const Eigen::Vector3f& sensor_origin, float max_displacement,
                     DenoiseResult& result);

}  // namespace pcl::learned
