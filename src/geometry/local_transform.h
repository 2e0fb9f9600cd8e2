#pragma once

#include <functional>

#include "geometry/spatial_order.h"

namespace pcl::learned {

using Positions = std::vector<Eigen::Vector3d>;

/// Maps a cloud of any origin and units to local coordinates that fit single precision.
///
/// The scale is a power of two and the origin a multiple of it, so floats convert exactly, and adding or
/// removing a few points rarely changes the transform.
struct LocalTransform {
  Eigen::Vector3d origin = Eigen::Vector3d::Zero();
  double scale = 1;

  static constexpr std::size_t kSampleSize = 1024;

  /// Fits the transform to a sample of finite points. Robust to outliers.
  static LocalTransform fitToSample(const std::vector<Eigen::Vector3d>& sample);

  Eigen::Vector3f toLocal(const Eigen::Vector3d& point) const {
    return ((point - origin) / scale).cast<float>();
  }
  Eigen::Vector3d toWorld(const Eigen::Vector3f& point) const {
    return origin + scale * point.cast<double>();
  }

  /// Whether `point` is more than 100 times the cloud's median extent from the origin.
  bool isRemote(const Eigen::Vector3d& point) const {
    constexpr double kRemoteDistance = 256;  // in units of `scale`
    return (point - origin).lpNorm<Eigen::Infinity>() > kRemoteDistance * scale;
  }

  /// False for a local point that is not finite, or so remote that its squared distances would overflow.
  static bool isRepresentable(const Eigen::Vector3f& point) {
    constexpr float kMaxCoordinate = 1e12F;  // in units of `scale`
    return (point.array().abs() < kMaxCoordinate).all();
  }
};

/// Returns the median of each coordinate.
Eigen::Vector3d computeAxisMedians(const std::vector<Eigen::Vector3d>& sample);

/// Returns up to `LocalTransform::kSampleSize` distinct positions among `count` finite ones, sorted by x.
/// Duplicates, such as a no-data value, count once.
Positions sampleDistinctPositions(std::size_t count,
                                  const std::function<Eigen::Vector3d(std::size_t)>& get_position);

/// Returns the distinct positions among `draw_count` draws, sorted by x. Draws more if nearly all are
/// duplicates.
Positions drawDistinctPositions(std::size_t count, std::size_t draw_count,
                                const std::function<Eigen::Vector3d(std::size_t)>& get_position);

/// The queries that are representable in local coordinates, in spatial order.
struct LocalQueries {
  LocalQueries(const LocalTransform& transform, const std::vector<Eigen::Vector3d>& queries);

  Points points;
  IndexList sources;  // each point's index in `queries`
};

}  // namespace pcl::learned
