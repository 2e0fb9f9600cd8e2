#pragma once

#include <Eigen/Core>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "base/buffer.h"

namespace pcl::learned {

using Points = std::vector<Eigen::Vector3f>;

/// The neighbors in a network's input: 24, and one at which the taper weights reach zero.
constexpr std::size_t kInputNeighborCount = 25;

/// One row for each query with its `neighbor_count` nearest points, nearest first. If there are too few
/// points, a row ends in infinite distances and arbitrary valid indices.
struct Neighbors {
  std::size_t neighbor_count = 0;
  Buffer<std::int32_t> indices;
  Buffer<float> squared_distances;

  /// Leaves the rows uninitialized.
  void resize(std::size_t query_count, std::size_t count_per_query) {
    neighbor_count = count_per_query;
    indices.clear();
    squared_distances.clear();
    indices.resize(query_count * neighbor_count);
    squared_distances.resize(query_count * neighbor_count);
  }
  std::size_t size() const { return neighbor_count == 0 ? 0 : indices.size() / neighbor_count; }
  const std::int32_t* getIndices(std::size_t query) const { return &indices[query * neighbor_count]; }
  const float* getSquaredDistances(std::size_t query) const {
    return &squared_distances[query * neighbor_count];
  }
};

/// Fills `found` with the `count` nearest of `points` to each of `queries`.
using NeighborSearch =
    std::function<void(const Points& points, const Points& queries, std::size_t count, Neighbors& found)>;

}  // namespace pcl::learned
