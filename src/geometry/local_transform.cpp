#include "geometry/local_transform.h"

#include <cmath>

#include "base/statistics.h"

namespace pcl::learned {

Positions drawDistinctPositions(std::size_t count, std::size_t draw_count,
                                const std::function<Eigen::Vector3d(std::size_t)>& get_position) {
  constexpr std::size_t kGrowthFactor = 32;
  constexpr std::size_t kMinDistinctCount = LocalTransform::kSampleSize / 8;
  constexpr std::size_t kMaxDrawCount = 1 << 20;
  for (Positions sample;; draw_count = std::min(draw_count * kGrowthFactor, kMaxDrawCount)) {
    sample.clear();
    for (const std::uint32_t index : selectScatteredSample(count, draw_count))
      sample.push_back(get_position(index));
    std::ranges::sort(sample, std::ranges::lexicographical_compare);
    sample.erase(std::ranges::unique(sample).begin(), sample.end());
    if (sample.size() >= kMinDistinctCount || draw_count >= std::min(count, kMaxDrawCount)) return sample;
  }
}

Eigen::Vector3d computeAxisMedians(const std::vector<Eigen::Vector3d>& sample) {
  Eigen::Vector3d center;
  std::vector<double> values(sample.size());
  for (int axis = 0; axis < 3; ++axis) {
    for (std::size_t i = 0; i < sample.size(); ++i) values[i] = sample[i][axis];
    center[axis] = median(values);
  }
  return center;
}

LocalTransform LocalTransform::fitToSample(const std::vector<Eigen::Vector3d>& sample) {
  const Eigen::Vector3d center = computeAxisMedians(sample);
  std::vector<double> values;
  for (const Eigen::Vector3d& point : sample)
    if (point != center) values.push_back((point - center).lpNorm<Eigen::Infinity>());
  const double extent = median(values);
  LocalTransform transform;
  if (std::isnormal(extent)) transform.scale = std::ldexp(4.0, std::ilogb(extent));
  transform.origin = transform.scale * (center / transform.scale).array().round();
  return transform;
}

Positions sampleDistinctPositions(std::size_t count,
                                  const std::function<Eigen::Vector3d(std::size_t)>& get_position) {
  const Positions sample = drawDistinctPositions(count, LocalTransform::kSampleSize, get_position);
  return gather(sample, selectScatteredSample(sample.size(), LocalTransform::kSampleSize));
}

LocalQueries::LocalQueries(const LocalTransform& transform, const std::vector<Eigen::Vector3d>& queries) {
  for (std::uint32_t i = 0; i < queries.size(); ++i) {
    const Eigen::Vector3f point = transform.toLocal(queries[i]);
    if (!LocalTransform::isRepresentable(point)) continue;
    points.push_back(point);
    sources.push_back(i);
  }
  const IndexList order = computeSpatialOrder(points);
  points = gather(points, order);
  sources = gather(sources, order);
}

}  // namespace pcl::learned
