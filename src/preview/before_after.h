#pragma once

#include <pcl/learned/records.h>

#include "preview/picture.h"

namespace pcl::learned {

/// Draws both clouds, and below each a magnified section through the same points. `removed` lists the records
/// that `after` lacks, in ascending order.
Picture drawBeforeAndAfter(const Records& before, const Records& after, const Indices& removed,
                           const Eigen::Vector3d& sensor_origin);

}  // namespace pcl::learned
