#pragma once

#include <optional>

#include "geometry/oriented_points.h"

namespace pcl::learned {

/// Evidence for the sign of the normals, strongest first.
struct OrientationHints {
  Points normals;  // the input normals: empty, or zero where a point has none
  std::optional<Eigen::Vector3f> viewpoint;
  Eigen::Vector3f sensor_origin;  // used only if the cloud is a single scan from this position
  bool expects_sensor;
  bool is_part_of_survey = false;  // determined from a larger set of points
};

/// Flips normals to follow `hints`. Without hints, each connected component faces outward, and an airborne
/// survey upward. The points are in spatial order.
void orientNormals(OrientedPoints& cloud, const OrientationHints& hints);

/// As `orientNormals`, but neighbors always agree: `hints` only select the sign of each connected component.
void orientConsistently(OrientedPoints& cloud, const OrientationHints& hints);

/// Flips only the normals whose sign `hints` determine.
void applyOrientationHints(OrientedPoints& cloud, const OrientationHints& hints);

}  // namespace pcl::learned
