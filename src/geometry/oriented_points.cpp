#include "geometry/oriented_points.h"

#include <array>

#include "base/parallel.h"
#include "geometry/point_tree.h"
#include "geometry/principal_axes.h"

namespace pcl::learned {

SurfaceSample blendPlanes(const OrientedPoints& surface, const Eigen::Vector3f& query,
                          const Neighbors& neighbors, std::size_t row) {
  const std::int32_t* indices = neighbors.getIndices(row);
  const float* squared_distances = neighbors.getSquaredDistances(row);
  const Eigen::Vector3f& reference = surface.normals[indices[0]];
  const float distance_range = squared_distances[kBlendNeighborCount - 1] - squared_distances[0];
  std::array<float, kBlendNeighborCount - 1> weights{};
  std::array<Eigen::Vector3f, kBlendNeighborCount - 1> normals;
  Eigen::Vector3f normal = Eigen::Vector3f::Zero();
  float weight_sum = 0;
  for (std::size_t k = 0; k < weights.size(); ++k) {
    const float cosine = reference.dot(surface.normals[indices[k]]);
    normals[k] = std::copysign(1.F, cosine) * surface.normals[indices[k]];
    const float distance_weight =
        distance_range > 0
            ? (squared_distances[kBlendNeighborCount - 1] - squared_distances[k]) / distance_range
            : 1;
    const float base_weight = distance_weight * cosine * cosine * cosine * cosine;
    weights[k] = base_weight * base_weight * base_weight;
    weight_sum += weights[k];
    normal += weights[k] * normals[k];
  }
  normal.normalize();
  float distance = 0;
  // Measuring along the mean of the two normals is exact on a sphere, where a tangent plane alone lies
  // outside.
  for (std::size_t k = 0; k < weights.size(); ++k)
    distance += weights[k] * (query - surface.positions[indices[k]]).dot(normals[k] + normal) /
                (1 + normals[k].dot(normal));
  return {distance / weight_sum, normal};
}

std::vector<float> computeSurfaceVariation(const Points& ordered_points) {
  constexpr std::size_t kNeighborCount = 17;
  std::vector<float> variation(ordered_points.size());
  PointTree(ordered_points)
      .forEachBatch(ordered_points, kNeighborCount, [&](std::size_t i, const Neighbors& neighbors) {
        for (const auto& [normal, sigmas] : computePrincipalAxes(ordered_points, neighbors))
          variation[i++] = sigmas.isZero(0) ? 0 : sigmas[0] * sigmas[0] / sigmas.squaredNorm();
      });
  return variation;
}

}  // namespace pcl::learned
