#pragma once

#include "geometry/image.h"
#include "synthetic/random.h"
#include "synthetic/surface.h"

namespace pcl::learned {

/// A pinhole camera whose axes point right, down and forward.
struct Camera {
  int width;
  int height;
  float focal_length;  // in pixels
  Eigen::Vector3f origin = Eigen::Vector3f::Zero();
  Eigen::Matrix3f axes = Eigen::Matrix3f::Identity();

  /// Rotates the camera toward `target`, with z up.
  Camera& lookAt(const Eigen::Vector3f& target);
  /// Returns the pixel's point at a depth of 1, in camera coordinates.
  Eigen::Vector3f getRay(Eigen::Index row, Eigen::Index column) const;
  /// The exact inverse depth.
  Image render(const Surface& surface) const;
};

}  // namespace pcl::learned
