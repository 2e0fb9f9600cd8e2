#pragma once

#include "geometry/local_transform.h"
#include "preview/picture.h"

namespace pcl::learned {

/// Draws the center of a cloud that is too large to draw whole.
class CloseUp {
 public:
  /// Selects a sphere that contains about `max_count` of the `point_count` points. Only if those are more
  /// does it call `sample_positions(count)`, which returns up to `count` finite positions.
  CloseUp(std::size_t point_count, std::size_t max_count,
          const std::function<Positions(std::size_t)>& sample_positions);

  /// Stores a point if it lies in the sphere.
  void addPoint(const Eigen::Vector3d& before, const Eigen::Vector3d& after);
  Picture draw(const Eigen::Vector3d& sensor_origin) const;

 private:
  std::size_t max_count_;
  Eigen::Vector3d center_ = Eigen::Vector3d::Zero();
  double radius_ = std::numeric_limits<double>::infinity();
  std::vector<Eigen::Vector3d> before_;
  std::vector<Eigen::Vector3d> after_;
};

}  // namespace pcl::learned
