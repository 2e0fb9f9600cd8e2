#pragma once

#include "surface/proxy.h"

namespace pcl::learned {

constexpr int kSpokeCount = 12;
constexpr int kRingCount = 8;

/// The ring radii, as fractions of the grid's radius. They are densest near the center, where a crease has
/// the largest effect.
constexpr std::array<float, kRingCount> kRingRadii = {0.09F, 0.18F, 0.27F, 0.37F, 0.49F, 0.63F, 0.8F, 1};

/// Spokes from a point, unfolded on the smooth proxy (the paper's section 4 and Algorithm 1).
struct RadialGrid {
  struct Node {
    Eigen::Vector3f point;
    std::int32_t nearest_index;  // in the proxy
  };

  RadialGrid(const Proxy& proxy, std::size_t center, float radius);

  std::size_t center;
  float radius;
  /// Spoke `s` starts at the angle 2 pi s / kSpokeCount from `u` toward `v`. `u` points at the weighted
  /// centroid of the neighbors, which makes the grid rotation-equivariant.
  Eigen::Vector3f u;
  Eigen::Vector3f v;
  /// A spoke that reaches an open border repeats its last node.
  std::array<std::array<Node, kRingCount>, kSpokeCount> spokes;
};

}  // namespace pcl::learned
