#include "denoise/displacement_bounds.h"

#include <Eigen/Geometry>

#include "base/parallel.h"
#include "denoise/smooth_threshold.h"
#include "geometry/neighborhood.h"

namespace pcl::learned {

DisplacementBounds::DisplacementBounds(const Neighbors& neighbors, float median_radius)
    : neighbor_indices_(neighbors.size()),
      radii_(getNeighborhoodRadii(neighbors)),
      median_radius_(median_radius) {
  parallelFor(neighbors.size(), [&](std::size_t i) {
    std::copy_n(neighbors.getIndices(i) + 1, kNeighborCount, neighbor_indices_[i].begin());
  });
}

/// Returns whether at least half of a point's neighbors lie in far denser neighborhoods.
bool DisplacementBounds::isIsolated(std::size_t point) const {
  constexpr float kMinRadiusRatio = 3;
  const auto denser_count = std::ranges::count_if(neighbor_indices_[point], [&](std::int32_t neighbor) {
    return kMinRadiusRatio * radii_[neighbor] < radii_[point];
  });
  return 2 * static_cast<std::size_t>(denser_count) >= kNeighborCount;
}

/// Returns the neighbors' largest distance from one line. Collinear points show neither noise nor a surface.
float DisplacementBounds::computeLateralExtent(std::size_t point, const Points& input) const {
  const Eigen::Vector3f direction = (input[neighbor_indices_[point].back()] - input[point]).normalized();
  float max_squared_distance = 0;
  for (const std::int32_t neighbor : neighbor_indices_[point])
    max_squared_distance =
        std::max(max_squared_distance, direction.cross(input[neighbor] - input[point]).squaredNorm());
  return std::sqrt(max_squared_distance);
}

/// Returns the fraction of a point's neighbors that are predicted to lie on its tangent plane.
float DisplacementBounds::computeCoplanarFraction(std::size_t point,
                                                  const OrientedPoints& predictions) const {
  constexpr SmoothThreshold kIsOnPlane{0.2F, 0.1F};    // distance, in neighborhood radii
  constexpr SmoothThreshold kIsParallel{0.8F, 0.95F};  // cosine between the normals
  const Eigen::Vector3f& normal = predictions.normals[point];
  float sum = 0;
  for (const std::int32_t neighbor : neighbor_indices_[point]) {
    const float distance =
        std::abs(normal.dot(predictions.positions[neighbor] - predictions.positions[point])) / radii_[point];
    sum += kIsOnPlane(distance) * kIsParallel(std::abs(normal.dot(predictions.normals[neighbor])));
  }
  return sum / kNeighborCount;
}

/// Returns the fraction of the pairs around each point that do not lie on one smooth surface, however curved.
std::vector<float> DisplacementBounds::computeRoughness(const OrientedPoints& predictions) const {
  constexpr SmoothThreshold kIsMisaligned{0.04F, 0.12F};  // offset along the normals, in neighborhood radii
  const Points& normals = predictions.normals;
  std::vector<float> misaligned_fractions(radii_.size());
  parallelFor(radii_.size(), [&](std::size_t i) {
    float sum = 0;
    for (const std::int32_t neighbor : neighbor_indices_[i]) {
      // On a circle through both points, the chord is perpendicular to the sum of their normals.
      const Eigen::Vector3f chord = predictions.positions[neighbor] - predictions.positions[i];
      const float offset = normals[i].dot(chord);
      const float neighbor_offset =
          std::copysign(1.F, normals[i].dot(normals[neighbor])) * normals[neighbor].dot(chord);
      sum += kIsMisaligned(std::abs(offset + neighbor_offset) / (2 * radii_[i]));
    }
    misaligned_fractions[i] = std::isnan(sum) ? 1 : sum / kNeighborCount;
  });
  std::vector<float> roughness(radii_.size());
  parallelFor(radii_.size(), [&](std::size_t i) {
    for (const std::int32_t neighbor : neighbor_indices_[i])
      roughness[i] += misaligned_fractions[neighbor] / kNeighborCount;
  });
  return roughness;
}

/// Returns a weight in [0, 1]. In regions far sparser than the median, such as dust, it requires a plane.
float DisplacementBounds::computeConfidence(std::size_t point, const OrientedPoints& predictions) const {
  constexpr SmoothThreshold kIsSparse{3, 5};            // neighborhood radius, in median radii
  constexpr SmoothThreshold kIsNonplanar{0.9F, 0.75F};  // coplanar fraction of the neighbors
  if (isIsolated(point)) return 0;
  const float sparsity = kIsSparse(radii_[point] / median_radius_);
  if (sparsity == 0) return 1;
  float neighbor_mean = 0;
  for (const std::int32_t neighbor : neighbor_indices_[point])
    neighbor_mean += computeCoplanarFraction(neighbor, predictions) / kNeighborCount;
  return 1 - sparsity * kIsNonplanar(std::min(neighbor_mean, computeCoplanarFraction(point, predictions)));
}

PointEstimates DisplacementBounds::computeEstimates(const Points& input, bool measures_roughness,
                                                    OrientedPoints predictions) const {
  constexpr float kRadiusLimit = 2.5F;     // neighborhood radii; the tails of very heavy noise reach two
  constexpr float kNeighborLimit = 6;      // mean displacements of the neighbors: five standard deviations
  constexpr float kNeighborSlack = 0.15F;  // neighborhood radii: under half a spacing
  constexpr float kLateralLimit = 4;       // lateral extents of the neighborhood
  std::vector<float> lengths(input.size());
  parallelFor(input.size(), [&](std::size_t i) {
    lengths[i] = (predictions.positions[i] - input[i]).norm();
    if (std::isfinite(lengths[i]) && predictions.normals[i].allFinite()) return;
    lengths[i] = std::numeric_limits<float>::quiet_NaN();
    predictions.normals[i] = Eigen::Vector3f::UnitZ();
  });
  const std::vector<float> roughness =
      measures_roughness ? computeRoughness(predictions) : std::vector<float>(input.size());
  PointEstimates estimates(input.size());
  parallelFor(input.size(), [&](std::size_t i) {
    float mean_length = 0;
    for (const std::int32_t neighbor : neighbor_indices_[i])
      mean_length += lengths[neighbor] / kNeighborCount;
    estimates[i] = {.displacement = predictions.positions[i] - input[i],
                    .normal = predictions.normals[i],
                    .mean_neighbor_displacement = mean_length,
                    .radius = radii_[i],
                    .roughness = roughness[i]};
    if (std::isnan(lengths[i])) estimates[i].displacement.setConstant(lengths[i]);
    if (std::isnan(mean_length + lengths[i])) return;  // inference failed here
    const float limit =
        std::min({kRadiusLimit * radii_[i], kNeighborLimit * mean_length + kNeighborSlack * radii_[i],
                  kLateralLimit * computeLateralExtent(i, input)});
    estimates[i].weight = computeConfidence(i, predictions) * computeLimitWeight(lengths[i], limit);
  });
  return estimates;
}

}  // namespace pcl::learned
