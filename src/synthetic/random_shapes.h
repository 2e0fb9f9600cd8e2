#pragma once

#include "synthetic/mesh.h"
#include "synthetic/random.h"

namespace pcl::learned {

/// One closed part: a prism, a turned part, a polyhedron or a blob, about two units across.
TriangleMesh generateSolid(Random& random);

/// Rods, slats and solids that intersect and leave narrow gaps.
TriangleMesh generateAssembly(Random& random);

/// Furniture in a room around the origin, with z up.
TriangleMesh generateRoom(Random& random);

/// An open sheet, flat or hilly, with steps.
TriangleMesh generateSheet(Random& random);

}  // namespace pcl::learned
