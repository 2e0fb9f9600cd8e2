#pragma once

#include <algorithm>

#include "geometry/neighbors.h"

namespace pcl::learned {

struct Segment {
  Eigen::Vector3f from;
  Eigen::Vector3f to;

  float length() const { return (to - from).norm(); }
  Eigen::Vector3f at(float fraction) const { return from + fraction * (to - from); }
  Eigen::Vector3f findClosest(const Eigen::Vector3f& query) const {
    const float squared_length = (to - from).squaredNorm();
    return squared_length > 0 ? at(std::clamp((query - from).dot(to - from) / squared_length, 0.F, 1.F))
                              : from;
  }
};

/// Splits `segments` into parts no longer than `max_length`.
std::vector<Segment> subdivide(const std::vector<Segment>& segments, float max_length);

/// Finds the closest points on segments. Nearby segments must have similar lengths.
class SegmentIndex {
 public:
  explicit SegmentIndex(const std::vector<Segment>& segments);

  /// Returns infinite points if there are no segments.
  Points findClosest(const Points& queries) const;

 private:
  std::vector<Segment> segments_;
  Points midpoints_;
};

}  // namespace pcl::learned
