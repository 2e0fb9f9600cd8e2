#include "preview/close_up.h"

#include "base/statistics.h"
#include "cloud/columns.h"
#include "preview/before_after.h"

namespace pcl::learned {

CloseUp::CloseUp(std::size_t point_count, std::size_t max_count,
                 const std::function<Positions(std::size_t)>& sample_positions)
    : max_count_(max_count) {
  constexpr std::size_t kSampleSize = 100000;
  constexpr double kFillFraction = 0.8;  // of `max_count`; a margin for the sampling error
  if (point_count <= max_count) return;
  const Positions sample = sample_positions(kSampleSize);
  if (sample.empty()) return;
  const Eigen::Vector3d medians = computeAxisMedians(sample);
  center_ =
      std::ranges::min(sample, {}, [&](const Eigen::Vector3d& point) { return (point - medians).norm(); });
  std::vector<double> distances(sample.size());
  for (std::size_t i = 0; i < sample.size(); ++i) distances[i] = (sample[i] - center_).norm();
  radius_ =
      quantile(distances, kFillFraction * static_cast<double>(max_count) / static_cast<double>(point_count));
}

void CloseUp::addPoint(const Eigen::Vector3d& before, const Eigen::Vector3d& after) {
  if (!((before - center_).norm() <= radius_) || before_.size() >= max_count_) return;
  before_.push_back(before);
  after_.push_back(after);
}

Picture CloseUp::draw(const Eigen::Vector3d& sensor_origin) const {
  return drawBeforeAndAfter(makePositionRecords(before_), makePositionRecords(after_), {}, sensor_origin);
}

}  // namespace pcl::learned
