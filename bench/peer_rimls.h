#pragma once

#include "metrics/benchmark_support.h"

namespace pcl::learned {

/// MeshLab's RIMLS through rimls.sh, which needs Debian's meshlab, xvfb and xauth. The time includes its
/// start-up.
TimedPoints runRimls(const Points& points, double scale, double normal_sigma);

}  // namespace pcl::learned
