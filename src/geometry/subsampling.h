#pragma once

#include "geometry/spatial_order.h"

namespace pcl::learned {

constexpr std::size_t kSubsamplingNeighborCount = 13;

/// Selects about a quarter of the points, and at least one, for the next coarser level.
///
/// This is non-maximum suppression of relative density among a point and its two nearest neighbors. Relative
/// density is a ratio of two neighbor distances, so a density gradient leaves no holes. The rule is local and
/// invariant to order, pose and units; a hash of `ids` only breaks exact ties. `neighbors` has at least
/// `kSubsamplingNeighborCount` columns.
IndexList selectSubsample(const Neighbors& neighbors, const IndexList& ids);

}  // namespace pcl::learned
