#pragma once

#include <Eigen/Core>

namespace pcl::learned {

/// One value for each pixel of a depth frame, in record order. NaN marks an invalid pixel.
using Image = Eigen::Array<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

}  // namespace pcl::learned
