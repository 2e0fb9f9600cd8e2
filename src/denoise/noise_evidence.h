#pragma once

#include "denoise/denoise_result.h"
#include "denoise/point_estimate.h"

namespace pcl::learned {

/// Foliage looks like heavy noise, but a cloud's smooth surfaces show how much noise there really is.
class NoiseEvidence {
 public:
  /// Gives every displacement the weight one.
  NoiseEvidence() = default;
  /// From the global sample of a cloud of `point_count` points.
  NoiseEvidence(const Points& input, const PointEstimates& estimates, std::size_t point_count);

  /// Returns the weight in [0, 1] applied to `estimate.displacement`.
  float computeWeight(const PointEstimate& estimate) const;

 private:
  float confidence_ = 0;        // zero if there is hardly any smooth surface
  float max_displacement_ = 0;  // the longest that the noise on smooth surfaces explains
  float volume_weight_ = 0;     // one if the cloud is a volume without any surface
};

/// Applies the fraction of each displacement that its bounds and `evidence` allow.
DenoiseResult applyDisplacements(const Points& input, const PointEstimates& estimates,
                                 const NoiseEvidence& evidence);

}  // namespace pcl::learned
