#pragma once

#include <pcl/learned/records.h>

#include "preview/picture.h"

namespace pcl::learned {

/// Draws captioned scans from a sensor at the origin, all in the view that is fitted to the last one.
Picture drawSideBySide(const std::vector<std::pair<std::string, Records>>& scans);

}  // namespace pcl::learned
