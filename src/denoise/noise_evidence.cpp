#include "denoise/noise_evidence.h"

#include "base/parallel.h"
#include "base/statistics.h"
#include "denoise/smooth_threshold.h"
#include "geometry/point_tree.h"
#include "geometry/principal_axes.h"

namespace pcl::learned {
namespace {

/// Returns the median ratio of the shortest to the longest principal axis, over regions of about 2000 points.
/// It is 0.65 in a volume, and less on any surface whose noise the network can remove.
float computeSphericity(const Points& points, std::size_t point_count) {
  constexpr std::size_t kNeighborCount = 25;
  constexpr std::size_t kPointsPerSample = 80;
  constexpr std::size_t kMinSampleSize = 200;
  const Points sample = gather(
      points, selectScatteredSample(points.size(), std::max(kMinSampleSize, point_count / kPointsPerSample)));
  std::vector<float> ratios;
  for (const auto& [normal, sigmas] :
       computePrincipalAxes(sample, findNearestNeighbors(sample, sample, kNeighborCount)))
    ratios.push_back(sigmas[2] > 0 ? sigmas[0] / sigmas[2] : 0);
  return median(std::move(ratios));
}

/// Returns zero for thin or spiky parts. They have no smooth surface either, but unlike a volume they need
/// only short displacements, and end moderately rough.
float computeIrregularity(const PointEstimates& estimates) {
  constexpr SmoothThreshold kIsDisplacementLong{0.32F, 0.38F};  // median, in neighborhood radii
  constexpr SmoothThreshold kIsRough{0.2F, 0.24F};              // median roughness
  constexpr SmoothThreshold kIsVeryRough{0.44F, 0.5F};          // median roughness
  std::vector<float> relative_lengths;
  std::vector<float> roughness;
  for (const PointEstimate& estimate : estimates) {
    if (estimate.radius > 0 && !estimate.displacement.hasNaN())
      relative_lengths.push_back(estimate.displacement.norm() / estimate.radius);
    roughness.push_back(estimate.roughness);
  }
  const float median_roughness = median(std::move(roughness));
  return std::max(kIsDisplacementLong(median(std::move(relative_lengths))) * kIsRough(median_roughness),
                  kIsVeryRough(median_roughness));
}

}  // namespace

NoiseEvidence::NoiseEvidence(const Points& input, const PointEstimates& estimates, std::size_t point_count) {
  constexpr float kMaxSmoothRoughness = 0.04F;  // fraction of point pairs
  // The network collapses up to a tenth of a volume into smooth sheets.
  constexpr SmoothThreshold kHasSmoothSurface{0.11F, 0.16F};  // fraction of the points
  constexpr SmoothThreshold kIsVolume{0.52F, 0.58F};          // sphericity
  constexpr double kUpperQuartile = 0.75;
  constexpr float kMaxDisplacement = 4;  // upper quartiles of the displacements on smooth surfaces

  std::vector<float> smooth_lengths;
  for (const PointEstimate& estimate : estimates)
    if (estimate.roughness < kMaxSmoothRoughness && !estimate.displacement.hasNaN())
      smooth_lengths.push_back(estimate.displacement.norm());
  confidence_ =
      kHasSmoothSurface(static_cast<float>(smooth_lengths.size()) / static_cast<float>(input.size()));
  max_displacement_ = kMaxDisplacement * quantile(std::move(smooth_lengths), kUpperQuartile);
  volume_weight_ = 1 - confidence_;
  if (volume_weight_ > 0) volume_weight_ *= computeIrregularity(estimates);
  if (volume_weight_ > 0) volume_weight_ *= kIsVolume(computeSphericity(input, point_count));
}

float NoiseEvidence::computeWeight(const PointEstimate& estimate) const {
  constexpr SmoothThreshold kIsRough{0.1F, 0.25F};  // fraction of point pairs
  constexpr float kLimitSlack = 0.05F;              // neighborhood radii
  // The neighbors' mean displacement, as a fraction of the limit.
  constexpr float kImplausibleMean = 0.6F;
  constexpr float kPlausibleMean = 0.35F;

  const float uncertainty = confidence_ * kIsRough(estimate.roughness);
  if (uncertainty == 0) return 1 - volume_weight_;
  const float limit = max_displacement_ + kLimitSlack * estimate.radius;
  const float plausibility =
      computeLimitWeight(estimate.displacement.norm(), limit) *
      ramp(estimate.mean_neighbor_displacement, kImplausibleMean * limit, kPlausibleMean * limit);
  return (1 - volume_weight_) * (1 - uncertainty * (1 - plausibility));
}

DenoiseResult applyDisplacements(const Points& input, const PointEstimates& estimates,
                                 const NoiseEvidence& evidence) {
  DenoiseResult result{{input, Points(input.size())}, std::vector<std::uint8_t>(input.size())};
  parallelFor(input.size(), [&](std::size_t i) {
    const float weight = estimates[i].weight * evidence.computeWeight(estimates[i]);
    result.surface.normals[i] = estimates[i].normal;
    if (weight > 0)
      result.surface.positions[i] += weight * estimates[i].displacement;
    else
      result.is_unmodified[i] = 1;
  });
  return result;
}

}  // namespace pcl::learned
