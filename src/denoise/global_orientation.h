#pragma once

#include "denoise/partition_executor.h"

namespace pcl::learned {

/// Orients the partitions of a cloud consistently. A partition alone cannot tell the outside of a solid, so
/// the side is decided once, on the global sample.
class GlobalOrientation {
 public:
  /// `cloud` must outlive the object. With `has_viewpoint`, every normal faces `cloud.sensor_origin`.
  GlobalOrientation(OrientedPoints sample, const CloudProperties& cloud, bool has_viewpoint);

  /// `surface` is in the coordinates of `transform`.
  void orientPartition(OrientedPoints& surface, const LocalTransform& transform) const;

 private:
  const CloudProperties& cloud_;
  bool faces_sensor_;
  bool is_survey_;
  std::optional<OrientedPoints> oriented_sample_;  // set if neither of those decides the side
};

}  // namespace pcl::learned
