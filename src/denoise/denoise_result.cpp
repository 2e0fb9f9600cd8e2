#include "denoise/denoise_result.h"

#include "base/statistics.h"

namespace pcl::learned {

DenoiseResult DenoiseResult::selectPoints(const IndexList& indices) const {
  return {{gather(surface.positions, indices), gather(surface.normals, indices)},
          gather(is_unmodified, indices),
          ray_origin};
}

IndexList findSurfacePoints(const DenoiseResult& result) {
  IndexList indices;
  for (std::uint32_t i = 0; i < result.is_unmodified.size(); ++i)
    if (result.is_unmodified[i] == 0) indices.push_back(i);
  if (indices.size() < kInputNeighborCount) return {};
  if (indices.size() == result.is_unmodified.size()) return indices;
  return gather(indices, computeSpatialOrder(gather(result.surface.positions, indices)));
}

float estimateNoise(const Points& input, const DenoiseResult& result) {
  std::vector<float> residuals;
  for (std::size_t i = 0; i < input.size(); ++i)
    if (result.is_unmodified[i] == 0)
      residuals.push_back(std::abs(result.surface.normals[i].dot(input[i] - result.surface.positions[i])));
  return kSigmaPerMedianMagnitude * median(std::move(residuals));
}

}  // namespace pcl::learned
