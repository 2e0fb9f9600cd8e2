#pragma once

#include "surface/crease_chains.h"

namespace pcl::learned {

/// A point at which chains meet. End 2c is the front of chain c, and end 2c + 1 its back.
struct Junction {
  Eigen::Vector3f point;
  std::vector<std::size_t> ends;
};

/// The sample at `end`, directed out of its chain.
CreaseSample getEndSample(const std::vector<CreaseChain>& chains, std::size_t end);

/// Groups the ends whose tangent lines pass through a common point. Each junction has at least two ends.
std::vector<Junction> findJunctions(const std::vector<CreaseChain>& chains);

}  // namespace pcl::learned
