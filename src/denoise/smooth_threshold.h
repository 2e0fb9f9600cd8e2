#pragma once

#include "base/statistics.h"

namespace pcl::learned {

/// A threshold with a linear transition, so that rounding cannot flip a result. Either end may be the larger.
struct SmoothThreshold {
  float zero_at;
  float one_at;

  /// Returns a weight in [0, 1].
  float operator()(float value) const { return ramp(value, zero_at, one_at); }
};

}  // namespace pcl::learned
