#include "denoise/global_orientation.h"

#include "geometry/point_tree.h"
#include "geometry/sensor.h"

namespace pcl::learned {

GlobalOrientation::GlobalOrientation(OrientedPoints sample, const CloudProperties& cloud, bool has_viewpoint)
    : cloud_(cloud), is_survey_(isSurvey(sample)) {
  const OrientationHints hints{
      {}, std::nullopt, cloud.transform.toLocal(cloud.sensor_origin), !cloud.sensor_origin.isZero(0)};
  faces_sensor_ = has_viewpoint || (!cloud.has_partition_origins &&
                                    isSingleScan(sample, hints.sensor_origin, hints.expects_sensor));
  if (faces_sensor_ || is_survey_ || cloud.has_partition_origins) return;
  orientNormals(sample, hints);
  oriented_sample_ = std::move(sample);
}

void GlobalOrientation::orientPartition(OrientedPoints& surface, const LocalTransform& transform) const {
  OrientationHints hints{{},
                         std::nullopt,
                         transform.toLocal(cloud_.sensor_origin),
                         false,
                         is_survey_ || !cloud_.has_partition_origins};
  if (faces_sensor_) hints.viewpoint = hints.sensor_origin;
  if (!oriented_sample_) return orientNormals(surface, hints);
  Points queries = surface.positions;
  for (Eigen::Vector3f& query : queries) query = cloud_.transform.toLocal(transform.toWorld(query));
  hints.normals =
      gather(oriented_sample_->normals, PointTree(oriented_sample_->positions).find(queries, 1).indices);
  orientConsistently(surface, hints);
}

}  // namespace pcl::learned
