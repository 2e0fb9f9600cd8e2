#pragma once

#include <pcl/learned/external_search.h>

#include "geometry/neighbors.h"

namespace pcl::learned {

/// Adapts `external`, or returns the built-in search if that is null.
NeighborSearch chooseSearch(ExternalSearch* external);

}  // namespace pcl::learned
