#pragma once

#include "metrics/benchmark_support.h"

namespace pcl::learned {

/// Runs pcl::MovingLeastSquares of order 2, and times it with its search. Points that it omits keep their
/// input position.
TimedPoints runMls(const Points& points, double radius, unsigned threads);

}  // namespace pcl::learned
