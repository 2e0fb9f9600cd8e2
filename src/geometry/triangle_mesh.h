#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "geometry/neighbors.h"

namespace pcl::learned {

/// Vertex indices, counterclockwise as seen from outside.
using Triangle = std::array<std::uint32_t, 3>;

struct TriangleMesh {
  Points vertices;
  std::vector<Triangle> triangles;
};

}  // namespace pcl::learned
