#pragma once

#include <pcl/ModelCoefficients.h>
#include <pcl/PointIndices.h>

#include "metrics/simulated_scans.h"

namespace pcl::learned {

/// The large flat faces of a simulated frame, which must outlive the object.
class TruePlanes {
 public:
  static constexpr std::size_t kMinPixelCount = 3000;

  explicit TruePlanes(const SimulatedFrame& frame);

  /// Returns the RMS depth error of the faces' pixels, after projecting those of each detected plane onto it.
  /// The others keep their measured depth.
  double computeError(const std::vector<ModelCoefficients>& planes,
                      const std::vector<PointIndices>& pixels) const;

 private:
  const SimulatedFrame& frame_;
  Indices pixels_;
};

}  // namespace pcl::learned
