#pragma once

#include <pcl/learned/records.h>

#include "geometry/local_transform.h"
#include "geometry/oriented_points.h"
#include "preview/picture.h"

namespace pcl::learned {

const Color kSurfaceColor(0.62F, 0.76F, 0.92F);

/// A cloud as small disks. Their normals come from few neighbors, so noise is visible as speckle.
struct Splats {
  /// Subsamples a large cloud, with the same indices for all clouds of one size.
  Splats(const Records& records, const LocalTransform& transform);

  OrientedPoints disks;
  std::vector<float> spacing;
  IndexList sources;  // each disk's record index
};

/// An orthographic projection: from the sensor for a depth frame, and obliquely from above for other clouds.
class View {
 public:
  View(const Splats& splats, const Eigen::Vector3f& sensor_origin, int width, int height);

  /// Returns x, y and depth in pixels.
  Eigen::Vector3f project(const Eigen::Vector3f& point) const { return scale_ * (axes_ * point) + offset_; }
  float toPixels(float length) const { return scale_ * length; }
  /// Whether a disk belongs to a wall or ceiling that would occlude the inside of a scanned room.
  bool isCulled(const Eigen::Vector3f& point, const Eigen::Vector3f& normal) const;
  Color shade(const Color& color, const Eigen::Vector3f& normal) const;

  Picture makeBlankPicture() const { return {width_, height_}; }
  Picture draw(const Splats& splats, const std::function<Color(std::size_t record)>& get_color) const;

 private:
  int width_;
  int height_;
  Eigen::Matrix3f axes_;  // rows: right, down, forward
  float scale_ = 1;
  Eigen::Vector3f offset_;
  Eigen::Vector3f sensor_origin_;
  bool is_panorama_ = false;
};

}  // namespace pcl::learned
