#include "geometry/rounding.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/statistics.h"

namespace pcl::learned {

Positions sampleForRounding(std::size_t count,
                            const std::function<Eigen::Vector3d(std::size_t)>& get_position) {
  constexpr std::size_t kSubsamplingFactor = 8;
  constexpr std::size_t kMaxSampleSize = 1 << 17;
  return drawDistinctPositions(
      count, std::clamp(count / kSubsamplingFactor, LocalTransform::kSampleSize, kMaxSampleSize),
      get_position);
}

bool exceedsRounding(const Positions& sample, std::size_t count, const Eigen::Vector3d& origin,
                     double tolerance) {
  return exceedsRounding(sample, count, tolerance, [&](const Eigen::Vector3d& point) {
    return std::numeric_limits<float>::epsilon() * (point - origin).lpNorm<Eigen::Infinity>();
  });
}

bool exceedsRounding(const Positions& sample, std::size_t count, double tolerance,
                     const std::function<double(const Eigen::Vector3d&)>& get_step) {
  constexpr std::ptrdiff_t kNeighborRank = 3;  // this neighbor lies about one spacing of the sample away
  constexpr std::ptrdiff_t kMinAffectedCount = 4;
  const double spacing_ratio = std::sqrt(static_cast<double>(count) / static_cast<double>(sample.size()));
  const auto get_x = [](const Eigen::Vector3d& point) { return point.x(); };
  const auto is_affected = [&](const Eigen::Vector3d& point) {
    const double radius = spacing_ratio * get_step(point) / tolerance;
    return std::count_if(std::ranges::lower_bound(sample, point.x() - radius, {}, get_x),
                         std::ranges::upper_bound(sample, point.x() + radius, {}, get_x),
                         [&](const Eigen::Vector3d& other) { return (other - point).norm() < radius; }) >
           kNeighborRank;
  };
  return std::ranges::count_if(
             gather(sample, selectScatteredSample(sample.size(), LocalTransform::kSampleSize)),
             is_affected) >= kMinAffectedCount;
}

}  // namespace pcl::learned
