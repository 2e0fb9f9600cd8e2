#pragma once

#include <pcl/PCLPointCloud2.h>
#include <pcl/learned/sharp_surface.h>

#include <Eigen/Geometry>

// Conversions for the messages of both versions of ROS.
namespace pcl_learned_ros {

/// Copies everything except the header and the data, from a message to a PCLPointCloud2 or back.
template <class From, class To>
void copyLayout(const From& from, To& to) {
  to.height = from.height;
  to.width = from.width;
  to.point_step = from.point_step;
  to.row_step = from.row_step;
  to.is_bigendian = from.is_bigendian;
  to.is_dense = from.is_dense;
  to.fields.resize(from.fields.size());
  for (std::size_t i = 0; i < from.fields.size(); ++i) {
    to.fields[i].name = from.fields[i].name;
    to.fields[i].offset = from.fields[i].offset;
    to.fields[i].datatype = from.fields[i].datatype;
    to.fields[i].count = from.fields[i].count;
  }
}

template <class TransformStamped>
Eigen::Isometry3d convertTransform(const TransformStamped& message) {
  const auto& translation = message.transform.translation;
  const auto& rotation = message.transform.rotation;
  return Eigen::Translation3d(translation.x, translation.y, translation.z) *
         Eigen::Quaterniond(rotation.w, rotation.x, rotation.y, rotation.z).normalized();
}

/// Returns the same two marker IDs for every frame, so that they replace the previous frame's.
template <class MarkerArray, class Header>
MarkerArray makeMarkers(const pcl::learned::Skeleton& skeleton, const Header& header) {
  MarkerArray array;
  array.markers.resize(2);
  using Marker = std::decay_t<decltype(array.markers[0])>;
  Marker& curves = array.markers[0];
  Marker& corners = array.markers[1];
  const auto add_vertex = [&](Marker& marker, pcl::index_t vertex) {
    auto& point = marker.points.emplace_back();
    point.x = skeleton.vertices[vertex].x();
    point.y = skeleton.vertices[vertex].y();
    point.z = skeleton.vertices[vertex].z();
  };
  double length = 0;
  for (const pcl::Indices& curve : skeleton.curves) {
    for (std::size_t i = 1; i < curve.size(); ++i) {
      add_vertex(curves, curve[i - 1]);
      add_vertex(curves, curve[i]);
      length += (skeleton.vertices[curve[i]] - skeleton.vertices[curve[i - 1]]).norm();
    }
  }
  for (const pcl::index_t corner : skeleton.corners) add_vertex(corners, corner);

  curves.ns = "curves";
  curves.type = Marker::LINE_LIST;
  curves.scale.x = length / static_cast<double>(curves.points.size() + 1);  // half a segment
  curves.color.g = 0.5F;
  corners.ns = "corners";
  corners.type = Marker::SPHERE_LIST;
  corners.scale.x = corners.scale.y = corners.scale.z = 4 * curves.scale.x;
  for (Marker& marker : array.markers) {
    marker.header = header;
    marker.action = Marker::ADD;
    if (marker.points.empty()) marker.action = Marker::DELETE;
    marker.pose.orientation.w = 1;
    marker.color.r = marker.color.a = 1;
  }
  return array;
}

}  // namespace pcl_learned_ros
