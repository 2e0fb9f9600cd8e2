#include "synthetic/mesh.h"

#include <assimp/postprocess.h>
#include <assimp/scene.h>

#include <assimp/Importer.hpp>

#include <map>
#include <numbers>
#include <span>

namespace pcl::learned {
namespace {

constexpr unsigned kImportSteps =
    aiProcess_ValidateDataStructure | aiProcess_Triangulate | aiProcess_PreTransformVertices;

TriangleMesh convertImportedScene(const Assimp::Importer& importer, const std::filesystem::path& path) {
  const aiScene* scene = importer.GetScene();
  if (scene == nullptr)
    throw std::runtime_error("cannot read '" + path.string() + "': " + importer.GetErrorString());
  TriangleMesh mesh;
  for (const aiMesh* source : std::span(scene->mMeshes, scene->mNumMeshes)) {
    TriangleMesh part;
    for (const aiVector3D& vertex : std::span(source->mVertices, source->mNumVertices))
      part.vertices.emplace_back(vertex.x, vertex.y, vertex.z);
    for (const aiFace& face : std::span(source->mFaces, source->mNumFaces))
      if (face.mNumIndices == 3)
        part.triangles.push_back({face.mIndices[0], face.mIndices[1], face.mIndices[2]});
    appendMesh(mesh, part);
  }
  if (weldVertices(mesh).triangles.empty()) throw std::runtime_error("'" + path.string() + "' has no faces");
  return mesh;
}

}  // namespace

Eigen::Vector3f computeAreaVector(const TriangleMesh& mesh, std::size_t triangle) {
  const Eigen::Vector3f& origin = getCorner(mesh, triangle, 0);
  return (getCorner(mesh, triangle, 1) - origin).cross(getCorner(mesh, triangle, 2) - origin) / 2;
}

float computeArea(const TriangleMesh& mesh) {
  double sum = 0;
  for (std::size_t i = 0; i < mesh.triangles.size(); ++i)
    sum += computeAreaVector(mesh, i).cast<double>().norm();
  return static_cast<float>(sum);
}

float estimateThickness(const TriangleMesh& mesh) {
  double volume = 0;
  for (std::size_t i = 0; i < mesh.triangles.size(); ++i)
    volume += computeAreaVector(mesh, i).dot(getCorner(mesh, i, 0)) / 3;
  return 2 * static_cast<float>(std::abs(volume)) / computeArea(mesh);
}

Eigen::AlignedBox3f computeBoundingBox(const Points& points) {
  Eigen::AlignedBox3f box;
  for (const Eigen::Vector3f& point : points) box.extend(point);
  return box;
}

std::vector<Segment> findCreases(const TriangleMesh& mesh, float min_degrees) {
  constexpr double kCosineTolerance = 1e-4;  // includes edges of exactly `min_degrees`
  const double max_cosine = std::cos(min_degrees * std::numbers::pi / 180) + kCosineTolerance;
  const auto get_normal = [&](std::size_t i) { return computeAreaVector(mesh, i).normalized(); };
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::size_t> first_triangles;
  std::vector<Segment> creases;
  for (std::size_t i = 0; i < mesh.triangles.size(); ++i) {
    for (int side = 0; side < 3; ++side) {
      const std::uint32_t from = mesh.triangles[i][side];
      const std::uint32_t to = mesh.triangles[i][(side + 1) % 3];
      const auto [first, is_new] = first_triangles.try_emplace(std::minmax(from, to), i);
      if (!is_new && get_normal(i).dot(get_normal(first->second)) <= max_cosine)
        creases.push_back({mesh.vertices[from], mesh.vertices[to]});
    }
  }
  return creases;
}

TriangleMesh& transformMesh(TriangleMesh& mesh, const Eigen::Affine3f& transform) {
  for (Eigen::Vector3f& vertex : mesh.vertices) vertex = transform * vertex;
  return mesh;
}

TriangleMesh& appendMesh(TriangleMesh& mesh, const TriangleMesh& other) {
  const auto offset = static_cast<std::uint32_t>(mesh.vertices.size());
  mesh.vertices.insert(mesh.vertices.end(), other.vertices.begin(), other.vertices.end());
  for (const auto& [a, b, c] : other.triangles)
    mesh.triangles.push_back({a + offset, b + offset, c + offset});
  return mesh;
}

TriangleMesh& flipTriangles(TriangleMesh& mesh) {
  for (Triangle& triangle : mesh.triangles) std::swap(triangle[1], triangle[2]);
  return mesh;
}

TriangleMesh& weldVertices(TriangleMesh& mesh) {
  TriangleMesh welded;
  std::map<std::array<float, 3>, std::uint32_t> vertex_indices;
  for (std::size_t i = 0; i < mesh.triangles.size(); ++i) {
    const Eigen::Vector3f normal = computeAreaVector(mesh, i);
    if (!normal.allFinite() || normal.isZero(0)) continue;
    Triangle& triangle = welded.triangles.emplace_back();
    for (int corner = 0; corner < 3; ++corner) {
      const Eigen::Vector3f& vertex = getCorner(mesh, i, corner);
      const auto [entry, is_new] =
          vertex_indices.try_emplace({vertex.x(), vertex.y(), vertex.z()}, vertex_indices.size());
      if (is_new) welded.vertices.push_back(vertex);
      triangle[corner] = entry->second;
    }
  }
  return mesh = std::move(welded);
}

TriangleMesh& normalizeMesh(TriangleMesh& mesh) {
  return transformMesh(mesh, Eigen::Scaling(1 / std::sqrt(computeArea(mesh))) *
                                 Eigen::Translation3f(-computeBoundingBox(mesh).center()));
}

TriangleMesh readMesh(const std::filesystem::path& path) {
  Assimp::Importer importer;
  importer.ReadFile(path.string(), kImportSteps);
  return convertImportedScene(importer, path);
}

TriangleMesh parseMesh(std::string_view bytes, const std::filesystem::path& path) {
  Assimp::Importer importer;
  importer.ReadFileFromMemory(bytes.data(), bytes.size(), kImportSteps,
                              path.extension().string().substr(1).c_str());
  return convertImportedScene(importer, path);
}

bool isMeshFile(const std::filesystem::path& path) {
  return path.has_extension() && Assimp::Importer().IsExtensionSupported(path.extension().string());
}

}  // namespace pcl::learned
