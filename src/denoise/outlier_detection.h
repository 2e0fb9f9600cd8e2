#pragma once

#include <array>
#include <span>

#include "denoise/denoise_result.h"

namespace pcl::learned {

/// How an input point lies among the others. Lengths are in local coordinates.
struct OutlierStatistics {
  float mean_distance;  // to its nearest neighbors
  float range;          // from the sensor in a single scan, and otherwise one
  float score;          // about its distance from the surface, in standard deviations
};

/// Finds isolated points: those well off the denoised surface beside them, or far from any surface.
/// Collinear points, as on a wire or on a scanner's far rings, are not outliers.
class OutlierDetector {
 public:
  /// `noise_sigma` is the whole cloud's estimate.
  OutlierDetector(const Points& input, const DenoiseResult& result, float noise_sigma);

  std::span<const OutlierStatistics> getStatistics() const { return statistics_; }
  /// Returns a flag for each point. The thresholds come from the statistics of the global sample.
  std::vector<std::uint8_t> findOutliers(std::span<const OutlierStatistics> sample) const;

 private:
  static constexpr int kNearestCount = 8;

  struct OutlierFlags {
    std::array<std::int32_t, kNearestCount> nearest_indices;
    bool is_unmodified;
    bool is_collinear;
    bool is_isolated;     // relative to the spacing of the nearest surface
    bool is_off_surface;  // counts only if the point is sparse too
  };

  void computeNeighborStatistics(const Points& input, const DenoiseResult& result);

  std::vector<OutlierStatistics> statistics_;
  std::vector<OutlierFlags> flags_;
};

}  // namespace pcl::learned
