#pragma once

#include "geometry/spatial_order.h"
#include "geometry/triangle_mesh.h"

namespace pcl::learned {

Eigen::Vector3f computeLoopCentroid(const TriangleMesh& mesh, const IndexList& loop);

/// Fills `loop` with triangles around a new vertex at its centroid.
void addTriangleFan(TriangleMesh& mesh, const IndexList& loop);

/// Removes the marked triangles, and the vertices that become unreferenced.
void removeTriangles(TriangleMesh& mesh, const std::vector<bool>& is_marked);

}  // namespace pcl::learned
