#pragma once

#include "geometry/oriented_points.h"

namespace pcl::learned {

/// Makes the spacing uniform by repulsion along the surface. Open boundaries do not grow, and the points
/// flagged in `is_fixed` do not move.
void resampleUniformly(OrientedPoints& surface, const std::vector<std::uint8_t>& is_fixed,
                       const NeighborSearch& search);

}  // namespace pcl::learned
