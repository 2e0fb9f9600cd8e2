#pragma once

#include "train/scenes.h"

namespace pcl::learned {

/// A training example for the filter: a noisy crop of a scene, in spatial order and in units of its median
/// point spacing.
struct Patch {
  Points noisy;
  Points clean;
  std::vector<float> spacing;
  std::vector<float> noise;   // the standard deviation at each point
  std::vector<float> weight;  // loss weight: low at the crop's boundary, and zero for outliers

  std::shared_ptr<const Surface> surface;
  Eigen::Vector3f center;
  float unit;  // the median point spacing, in the scene's units

  /// The closest point of the true surface, in the patch's units.
  Surface::Hit findClosest(const Eigen::Vector3f& query) const;
};

/// Draws the noise's direction and distribution once for all points. Each offset has a standard deviation of
/// about 1.
Points generateUnitNoise(const Points& rays, std::size_t count, Sensor sensor, Random& random);

Patch generatePatch(const Scene& scene, Random& random);

}  // namespace pcl::learned
