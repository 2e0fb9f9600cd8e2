#include "denoise/ray_constraint.h"

#include "base/parallel.h"
#include "base/statistics.h"
#include "denoise/point_estimate.h"
#include "geometry/sensor.h"

namespace pcl::learned {
namespace {

/// Returns the signed distance along a point's ray to its denoised tangent plane.
float computeRayDisplacement(const Points& input, const OrientedPoints& surface, std::size_t i,
                             const Eigen::Vector3f& sensor_origin) {
  // A grazing ray meets the plane far away, so the distance to the denoised point regularizes the solution.
  constexpr float kRegularization = 0.04F;  // a squared cosine
  const Eigen::Vector3f ray = (input[i] - sensor_origin).normalized();
  const Eigen::Vector3f displacement = surface.positions[i] - input[i];
  const float cosine = surface.normals[i].dot(ray);
  return (cosine * surface.normals[i].dot(displacement) + kRegularization * ray.dot(displacement)) /
         (cosine * cosine + kRegularization);
}

float estimateRangeSigma(const Points& input, const DenoiseResult& result,
                         const Eigen::Vector3f& sensor_origin) {
  constexpr double kUpperQuartile = 0.75;
  std::vector<float> magnitudes;
  for (std::size_t i = 0; i < input.size(); ++i)
    if (result.is_unmodified[i] == 0)
      magnitudes.push_back(std::abs(computeRayDisplacement(input, result.surface, i, sensor_origin)));
  return quantile(std::move(magnitudes), kUpperQuartile) / kUpperQuartileMagnitudeInSigmas;
}

}  // namespace

RangeNoise estimateRangeNoise(const Points& input, DenoiseResult result, const Eigen::Vector3f& sensor_origin,
                              const Settings& settings, double scale, bool is_resampled) {
  // Range noise hardly depends on range, so the dense near points also bound the sparse far ones.
  constexpr float kMaxRayDisplacement = 4.5F;  // standard deviations
  RangeNoise noise;
  // A nonzero origin is no evidence of a scan, or translating a cloud with its pose would change the result.
  if (!is_resampled && isRangeScan(result.surface, sensor_origin, settings.viewpoint.has_value())) {
    const auto given_sigma = static_cast<float>(settings.noise / scale);
    const float limit = kMaxRayDisplacement *
                        (given_sigma > 0 ? given_sigma : estimateRangeSigma(input, result, sensor_origin));
    constrainToRays(input, sensor_origin, limit, result);
    noise.max_ray_displacement = limit;
  }
  noise.sigma = estimateNoise(input, result);
  return noise;
}

void constrainToRays(const Points& input, const Eigen::Vector3f& sensor_origin, float max_displacement,
                     DenoiseResult& result) {
  parallelFor(input.size(), [&](std::size_t i) {
    const float length = computeRayDisplacement(input, result.surface, i, sensor_origin);
    const float weight = computeLimitWeight(std::abs(length), max_displacement);
    if (weight == 0) result.is_unmodified[i] = 1;
    result.surface.positions[i] = input[i] + weight * length * (input[i] - sensor_origin).normalized();
  });
  result.ray_origin = sensor_origin;
}

}  // namespace pcl::learned
