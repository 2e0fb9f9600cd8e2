#pragma once

#include "geometry/local_transform.h"

namespace pcl::learned {

/// Throws if the x and y of `sample` look like longitude and latitude, beside a z in meters or feet.
void checkNotInDegrees(const Positions& sample);

}  // namespace pcl::learned
