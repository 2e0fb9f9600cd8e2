#pragma once

#include "geometry/local_transform.h"
#include "io/cloud_file.h"
#include "synthetic/mesh.h"

// Reads reference meshes and curves into the local coordinates of the cloud under evaluation.
namespace pcl::learned {

/// Whether a file has faces. Only a PLY file has to be read to tell.
bool containsMesh(const std::filesystem::path& path);

/// Throws if the mesh is too far from the origin for its format's single precision.
TriangleMesh readLocalMesh(const LocalTransform& transform, const std::filesystem::path& path);

/// The `l` lines of an OBJ file, as pcl_mls2_surface writes its skeleton.
std::vector<Segment> readLocalCurves(const LocalTransform& transform, const std::filesystem::path& path);

}  // namespace pcl::learned
