#include "geometry/neighborhood.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace pcl::learned {

void computeTaperWeights(const Neighbors& neighbors, std::size_t query, float* weights) {
  constexpr float kSteepness = 8;  // the weight falls over the outer eighth of the disk's area
  const float* squared_distances = neighbors.getSquaredDistances(query);
  const float squared_radius = squared_distances[neighbors.neighbor_count - 1];
  const float slope = kSteepness / squared_radius;
  const std::size_t count = neighbors.neighbor_count - 1;
#pragma omp simd
  for (std::size_t k = 0; k < count; ++k) {
    const float unclamped = kSteepness - slope * squared_distances[k];
    const float weight = unclamped < 1 ? (unclamped > 0 ? unclamped : 0) : 1;
    weights[k] = squared_distances[k] < squared_radius ? weight : 0;
  }
  weights[0] = 1;
}

std::vector<float> getNeighborhoodRadii(const Neighbors& neighbors) {
  std::vector<float> radii(neighbors.size());
  parallelFor(radii.size(), [&](std::size_t i) {
    radii[i] = std::sqrt(neighbors.getSquaredDistances(i)[neighbors.neighbor_count - 1]);
  });
  return radii;
}

Neighbors truncateNeighbors(const Neighbors& neighbors, std::size_t count) {
  Neighbors nearest;
  nearest.resize(neighbors.size(), count);
  parallelFor(neighbors.size(), [&](std::size_t i) {
    std::copy_n(neighbors.getIndices(i), count, &nearest.indices[i * count]);
    std::copy_n(neighbors.getSquaredDistances(i), count, &nearest.squared_distances[i * count]);
  });
  return nearest;
}

float computeLocalSpacing(const Neighbors& neighbors, std::size_t point, std::size_t k) {
  return std::sqrt(std::numbers::pi_v<float> * neighbors.getSquaredDistances(point)[k] /
                   static_cast<float>(k));
}

}  // namespace pcl::learned
