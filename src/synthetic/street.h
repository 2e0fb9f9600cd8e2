#pragma once

#include "synthetic/mesh.h"
#include "synthetic/random.h"

namespace pcl::learned {

/// Ground about 1.8 m below the origin, with buildings, vehicles, poles, wires, railings and trees. z is up.
TriangleMesh generateStreet(Random& random);

/// A cylinder between `from` and `to`.
TriangleMesh makeRod(const Eigen::Vector3f& from, const Eigen::Vector3f& to, float radius);

/// Separate leaves that fill an ellipsoid around the origin, and stop about half of the beams that enter it.
TriangleMesh generateFoliage(const Eigen::Vector3f& radii, float leaf_size, Random& random);

}  // namespace pcl::learned
