#include "denoise/uniform_resampling.h"

#include "denoise/smooth_threshold.h"
#include "geometry/neighborhood.h"

namespace pcl::learned {
namespace {

constexpr std::size_t kRepulsionNeighborCount = kBlendNeighborCount;  // including the point itself

std::vector<float> smoothValues(std::vector<float> values, int iterations, const Neighbors& neighbors) {
  return smoothOverNeighbors<kRepulsionNeighborCount - 1>(
      std::move(values), iterations, [&](std::size_t i) { return neighbors.getIndices(i) + 1; });
}

std::vector<float> computeMeanDistances(const Neighbors& neighbors) {
  using Row = Eigen::Array<float, kRepulsionNeighborCount - 1, 1>;
  std::vector<float> means(neighbors.size());
  parallelFor(means.size(), [&](std::size_t i) {
    means[i] = Eigen::Map<const Row>(neighbors.getSquaredDistances(i) + 1).sqrt().mean();
  });
  return means;
}

/// Returns one on a plane, and less as the normals around `point` diverge.
float computeFlatness(const Points& normals, const Neighbors& neighbors, std::size_t point) {
  float min_cosine = 1;
  for (std::size_t k = 1; k < kRepulsionNeighborCount; ++k)
    min_cosine = std::min(min_cosine, std::abs(normals[point].dot(normals[neighbors.getIndices(point)[k]])));
  return min_cosine * min_cosine * min_cosine * min_cosine;
}

/// Returns zero where the spacing is nearly uniform, and one where it varies as in a random sample.
std::vector<float> computeNonuniformity(const std::vector<float>& mean_distances,
                                        const std::vector<float>& radii, const Neighbors& neighbors) {
  constexpr int kSmoothingIterations = 3;
  constexpr SmoothThreshold kIsNonuniform{0.05F, 0.085F};  // relative deviation of the mean distance
  std::vector<float> values(mean_distances.size());
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = radii[i] > 0 ? std::abs(mean_distances[i] / radii[i] - 1) : 0;
  values = smoothValues(std::move(values), kSmoothingIterations, neighbors);
  std::ranges::transform(values, values.begin(), kIsNonuniform);
  return values;
}

/// Adds the neighbors' repulsion to each point's last step. Momentum closes wide gaps sooner, but would carry
/// a point over an edge, so `mobility` scales it.
void updateRepulsionSteps(const OrientedPoints& surface, const Neighbors& neighbors,
                          const std::vector<float>& radii, const std::vector<float>& mobility,
                          const Points& boundary_directions, Points& steps) {
  constexpr float kStepSize = 0.35F;     // mean neighbor distances
  constexpr float kKernelWidth = 0.55F;  // mean neighbor distances
  constexpr float kMomentum = 0.5F;      // fraction of the last step
  const Points& points = surface.positions;
  const Points& normals = surface.normals;
  parallelFor(points.size(), [&](std::size_t i) {
    const float radius = radii[i];
    Eigen::Vector3f force = Eigen::Vector3f::Zero();
    for (std::size_t k = 1; k < kRepulsionNeighborCount && radius > 0; ++k) {
      const Eigen::Vector3f offset = points[i] - points[neighbors.getIndices(i)[k]];
      force += std::exp(-offset.squaredNorm() / (kKernelWidth * kKernelWidth * radius * radius)) *
               offset.normalized();
    }
    Eigen::Vector3f& step = steps[i];
    step = kMomentum * mobility[i] * step + kStepSize * radius * force;
    step -= step.dot(normals[i]) * normals[i];
    step -= std::max(0.F, step.dot(boundary_directions[i])) * boundary_directions[i];
  });
}

/// Returns the outward tangent direction for each point on an open boundary, and zero for the others.
Points findBoundaryDirections(const OrientedPoints& surface, const NeighborSearch& search) {
  constexpr std::size_t kNeighborCount = 25;
  constexpr float kMinCentroidOffset = 0.3F;  // neighborhood radii; that of a half disc is 0.42
  Neighbors neighbors;
  search(surface.positions, surface.positions, kNeighborCount, neighbors);
  Points directions(surface.positions.size());
  parallelFor(directions.size(), [&](std::size_t i) {
    Eigen::Vector3f offset = Eigen::Vector3f::Zero();
    for (std::size_t k = 0; k < kNeighborCount; ++k)
      offset += (surface.positions[i] - surface.positions[neighbors.getIndices(i)[k]]) / kNeighborCount;
    offset -= offset.dot(surface.normals[i]) * surface.normals[i];
    const bool is_on_boundary =
        offset.squaredNorm() >
        kMinCentroidOffset * kMinCentroidOffset * neighbors.getSquaredDistances(i)[kNeighborCount - 1];
    directions[i] = is_on_boundary ? offset.normalized() : Eigen::Vector3f::Zero();
  });
  return directions;
}

/// Moves `point` back toward the nearest original point until it has crossed no other face's plane.
Eigen::Vector3f clampToFace(const OrientedPoints& original, const Eigen::Vector3f& point,
                            const std::int32_t* neighbor_indices) {
  constexpr SmoothThreshold kIsOtherFace{0.95F, 0.85F};  // cosine between the normals
  const Eigen::Vector3f& anchor = original.positions[neighbor_indices[0]];
  float fraction = 1;
  for (std::size_t k = 1; k < kRepulsionNeighborCount; ++k) {
    const Eigen::Vector3f& normal = original.normals[neighbor_indices[k]];
    const float anchor_distance = normal.dot(anchor - original.positions[neighbor_indices[k]]);
    const float point_distance = normal.dot(point - original.positions[neighbor_indices[k]]);
    const float weight = kIsOtherFace(std::abs(normal.dot(original.normals[neighbor_indices[0]])));
    if (anchor_distance * point_distance < 0)
      fraction = std::min(fraction, 1 - weight * point_distance / (point_distance - anchor_distance));
  }
  return anchor + fraction * (point - anchor);
}

}  // namespace

void resampleUniformly(OrientedPoints& surface, const std::vector<std::uint8_t>& is_fixed,
                       const NeighborSearch& search) {
  constexpr int kIterations = 9;
  constexpr int kUnweightedIterations = 3;  // more would only make uniform regions drift
  constexpr float kLastStepScale = 0.5F;    // damps oscillation
  const OrientedPoints original = surface;
  const Points boundary_directions = findBoundaryDirections(surface, search);
  Neighbors neighbors;
  Points steps(boundary_directions.size(), Eigen::Vector3f::Zero());
  std::vector<float> nonuniformity;
  for (int iteration = 1; iteration <= kIterations; ++iteration) {
    search(surface.positions, surface.positions, kRepulsionNeighborCount, neighbors);
    const std::vector<float> mean_distances = computeMeanDistances(neighbors);
    const std::vector<float> radii = smoothValues(mean_distances, 1, neighbors);
    if (iteration == 1) nonuniformity = computeNonuniformity(mean_distances, radii, neighbors);
    std::vector<float> mobility(nonuniformity.size());
    parallelFor(mobility.size(), [&](std::size_t i) {
      mobility[i] = nonuniformity[i] * computeFlatness(surface.normals, neighbors, i);
    });
    for (const float scale : {1.F, 1.F, iteration < kIterations ? 1.F : kLastStepScale}) {
      updateRepulsionSteps(surface, neighbors, radii, mobility, boundary_directions, steps);
      parallelFor(steps.size(), [&](std::size_t i) {
        surface.positions[i] += scale * (iteration > kUnweightedIterations ? mobility[i] : 1) * steps[i];
      });
    }
    // A step in the tangent plane leaves a curved surface, so project back onto it.
    search(original.positions, surface.positions, kRepulsionNeighborCount, neighbors);
    parallelFor(neighbors.size(), [&](std::size_t i) {
      if (is_fixed[i] != 0) {
        surface.positions[i] = original.positions[i];
        return;
      }
      surface.positions[i] = clampToFace(original, surface.positions[i], neighbors.getIndices(i));
      const SurfaceSample sample = blendPlanes(original, surface.positions[i], neighbors, i);
      surface.positions[i] -= sample.distance * sample.normal;
      surface.normals[i] = sample.normal;
    });
  }
}

}  // namespace pcl::learned
