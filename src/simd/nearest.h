#pragma once

#include <cstddef>
#include <cstdint>

// Nothing in this directory includes Eigen: its alignment depends on the instruction set, and PCL's is fixed.
namespace pcl::learned::simd {

constexpr std::size_t kMaxNearest = 64;

constexpr std::size_t kLeafSize = 16;

struct BoxTree {
  const float* points;  // x, y, z of each
  std::size_t size;
  const float* boxes;  // a binary heap of minimum and maximum corners, with the root at 1
  std::size_t first_leaf;
};

/// Writes a row of `neighbor_count` results for each query, nearest first.
void findNearest(const BoxTree& tree, const float* queries, std::size_t count, std::size_t neighbor_count,
                 std::int32_t* index, float* squared_distance);

}  // namespace pcl::learned::simd
