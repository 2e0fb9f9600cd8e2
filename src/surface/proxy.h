#pragma once

#include <array>

#include "denoise/denoise.h"
#include "geometry/orientation.h"

namespace pcl::learned {

/// The denoised surface, on which all later stages operate. `sharp` is the filter's result; `smooth` has one
/// local plane per point, and rounded creases across which a radial grid can be unfolded.
struct Proxy {
  static constexpr std::size_t kNeighborCount = 16;
  using NeighborList = std::array<std::int32_t, kNeighborCount>;

  /// Excludes the points that the filter left unmodified. The proxy is empty if too few remain.
  Proxy(const Points& input, const DenoiseResult& filtered, const OrientationHints& hints,
        const NeighborSearch& search);

  std::size_t size() const { return input_indices.size(); }
  /// Whether the normals of points `a` and `b` are antiparallel, as on the two sides of a thin wall.
  bool haveOppositeNormals(std::size_t a, std::size_t b) const {
    constexpr float kMaxCosine = -0.9F;  // 154 degrees
    return sharp.normals[a].dot(sharp.normals[b]) < kMaxCosine;
  }
  /// Greedy search in the neighbor graph for the point nearest to `query`, on the same sheet as `start`.
  std::int32_t findNearestOnSheet(std::int32_t start, const Eigen::Vector3f& query) const;

  IndexList input_indices;  // the input index of each point
  Points measured;
  OrientedPoints sharp;  // in spatial order, with consistently oriented normals
  OrientedPoints smooth;
  std::vector<NeighborList> neighbors;  // nearest first, without the point itself
  std::vector<float> spacing;
  std::vector<float> noise;  // the local standard deviation, in spacings
};

}  // namespace pcl::learned
