#pragma once

#include <pcl/PolygonMesh.h>
#include <pcl/learned/records.h>
#include <pcl/learned/sharp_surface.h>

#include <span>

#include "preview/picture.h"

namespace pcl::learned {

struct SurfaceAttributes {
  std::span<const float> sharpness;       // for each output record
  std::span<const std::uint32_t> labels;  // for each output record
  const Skeleton& skeleton;
};

/// Draws four panels: the input, the sharpness, the patches with the feature curves, and the mesh (or the
/// points, if `mesh` is empty).
Picture drawSurfaceViews(const Records& before, const Records& after, const SurfaceAttributes& attributes,
                         const PolygonMesh& mesh, const Eigen::Vector3d& sensor_origin);

}  // namespace pcl::learned
