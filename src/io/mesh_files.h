#pragma once

#include <pcl/PolygonMesh.h>
#include <pcl/learned/sharp_surface.h>

#include <ostream>

#include "io/cloud_file.h"

namespace pcl::learned {

/// Writes a Wavefront OBJ file with one `l` line for each curve. `frame`, if set, converts to the input's
/// coordinates.
void writeSkeleton(const Skeleton& skeleton, const MetricFrame* frame, std::ostream& out);

/// Returns a PLY file in the coordinates of the file `input` that the mesh was computed from.
CloudFile makeMeshFile(const PolygonMesh& mesh, const CloudFile& input);

}  // namespace pcl::learned
