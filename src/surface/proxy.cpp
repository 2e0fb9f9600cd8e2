#include "surface/proxy.h"

#include "geometry/neighborhood.h"

namespace pcl::learned {
namespace {

OrientedPoints smoothProxy(const Proxy& proxy) {
  constexpr float kKernelRadius = 1.2F;    // spacings; the standard deviation times sqrt(2)
  constexpr float kZeroTolerance = 1e-6F;  // of a sum of unit normals
  OrientedPoints smooth = proxy.sharp;
  parallelFor(proxy.size(), [&](std::size_t i) {
    Eigen::Vector3f offset_sum = Eigen::Vector3f::Zero();
    float weight_sum = 1;
    for (const std::int32_t neighbor : proxy.neighbors[i]) {
      if (proxy.haveOppositeNormals(i, neighbor)) continue;
      const Eigen::Vector3f offset = proxy.sharp.positions[neighbor] - proxy.sharp.positions[i];
      const float weight = std::exp(-(offset / (kKernelRadius * proxy.spacing[i])).squaredNorm());
      offset_sum += weight * offset;
      smooth.normals[i] += weight * proxy.sharp.normals[neighbor];
      weight_sum += weight;
    }
    smooth.positions[i] += offset_sum / weight_sum;
    smooth.normals[i] =
        smooth.normals[i].isZero(kZeroTolerance) ? proxy.sharp.normals[i] : smooth.normals[i].normalized();
  });
  return smooth;
}

}  // namespace

Proxy::Proxy(const Points& input, const DenoiseResult& filtered, const OrientationHints& hints,
             const NeighborSearch& search)
    : input_indices(findSurfacePoints(filtered)) {
  constexpr float kMinSpacing = 1e-15F;  // local units; keeps divisions finite
  constexpr int kAveragingIterations = 2;
  constexpr float kSigmaPerMeanMagnitude = 1.2533F;  // sqrt(pi / 2), for Gaussian noise
  if (input_indices.empty()) return;
  measured = gather(input, input_indices);
  sharp = {gather(filtered.surface.positions, input_indices),
           gather(filtered.surface.normals, input_indices)};
  OrientationHints proxy_hints = hints;
  if (!hints.normals.empty()) proxy_hints.normals = gather(hints.normals, input_indices);
  orientConsistently(sharp, proxy_hints);

  Neighbors table;
  search(sharp.positions, sharp.positions, kNeighborCount + 1, table);
  neighbors.resize(size());
  spacing.resize(size());
  noise.resize(size());
  parallelFor(size(), [&](std::size_t i) {
    std::copy_n(table.getIndices(i) + 1, kNeighborCount, neighbors[i].begin());
    spacing[i] = std::max(computeLocalSpacing(table, i, kNeighborCount), kMinSpacing);
    noise[i] = std::abs(sharp.normals[i].dot(measured[i] - sharp.positions[i]));
  });
  for (std::vector<float>* values : {&spacing, &noise})
    *values = smoothOverNeighbors<kNeighborCount>(std::move(*values), kAveragingIterations,
                                                  [&](std::size_t i) { return neighbors[i].data(); });
  for (std::size_t i = 0; i < size(); ++i) noise[i] *= kSigmaPerMeanMagnitude / spacing[i];
  smooth = smoothProxy(*this);
}

std::int32_t Proxy::findNearestOnSheet(std::int32_t start, const Eigen::Vector3f& query) const {
  constexpr std::size_t kCandidateCount = 12;
  constexpr float kMinSheetCosine = -0.5F;  // 120 degrees
  std::int32_t nearest = start;
  float min_squared_distance = (sharp.positions[start] - query).squaredNorm();
  for (std::int32_t current = -1; current != nearest;) {
    current = nearest;
    for (std::size_t k = 0; k < kCandidateCount; ++k) {
      const std::int32_t neighbor = neighbors[current][k];
      const float squared_distance = (sharp.positions[neighbor] - query).squaredNorm();
      if (squared_distance < min_squared_distance &&
          smooth.normals[neighbor].dot(smooth.normals[start]) > kMinSheetCosine)
        std::tie(nearest, min_squared_distance) = std::pair{neighbor, squared_distance};
    }
  }
  return nearest;
}

}  // namespace pcl::learned
