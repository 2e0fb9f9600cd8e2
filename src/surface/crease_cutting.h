#pragma once

#include "geometry/triangle_mesh.h"
#include "surface/curve_graph.h"

namespace pcl::learned {

/// Splits every mesh edge that crosses a feature curve, on that curve, and moves a vertex to every corner.
/// `normals` are the surface normals at the vertices, and `cell_size` is about the length of an edge.
void cutAlongCreases(TriangleMesh& mesh, const Points& normals, const CurveGraph& curve_graph,
                     const SegmentIndex& curve_index, float cell_size);

}  // namespace pcl::learned
