#pragma once

#include <pcl/learned/records.h>

#include <optional>

namespace pcl::learned {

/// The camera of an organized frame, about any axis and in any unit.
struct Pinhole {
  Eigen::Vector3d center;
  /// Maps an offset from the center to its depth times (column, row, 1).
  Eigen::Matrix3d projection;
  double median_depth = 1;  // in the cloud's units
  double focal_length = 1;  // in pixels
  double tolerance = 1;     // the largest reprojection error of a valid point, in pixels

  Eigen::Vector3d project(const Eigen::Vector3d& point) const { return projection * (point - center); }
};

/// Returns the camera that has every record on its pixel's ray, if there is one. It tries the center
/// `sensor_origin` first and then any center, since pcl::transformPointCloud does not update a cloud's pose.
std::optional<Pinhole> findPinhole(const Records& records, const Eigen::Vector3d& sensor_origin);

}  // namespace pcl::learned
