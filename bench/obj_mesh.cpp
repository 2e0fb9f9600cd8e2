#include "obj_mesh.h"

#include <fstream>

namespace pcl::learned {

void writeObjMesh(const std::filesystem::path& path, const TriangleMesh& mesh) {
  std::ofstream file(path);
  for (const Eigen::Vector3f& vertex : mesh.vertices) file << "v " << vertex.transpose() << '\n';
  for (const auto& [a, b, c] : mesh.triangles) file << "f " << a + 1 << ' ' << b + 1 << ' ' << c + 1 << '\n';
  if (!file.flush()) throw std::runtime_error("cannot write '" + path.string() + "'");
}

}  // namespace pcl::learned
