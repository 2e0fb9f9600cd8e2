#pragma once

#include "surface/radial_grid.h"

// Kernel weights that end at creases (the paper's sections 6.1 and 6.2).
namespace pcl::learned {

/// The part of a spoke before its first barrier; the whole spoke if it has none.
struct SpokeExtent {
  float length;
  int ring_count;
};
using SpokeExtents = std::array<SpokeExtent, kSpokeCount>;

/// The first pass of Algorithm 2. `sharpness` detects a crease, and the change of the normal locates it.
SpokeExtents findBarriers(const Proxy& proxy, const std::vector<float>& sharpness, const RadialGrid& grid);

struct WeightedPoint {
  std::int32_t index;
  float weight;
};

/// Whether the nearby points `a` and `b` can lie on one smooth sheet, as opposed to two levels of a step.
bool areOnSameSheet(const Proxy& proxy, std::size_t a, std::size_t b);

/// The points on the center's side of every barrier, the center first, with the weights of their grid cells.
/// `relative_sigma` is the Gaussian's standard deviation as a fraction of the spoke's length.
std::vector<WeightedPoint> computeKernelWeights(const Proxy& proxy, const RadialGrid& grid,
                                                const SpokeExtents& extents, float relative_sigma);

}  // namespace pcl::learned
