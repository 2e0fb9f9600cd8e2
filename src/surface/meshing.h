#pragma once

#include "geometry/triangle_mesh.h"
#include "surface/reconstruction.h"

namespace pcl::learned {

/// Meshes the surface around the selected points of the proxy, with edges about one spacing long that follow
/// the feature curves. Gaps up to about six spacings wide count as sampling voids and are closed.
TriangleMesh buildSurfaceMesh(const Reconstruction& model, const std::vector<bool>& is_selected);

}  // namespace pcl::learned
