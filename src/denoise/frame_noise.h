#pragma once

#include <algorithm>
#include <cmath>

#include "geometry/image.h"

namespace pcl::learned {

/// The standard deviation of a frame's inverse depth. It is constant for a camera that triangulates, and
/// grows with up to the square of the inverse depth for a time-of-flight camera.
struct FrameNoise {
  static constexpr int kMaxDoubledExponent = 4;

  float median_inverse_depth = 1;
  float sigma = 0;           // at `median_inverse_depth`
  int doubled_exponent = 0;  // of the inverse depth, from 0 to `kMaxDoubledExponent`

  /// Never zero, since the network divides by it. It does not decrease with `inverse_depth`.
  float computeSigma(float inverse_depth) const {
    constexpr float kMaxRatio = 4;      // to the median inverse depth; beyond it, the result is constant
    constexpr float kMinSigma = 1e-7F;  // median inverse depths
    const float root =
        std::sqrt(std::min(kMaxRatio, std::max(1 / kMaxRatio, inverse_depth / median_inverse_depth)));
    const float square = root * root;
    return std::max(sigma, kMinSigma * median_inverse_depth) * (doubled_exponent % 2 != 0 ? root : 1) *
           (doubled_exponent >= 2 ? square : 1) * (doubled_exponent == kMaxDoubledExponent ? square : 1);
  }
};

/// Estimates from each pixel's distance to the plane through its neighbors. `min_side` is the frame's shorter
/// side, in pixels.
FrameNoise estimateFrameNoise(const Image& inverse_depth, Eigen::Index min_side);

}  // namespace pcl::learned
