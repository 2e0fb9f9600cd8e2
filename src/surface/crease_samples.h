#pragma once

#include "surface/piecewise_surface.h"

namespace pcl::learned {

/// The labels of the patches beside a directed crease, seen from the side to which the normals point. They
/// are equal for a crease inside one patch.
struct PatchPair {
  std::uint32_t left;
  std::uint32_t right;

  bool operator==(const PatchPair&) const = default;
  PatchPair getReversed() const { return {right, left}; }
  bool hasSameLabels(const PatchPair& other) const { return *this == other || *this == other.getReversed(); }
};

struct CreaseSample {
  void reverseDirection() {
    tangent *= -1;
    patches = patches.getReversed();
  }

  Eigen::Vector3f point;
  Eigen::Vector3f tangent;
  PatchPair patches;  // for the direction of `tangent`
  float spacing;
  int point_count = 1;  // of the proxy points that were merged into this sample
};

/// Projects the points on the ridges of `sharpness` onto the intersection of the two adjacent fits. The ridge
/// itself lies on the rounded proxy, inside the true crease. The samples are one to two spacings apart.
std::vector<CreaseSample> sampleCreases(const Proxy& proxy, const std::vector<float>& sharpness,
                                        const PiecewiseSurface& surface);

Points getSamplePositions(const std::vector<CreaseSample>& samples);

}  // namespace pcl::learned
