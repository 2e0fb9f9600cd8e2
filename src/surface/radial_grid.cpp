#include "surface/radial_grid.h"

#include <Eigen/Geometry>

#include <numbers>
#include <utility>

namespace pcl::learned {
namespace {

/// Applies to a tangent at `from` the shortest rotation that maps the unit vector `from` to `to`.
Eigen::Vector3f transportTangent(const Eigen::Vector3f& tangent, const Eigen::Vector3f& from,
                                 const Eigen::Vector3f& to) {
  constexpr float kMinDenominator = 0.1F;  // 1 + cosine; it vanishes for antiparallel vectors
  return tangent - tangent.dot(to) / std::max(1 + from.dot(to), kMinDenominator) * (from + to);
}

void unfoldSpoke(const Proxy& proxy, std::size_t center, float radius, Eigen::Vector3f direction,
                 std::array<RadialGrid::Node, kRingCount>& spoke) {
  constexpr float kMaxDistanceToPoints = 2;  // spacings; beyond it the spoke has crossed an open border
  constexpr float kMaxExtraStepCount = 15;
  RadialGrid::Node node{proxy.sharp.positions[center], static_cast<std::int32_t>(center)};
  Eigen::Vector3f normal = proxy.sharp.normals[center];
  float arc_length = 0;
  for (int ring = 0; ring < kRingCount; ++ring) {
    // A step longer than a spacing would cut across a crease.
    const float stride = radius * kRingRadii[ring] - std::exchange(arc_length, radius * kRingRadii[ring]);
    const int step_count = static_cast<int>(std::min(stride / proxy.spacing[center], kMaxExtraStepCount)) + 1;
    for (int step = 0; step < step_count; ++step) {
      const Eigen::Vector3f target = node.point + stride / step_count * direction;
      const std::int32_t nearest = proxy.findNearestOnSheet(node.nearest_index, target);
      if ((target - proxy.sharp.positions[nearest]).norm() > kMaxDistanceToPoints * proxy.spacing[nearest])
        break;
      const Eigen::Vector3f& next_normal = proxy.smooth.normals[nearest];
      node = {target - next_normal.dot(target - proxy.smooth.positions[nearest]) * next_normal, nearest};
      direction = transportTangent(direction, normal, next_normal);
      normal = next_normal;
    }
    spoke[ring] = node;
  }
}

}  // namespace

RadialGrid::RadialGrid(const Proxy& proxy, std::size_t center, float radius)
    : center(center), radius(radius) {
  constexpr float kWeightDecay = 2;        // per square spacing
  constexpr float kZeroTolerance = 1e-6F;  // spacings
  const Eigen::Vector3f& normal = proxy.sharp.normals[center];
  // A weighted sum is continuous, whereas rounding could change the nearest neighbor.
  Eigen::Vector3f offset_sum = Eigen::Vector3f::Zero();
  for (const std::int32_t neighbor : proxy.neighbors[center]) {
    const Eigen::Vector3f offset =
        (proxy.sharp.positions[neighbor] - proxy.sharp.positions[center]) / proxy.spacing[center];
    offset_sum += std::exp(-kWeightDecay * offset.squaredNorm()) * offset;
  }
  v = normal.cross(offset_sum);
  v = v.isZero(kZeroTolerance) ? normal.unitOrthogonal() : v.normalized();
  u = v.cross(normal);
  for (int spoke = 0; spoke < kSpokeCount; ++spoke) {
    const float angle = static_cast<float>(2 * std::numbers::pi / kSpokeCount) * spoke;
    unfoldSpoke(proxy, center, radius, std::cos(angle) * u + std::sin(angle) * v, spokes[spoke]);
  }
}

}  // namespace pcl::learned
