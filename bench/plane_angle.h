#pragma once

#include "metrics/benchmark_support.h"

namespace pcl::learned {

/// The three largest planes of a real depth frame, as a substitute for ground truth.
class FramePlanes {
 public:
  explicit FramePlanes(const PointCloud<PointXYZ>::ConstPtr& frame);

  /// Returns the mean angle in degrees between the planes' normals and those from central differences of
  /// `result`.
  double computeMeanAngle(const PointCloud<PointXYZ>& result) const;

 private:
  std::vector<std::pair<index_t, Eigen::Vector3f>> pixels_;  // well inside a plane, with its normal
};

}  // namespace pcl::learned
