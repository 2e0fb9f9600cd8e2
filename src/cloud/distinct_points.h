#pragma once

#include <pcl/learned/records.h>

#include <optional>

#include "geometry/local_transform.h"
#include "geometry/spatial_order.h"

namespace pcl::learned {

/// Returns a transform around the records that are finite and not at zero.
LocalTransform computeLocalTransform(const Records& records);

/// The indices of the records that are finite, not excluded by their classification, and not missing returns.
IndexList findUsableRecords(const Records& records, const Eigen::Vector3d& sensor_origin);

/// As the function for any positions, among the records at `indices`.
Positions sampleDistinctPositions(const Records& records, const IndexList& indices);

/// Returns the kind of missing return that a point may be: 0 at zero, 1 at the sensor's origin, or none.
/// A point that is the only one of its kind is a real point.
inline std::optional<std::size_t> classifyMissingReturn(const Eigen::Vector3d& point,
                                                        const Eigen::Vector3d& sensor_origin) {
  if (point.isZero(0)) return 0;
  if (point.cast<float>() == sensor_origin.cast<float>()) return 1;
  return std::nullopt;
}

/// The points of a cloud that geometry may use: finite, each counted once, in spatial order.
struct DistinctPoints {
  static constexpr std::uint32_t kNone = 0xFFFFFFFF;

  /// `usable` holds ascending record indices.
  DistinctPoints(const Records& records, const IndexList& usable,
                 const std::optional<LocalTransform>& given_transform = {});

  /// Returns the displacement of a point to `target`, in the cloud's units. Adding it to a record keeps the
  /// digits that doubles have and our floats do not.
  Eigen::Vector3d getDisplacement(std::uint32_t index, const Eigen::Vector3f& target) const {
    return transform.scale * (target.cast<double>() - points[index].cast<double>());
  }

  LocalTransform transform;
  Points points;
  IndexList ids;  // each point's rank by first appearance, which inserted NaNs and duplicates do not change
  IndexList point_indices;  // for each record, its index in `points`, or kNone
};

}  // namespace pcl::learned
