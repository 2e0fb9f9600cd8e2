#pragma once

#include "geometry/neighbors.h"
#include "simd/nearest.h"

namespace pcl::learned {

using IndexList = std::vector<std::uint32_t>;

using simd::kLeafSize;

/// Returns a k-d order: every aligned range of `kLeafSize` times a power of two points is one cell of the
/// tree.
IndexList computeSpatialOrder(const Points& points);

/// Returns the indices in [begin, end).
IndexList makeIndexRange(std::size_t begin, std::size_t end);

template <class Values, class Selection>
Values gather(const Values& values, const Selection& indices) {
  Values selected;
  selected.reserve(indices.size());
  for (const auto index : indices) selected.push_back(values[index]);
  return selected;
}

}  // namespace pcl::learned
