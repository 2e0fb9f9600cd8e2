#pragma once

#include "base/parallel.h"
#include "geometry/neighbors.h"

namespace pcl::learned {

/// Computes weights for all but the last neighbor of a row. They reach zero at the last neighbor's distance,
/// so results are continuous when rounding swaps two neighbors. Missing neighbors get zero weight.
void computeTaperWeights(const Neighbors& neighbors, std::size_t query, float* weights);

/// The distance to each row's last neighbor.
std::vector<float> getNeighborhoodRadii(const Neighbors& neighbors);

/// Returns the nearest `count` neighbors of each row.
Neighbors truncateNeighbors(const Neighbors& neighbors, std::size_t count);

/// Replaces each value by the mean of itself and its `Count` neighbors, `iteration_count` times.
template <std::size_t Count, class GetNeighbors>
std::vector<float> smoothOverNeighbors(std::vector<float> values, int iteration_count,
                                       const GetNeighbors& get_neighbors) {
  std::vector<float> previous(values.size());
  for (int iteration = 0; iteration < iteration_count; ++iteration) {
    previous.swap(values);
    parallelFor(values.size(), [&](std::size_t i) {
      float sum = previous[i];
      for (std::size_t k = 0; k < Count; ++k) sum += previous[get_neighbors(i)[k]];
      values[i] = sum / (Count + 1);
    });
  }
  return values;
}

/// Returns the square root of the surface area per point, estimated from the `k`-th neighbor of `point`.
float computeLocalSpacing(const Neighbors& neighbors, std::size_t point, std::size_t k);

}  // namespace pcl::learned
