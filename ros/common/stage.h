#pragma once

#include <pcl/PCLPointCloud2.h>
#include <pcl/learned/sharp_surface.h>
#include <pcl/pcl_base.h>

#include <Eigen/Geometry>

#include <functional>

#include "parameters.h"

// Runs the filter or the surface, for either version of ROS.
namespace pcl_learned_ros {

/// Returns the transform from the source frame to the target frame, or throws.
using LookUpTransform =
    std::function<Eigen::Isometry3d(const std::string& target_frame, const std::string& source_frame)>;

struct StageResult {
  pcl::PCLPointCloud2 cloud;
  pcl::learned::Skeleton skeleton;
};

/// The result's header names its frame. Throws on failure.
StageResult processCloud(NodeKind kind, const Parameters& parameters,
                         const pcl::PCLPointCloud2::ConstPtr& cloud, const pcl::IndicesPtr& indices,
                         const LookUpTransform& look_up_transform);

/// Loads `model` and `sharpness_model` on `device`. Throws on failure.
void checkModels(NodeKind kind, const Parameters& parameters);

}  // namespace pcl_learned_ros
