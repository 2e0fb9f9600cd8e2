#include "surface/mesh_editing.h"

namespace pcl::learned {

Eigen::Vector3f computeLoopCentroid(const TriangleMesh& mesh, const IndexList& loop) {
  Eigen::Vector3f centroid = Eigen::Vector3f::Zero();
  for (const std::uint32_t vertex : loop) centroid += mesh.vertices[vertex] / loop.size();
  return centroid;
}

void addTriangleFan(TriangleMesh& mesh, const IndexList& loop) {
  const auto center = static_cast<std::uint32_t>(mesh.vertices.size());
  mesh.vertices.push_back(computeLoopCentroid(mesh, loop));
  for (std::size_t i = 0; i < loop.size(); ++i)
    mesh.triangles.push_back({center, loop[i], loop[(i + 1) % loop.size()]});
}

void removeTriangles(TriangleMesh& mesh, const std::vector<bool>& is_marked) {
  constexpr std::uint32_t kUnreferenced = std::numeric_limits<std::uint32_t>::max();
  TriangleMesh result;
  IndexList new_indices(mesh.vertices.size(), kUnreferenced);
  for (std::size_t i = 0; i < mesh.triangles.size(); ++i) {
    if (is_marked[i]) continue;
    for (std::uint32_t& vertex : result.triangles.emplace_back(mesh.triangles[i])) {
      if (new_indices[vertex] == kUnreferenced) {
        new_indices[vertex] = result.vertices.size();
        result.vertices.push_back(mesh.vertices[vertex]);
      }
      vertex = new_indices[vertex];
    }
  }
  mesh = std::move(result);
}

}  // namespace pcl::learned
