#include "surface/sharpness_field.h"

#include "base/statistics.h"
#include "surface/point_sharpness.h"

namespace pcl::learned {

std::vector<float> evaluateSharpnessField(const Proxy& proxy, const PointTree& tree,
                                          const std::vector<float>& point_sharpness,
                                          const SegmentIndex& curve_index, const Points& points) {
  constexpr std::size_t kNeighborCount = 7;
  // Fractions of the last neighbor's squared distance, which keep the weights positive and finite.
  constexpr float kZeroWeightFraction = 1.000001F;
  constexpr float kMinDenominator = 0.01F;
  constexpr float kMaxNetworkSharpness = 0.99F;  // 1 is reserved for points on a feature curve
  // The network's value is blended in over these ranges of its excess and of the distance to a curve.
  constexpr float kRampStartSharpnessExcess = 0.2F;
  constexpr float kRampEndSharpnessExcess = 0.4F;
  constexpr float kRampStartDistance = 0.5F;  // spacings
  constexpr float kRampEndDistance = 1.2F;    // spacings

  const Points curve_points = curve_index.findClosest(points);
  std::vector<float> field(points.size());
  tree.forEach(points, kNeighborCount, [&](std::size_t i, const Neighbors& neighbors, std::size_t row) {
    // Inverse-distance weights that vanish at the last neighbor make the interpolation continuous.
    const float* squared_distances = neighbors.getSquaredDistances(row);
    const float max_squared_distance = squared_distances[kNeighborCount - 1];
    float weight_sum = 0;
    float sharpness_sum = 0;
    float spacing_sum = 0;
    for (std::size_t k = 0; k + 1 < kNeighborCount; ++k) {
      const float fraction = max_squared_distance > 0 ? squared_distances[k] / max_squared_distance : 0;
      const float weight = (kZeroWeightFraction - fraction) / (fraction + kMinDenominator);
      weight_sum += weight;
      sharpness_sum += weight * point_sharpness[neighbors.getIndices(row)[k]];
      spacing_sum += weight * proxy.spacing[neighbors.getIndices(row)[k]];
    }
    const float distance = (curve_points[i] - points[i]).norm() * weight_sum / spacing_sum;
    const float curve_sharpness = convertDistanceToSharpness(distance);
    const float excess = std::min(sharpness_sum / weight_sum, kMaxNetworkSharpness) - curve_sharpness;
    // A small excess is the network's noise, which must not disturb the linear falloff.
    const float network_weight = ramp(excess, kRampStartSharpnessExcess, kRampEndSharpnessExcess) *
                                 ramp(distance, kRampStartDistance, kRampEndDistance);
    field[i] = curve_sharpness + network_weight * excess;
  });
  return field;
}

}  // namespace pcl::learned
