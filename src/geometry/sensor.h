#pragma once

#include "geometry/oriented_points.h"

// Classifies how a cloud was captured from its geometry. The signs of the normals are ignored.
namespace pcl::learned {

/// Whether a sensor at `origin` could have made the cloud in one scan.
///
/// A solid around the origin resembles a room scanned from inside. Unless `expects_sensor` is set, this
/// therefore also requires a density that falls as a scanner's does, or an open surface that faces the
/// origin.
bool isSingleScan(const OrientedPoints& cloud, const Eigen::Vector3f& origin, bool expects_sensor);

/// As `isSingleScan`, but faster and stricter: an open surface that faces the origin is not sufficient.
bool isRangeScan(const OrientedPoints& cloud, const Eigen::Vector3f& origin, bool expects_sensor);

/// Whether the cloud is mostly a single horizontal layer, like a tile of an airborne survey.
bool isSurvey(const OrientedPoints& cloud);

}  // namespace pcl::learned
