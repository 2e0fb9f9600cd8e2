#pragma once

#include "inference/sharpness_model.h"
#include "surface/proxy.h"

// The network's estimate of the sharpness at each point of the proxy (the paper's section 5).
namespace pcl::learned {

/// Sharpness falls linearly from 1 on a crease to 0 at this distance, in spacings.
constexpr float kSharpnessRadius = 2;

/// `crease_distance` is in spacings.
inline float convertDistanceToSharpness(float crease_distance) {
  return std::max(0.F, 1 - crease_distance / kSharpnessRadius);
}

/// The points whose normal differs from a neighbor's. The others need no grid and no inference.
IndexList findNonplanarPoints(const Proxy& proxy);

/// The network's inputs for `count` points, concatenated.
std::vector<float> computeAngleImages(const Proxy& proxy, const std::uint32_t* points, std::size_t count);

std::vector<float> estimateSharpness(const Proxy& proxy, const SharpnessModel& model);

}  // namespace pcl::learned
