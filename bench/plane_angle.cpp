#include "plane_angle.h"

#include <pcl/sample_consensus/ransac.h>
#include <pcl/sample_consensus/sac_model_plane.h>

#include <numbers>

#include "base/statistics.h"

namespace pcl::learned {

FramePlanes::FramePlanes(const PointCloud<PointXYZ>::ConstPtr& frame) {
  constexpr int kMargin = 4;  // pixels
  constexpr int kMaxPlaneCount = 3;
  constexpr int kMaxIterationCount = 300;
  // The inlier distance is about one quantization step of a Kinect.
  constexpr double kBaseDistance = 0.003;                 // meters
  constexpr double kDistancePerSquaredDepth = 0.004;      // 1 / meters
  const std::size_t min_plane_size = frame->size() / 20;  // pixels
  Indices remaining;
  std::vector<float> depths;
  for (std::size_t i = 0; i < frame->size(); ++i) {
    if (!(*frame)[i].getVector3fMap().allFinite()) continue;
    remaining.push_back(static_cast<index_t>(i));
    depths.push_back((*frame)[i].z);
  }
  const float depth = median(depths);
  for (int plane_count = 0; plane_count < kMaxPlaneCount && remaining.size() > min_plane_size;
       ++plane_count) {
    const auto model = std::make_shared<SampleConsensusModelPlane<PointXYZ>>(frame, remaining);
    RandomSampleConsensus<PointXYZ> ransac(model, kBaseDistance + kDistancePerSquaredDepth * depth * depth);
    ransac.setMaxIterations(kMaxIterationCount);
    ransac.computeModel();
    Indices inliers;
    Eigen::VectorXf plane;
    ransac.getInliers(inliers);
    if (inliers.size() < min_plane_size) break;
    ransac.getModelCoefficients(plane);
    model->optimizeModelCoefficients(inliers, Eigen::VectorXf(plane), plane);
    Eigen::Array<bool, Eigen::Dynamic, Eigen::Dynamic> is_inlier(frame->width, frame->height);
    is_inlier = false;
    for (const index_t i : inliers) is_inlier(i) = true;
    for (const index_t i : inliers) {
      const Eigen::Index x = i % is_inlier.rows() - kMargin;
      const Eigen::Index y = i / is_inlier.rows() - kMargin;
      if (x >= 0 && y >= 0 && x + 2 * kMargin < is_inlier.rows() && y + 2 * kMargin < is_inlier.cols() &&
          is_inlier.block(x, y, 2 * kMargin + 1, 2 * kMargin + 1).all())
        pixels_.emplace_back(i, plane.head<3>());
    }
    std::erase_if(remaining, [&](index_t i) { return is_inlier(i); });
  }
}

double FramePlanes::computeMeanAngle(const PointCloud<PointXYZ>& result) const {
  double sum = 0;
  for (const auto& [pixel, normal] : pixels_) {
    const auto compute_difference = [&, i = pixel](std::size_t step) -> Eigen::Vector3f {
      return result[i + step].getVector3fMap() - result[i - step].getVector3fMap();
    };
    sum += std::acos(std::min(
        1.F,
        std::abs(compute_difference(1).cross(compute_difference(result.width)).normalized().dot(normal))));
  }
  return sum / static_cast<double>(pixels_.size()) * 180 / std::numbers::pi;
}

}  // namespace pcl::learned
