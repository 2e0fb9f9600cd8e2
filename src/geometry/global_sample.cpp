#include "geometry/global_sample.h"

namespace pcl::learned {

IndexList sortGlobalSample(IndexList indices, const Points& points, const IndexList& ids) {
  std::sort(indices.begin(), indices.end(),
            [&](std::uint32_t a, std::uint32_t b) { return ids[a] < ids[b]; });
  return gather(indices, computeSpatialOrder(gather(points, indices)));
}

IndexList selectGlobalSample(const Points& points, const IndexList& ids) {
  IndexList indices;
  for (std::uint32_t i = 0; i < points.size(); ++i)
    if (isInGlobalSample(ids[i], points.size())) indices.push_back(i);
  return indices.size() == points.size() ? indices : sortGlobalSample(std::move(indices), points, ids);
}

}  // namespace pcl::learned
