#pragma once

#include <pcl/point_cloud.h>
#include <pcl/point_types.h>
#include <sys/resource.h>

#include <chrono>

#include "metrics/distances.h"

// Timing, memory use and cloud conversions for the benchmarks and tests.
namespace pcl::learned {

struct TimedPoints {
  Points points;
  double seconds;
};

inline long getPeakMebibytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss / 1024;
}

template <class PointT = PointXYZ>
typename PointCloud<PointT>::Ptr toPointCloud(const Points& points) {
  auto cloud = std::make_shared<PointCloud<PointT>>();
  cloud->resize(points.size());
  for (std::size_t i = 0; i < points.size(); ++i) (*cloud)[i].getVector3fMap() = points[i];
  return cloud;
}

template <class PointT>
Points toPoints(const PointCloud<PointT>& cloud) {
  Points points;
  for (const PointT& point : cloud) points.emplace_back(point.x, point.y, point.z);
  return points;
}

template <class Work>
double measureSeconds(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace pcl::learned
