#pragma once

#include <Eigen/Geometry>

#include <filesystem>
#include <string_view>
#include <utility>

#include "geometry/segments.h"
#include "geometry/triangle_mesh.h"

namespace pcl::learned {

inline const Eigen::Vector3f& getCorner(const TriangleMesh& mesh, std::size_t triangle, int corner) {
  return mesh.vertices[mesh.triangles[triangle][corner]];
}

/// Returns the triangle's normal, scaled by its area.
Eigen::Vector3f computeAreaVector(const TriangleMesh& mesh, std::size_t triangle);
float computeArea(const TriangleMesh& mesh);
/// Returns twice the volume divided by the area: a wall's thickness, or a rod's radius.
float estimateThickness(const TriangleMesh& mesh);
Eigen::AlignedBox3f computeBoundingBox(const Points& points);
inline Eigen::AlignedBox3f computeBoundingBox(const TriangleMesh& mesh) {
  return computeBoundingBox(mesh.vertices);
}
/// Returns the edges whose triangles' normals differ by at least `min_degrees`.
std::vector<Segment> findCreases(const TriangleMesh& mesh, float min_degrees);

// These modify `mesh` in place, and return it.
TriangleMesh& transformMesh(TriangleMesh& mesh, const Eigen::Affine3f& transform);
inline TriangleMesh transformMesh(TriangleMesh&& mesh, const Eigen::Affine3f& transform) {
  return std::move(transformMesh(mesh, transform));
}
TriangleMesh& appendMesh(TriangleMesh& mesh, const TriangleMesh& other);
/// Reverses the orientation of every triangle.
TriangleMesh& flipTriangles(TriangleMesh& mesh);
/// Merges coincident vertices, and removes degenerate triangles.
TriangleMesh& weldVertices(TriangleMesh& mesh);
/// Centers the mesh and scales it to unit area.
TriangleMesh& normalizeMesh(TriangleMesh& mesh);

/// Reads any format that Assimp supports, such as PLY, OBJ, STL and OFF. Errors name `path`.
TriangleMesh readMesh(const std::filesystem::path& path);

/// As `readMesh`, from a file's contents. The extension of `path` selects the format.
TriangleMesh parseMesh(std::string_view bytes, const std::filesystem::path& path);

bool isMeshFile(const std::filesystem::path& path);

}  // namespace pcl::learned
