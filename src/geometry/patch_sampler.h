#pragma once

#include <array>
#include <map>

#include "geometry/spatial_order.h"

namespace pcl::learned {

/// Samples a point's local patch and global sample, as in section IV-A of the first paper. Point ids seed all
/// random choices, so these do not depend on threads, units or origin.
class PatchSampler {
 public:
  /// The patch radius is `diagonal_fraction` of the cloud's diagonal, clamped to 1.5 to 8 times the median
  /// radius of `neighbors`. `points` and `ids` must outlive the object.
  PatchSampler(const Points& points, const IndexList& ids, const Neighbors& neighbors,
               float diagonal_fraction);

  float getRadius() const { return radius_; }

  /// Equation 1: up to `max_count` of the points within the radius.
  IndexList findPatchIndices(std::size_t point, std::size_t max_count) const;
  /// Returns the offsets of those points, in patch radii.
  Points computePatchOffsets(std::size_t point, std::size_t max_count) const;
  /// Equation 3: offsets to points of the whole cloud, biased toward near ones. The largest has a length of
  /// about 1.
  Points sampleGlobalOffsets(std::size_t point, std::size_t count) const;

 private:
  using Cell = std::array<std::int64_t, 3>;
  struct Member {
    std::uint32_t random_key;
    std::uint32_t index;
    bool operator<(const Member& other) const { return random_key < other.random_key; }
  };

  Cell findCell(const Eigen::Vector3f& point) const;

  const Points& points_;
  const IndexList& ids_;
  float radius_;
  std::map<Cell, std::vector<Member>> cells_;  // each sorted by `random_key`
  Points points_by_id_;
  Points extremes_;  // in 26 directions
};

}  // namespace pcl::learned
