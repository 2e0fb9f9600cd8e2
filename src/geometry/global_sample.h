#pragma once

#include "base/statistics.h"
#include "geometry/spatial_order.h"

// Statistics of a whole cloud are computed on its global sample: all points of a small cloud, or a subset of
// a large one. Point ids select it, so it does not depend on the partition into chunks or tiles.
namespace pcl::learned {

constexpr std::uint64_t kGlobalSampleSize = 1 << 17;

inline bool isInGlobalSample(std::uint32_t id, std::size_t cloud_size) {
  return std::uint64_t{hashIndex(id)} * cloud_size < kGlobalSampleSize << 32;
}

/// Returns `indices` in a spatial order that does not depend on their input order.
IndexList sortGlobalSample(IndexList indices, const Points& points, const IndexList& ids);

/// Returns the indices of the global sample. `points` are in spatial order.
IndexList selectGlobalSample(const Points& points, const IndexList& ids);

}  // namespace pcl::learned
