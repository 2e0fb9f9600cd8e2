#include "surface/one_sided_kernel.h"

#include <numbers>

namespace pcl::learned {
namespace {

constexpr float kSameSideCosine = 0.955F;  // 17 degrees

/// Returns 0 for a point beyond a barrier.
float computePointWeight(const Proxy& proxy, const RadialGrid& grid, const SpokeExtents& extents,
                         float relative_sigma, std::int32_t point) {
  // A height field cannot represent steeper slopes. The weight rises linearly over the rest of the range.
  constexpr float kMinTiltCosine = 0.7F;  // 46 degrees
  constexpr float kTiltCosineRange = 0.3F;
  const Eigen::Vector3f offset = proxy.sharp.positions[point] - proxy.sharp.positions[grid.center];
  const float distance = offset.norm();
  const Eigen::Vector3f& normal = proxy.sharp.normals[point];
  const float tilt_cosine = normal.dot(proxy.sharp.normals[grid.center]);
  if (distance >= grid.radius || tilt_cosine < kMinTiltCosine || !areOnSameSheet(proxy, grid.center, point))
    return 0;

  const float spoke_coordinate = std::atan2(offset.dot(grid.v), offset.dot(grid.u)) *
                                     static_cast<float>(kSpokeCount / (2 * std::numbers::pi)) +
                                 kSpokeCount;
  int ring = 0;
  while (ring + 1 < kRingCount && 2 * distance > grid.radius * (kRingRadii[ring] + kRingRadii[ring + 1]))
    ++ring;
  const float tolerance = proxy.spacing[grid.center];  // the grid's resolution
  float weight = 0;
  for (const int unwrapped_spoke :
       {static_cast<int>(spoke_coordinate), static_cast<int>(spoke_coordinate) + 1}) {
    const int spoke = unwrapped_spoke % kSpokeCount;
    const float length = std::min(extents[spoke].length + tolerance, grid.radius);
    const int last_ring = std::min(ring, extents[spoke].ring_count - 1);
    const std::size_t cell_point = last_ring < 0 ? grid.center : grid.spokes[spoke][last_ring].nearest_index;
    if (distance >= length || normal.dot(proxy.sharp.normals[cell_point]) < kSameSideCosine) continue;
    const float fraction = distance / length;
    weight += (1 - std::abs(spoke_coordinate - unwrapped_spoke)) *
              (1 - fraction * fraction * fraction * fraction) *
              std::exp(-fraction * fraction / (2 * relative_sigma * relative_sigma));
  }
  return weight * (tilt_cosine - kMinTiltCosine) / kTiltCosineRange;
}

}  // namespace

SpokeExtents findBarriers(const Proxy& proxy, const std::vector<float>& sharpness, const RadialGrid& grid) {
  constexpr float kBarrierSharpness = 0.5F;
  SpokeExtents extents{};
  for (int spoke = 0; spoke < kSpokeCount; ++spoke) {
    extents[spoke] = {grid.radius, kRingCount};
    std::size_t previous = grid.center;
    std::size_t reference = grid.center;  // the last node that was not near a crease
    for (int ring = 0; ring < kRingCount; ++ring) {
      const std::size_t current = grid.spokes[spoke][ring].nearest_index;
      const bool has_normal_changed =
          proxy.sharp.normals[current].dot(proxy.sharp.normals[reference]) < kSameSideCosine;
      if (std::max(sharpness[current], sharpness[previous]) > kBarrierSharpness &&
          (has_normal_changed || !areOnSameSheet(proxy, previous, current))) {
        extents[spoke] = {grid.radius * (kRingRadii[ring] + (ring > 0 ? kRingRadii[ring - 1] : 0)) / 2, ring};
        break;
      }
      if (sharpness[current] <= kBarrierSharpness) reference = current;
      previous = current;
    }
  }
  return extents;
}

bool areOnSameSheet(const Proxy& proxy, std::size_t a, std::size_t b) {
  constexpr float kHeightTolerance = 0.2F;  // spacings
  constexpr float kSlopeTolerance = 0.1F;   // height per distance
  const Eigen::Vector3f offset = proxy.sharp.positions[b] - proxy.sharp.positions[a];
  // On a circle through both points, the chord is orthogonal to the sum of their normals.
  const float height = std::abs(offset.dot(proxy.sharp.normals[a] + proxy.sharp.normals[b])) / 2;
  return height < kHeightTolerance * proxy.spacing[a] + kSlopeTolerance * offset.norm();
}

std::vector<WeightedPoint> computeKernelWeights(const Proxy& proxy, const RadialGrid& grid,
                                                const SpokeExtents& extents, float relative_sigma) {
  constexpr std::size_t kExpandedNeighborCount = 8;
  constexpr std::size_t kMaxKernelSize = 2000;  // points
  constexpr std::size_t kInitialVisitedCapacity = 256;
  constexpr std::size_t kInitialKernelCapacity = 192;
  thread_local std::vector<bool> is_visited;
  is_visited.resize(std::max(is_visited.size(), proxy.size()));
  std::vector<std::int32_t> visited = {static_cast<std::int32_t>(grid.center)};
  std::vector<WeightedPoint> kernel = {{visited[0], 1}};
  visited.reserve(kInitialVisitedCapacity);
  kernel.reserve(kInitialKernelCapacity);
  is_visited[grid.center] = true;
  for (std::size_t next = 0; next < kernel.size() && kernel.size() < kMaxKernelSize; ++next) {
    for (std::size_t k = 0; k < (next == 0 ? Proxy::kNeighborCount : kExpandedNeighborCount); ++k) {
      const std::int32_t point = proxy.neighbors[kernel[next].index][k];
      if (is_visited[point]) continue;
      visited.push_back(point);
      is_visited[point] = true;
      if (const float weight = computePointWeight(proxy, grid, extents, relative_sigma, point); weight > 0)
        kernel.push_back({point, weight});
    }
  }
  for (const std::int32_t point : visited) is_visited[point] = false;
  return kernel;
}

}  // namespace pcl::learned
