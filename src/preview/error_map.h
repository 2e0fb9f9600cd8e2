#pragma once

#include <pcl/learned/records.h>

#include "preview/picture.h"

namespace pcl::learned {

/// Draws the cloud colored by each record's error, above a color scale. The scale ends at `scale_max` or, if
/// that is zero, at the 99th percentile of `errors` rounded up to one digit.
Picture drawErrorMap(const Records& records, const std::vector<float>& errors, float scale_max,
                     const Eigen::Vector3d& sensor_origin);

}  // namespace pcl::learned
