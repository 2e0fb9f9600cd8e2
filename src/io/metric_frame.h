#pragma once

#include "io/cloud_file.h"
#include "io/coordinate_system.h"

namespace pcl::learned {

/// Cartesian coordinates with one unit, for a file whose own are not. Longitude and latitude become meters
/// east, north and up on a tangent plane. A height in another unit than x and y takes theirs.
class MetricFrame {
 public:
  /// For a geographic `system`: `tangent_point` is the plane's longitude and latitude, and `toFile` gives
  /// longitudes within half a turn of `central_longitude`. Both are in the file's units.
  MetricFrame(const CoordinateSystem& system, const Eigen::Vector2d& tangent_point, double central_longitude);

  /// Throws for a latitude beyond the poles.
  Eigen::Vector3d toMetric(const Eigen::Vector3d& point) const;
  Eigen::Vector3d toFile(const Eigen::Vector3d& point) const;

  /// Returns the maximum length in this frame of one of the file's units, along each axis.
  Eigen::Array3d getUnitLengths() const;

 private:
  Eigen::Array3d factors_;  // to radians and meters, or to the horizontal unit
  double central_longitude_;
  ProjObject operation_;  // null unless geographic
};

/// Converts any number of files to one metric frame.
class SharedFrame {
 public:
  /// Converts the positions of `file` if its coordinate system needs it. Throws if that system is not the one
  /// of the earlier files.
  void addFile(CloudFile& file, const std::filesystem::path& path);

 private:
  void checkCompatible(const CoordinateSystem& system, const std::filesystem::path& path);

  CoordinateSystem system_;
  std::filesystem::path system_path_;  // the first file with `system_`
  std::optional<Eigen::Vector2d> tangent_point_;
};

/// Undoes `SharedFrame::addFile`.
void restoreFileCoordinates(CloudFile& file);

/// As `readCloud`, for callers that cannot convert their results back. Throws unless x, y and z are lengths
/// in one unit that one local frame resolves.
CloudFile readCartesianCloud(const std::filesystem::path& path);

}  // namespace pcl::learned
