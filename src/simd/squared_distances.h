#pragma once

#include <cstddef>

namespace pcl::learned::simd {

/// Writes the squared norm of each of `count` offsets (x, y, z), rounded exactly as `findNearest` rounds it.
void computeSquaredDistances(const float* offsets, std::size_t count, float* squared_distances);

}  // namespace pcl::learned::simd
