#pragma once

#include "synthetic/mesh.h"

// Closed solids about the origin, with outward faces and z as their axis.
namespace pcl::learned {

using Polygon = std::vector<Eigen::Vector2f>;

/// Counterclockwise, with its vertices on the unit circle.
Polygon makeRegularPolygon(int side_count);

/// Sweeps `profile` around `outline`. It lists (scale, z), with z ascending on the outer side.
TriangleMesh sweepProfile(const Polygon& profile, const Polygon& outline);

/// `hole_scale` is the relative size of a hole with the same outline.
TriangleMesh makePrism(const Polygon& outline, float height, float hole_scale = 0);
TriangleMesh makeBox(const Eigen::Vector3f& size);
TriangleMesh makeSphere(int rings = 48, int side_count = 96);
TriangleMesh makeTorus(float tube_radius, int rings = 48, int side_count = 128);

/// A stepped flange with a bore and a hexagonal head: the demo's part.
TriangleMesh makeFlange();

}  // namespace pcl::learned
