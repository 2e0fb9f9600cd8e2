#include "metrics/parts.h"

#include <fstream>

#include "io/points_file.h"
#include "synthetic/random_shapes.h"

namespace pcl::learned {
namespace {

namespace fs = std::filesystem;

/// Reads the creases from `NAME.edges` beside `NAME.mesh.ply`, or detects them by angle if that file is
/// missing.
std::vector<Segment> readCreases(const fs::path& file, const TriangleMesh& mesh) {
  std::ifstream edges(file.parent_path() / (file.stem().stem().string() + ".edges"));
  if (!edges) return findCreases(mesh, kCreaseAngleDegrees);
  const Points vertices = toPoints(readCloud(file).cloud);
  std::vector<Segment> creases;
  for (std::size_t a = 0, b = 0; edges >> a >> b;) creases.push_back({vertices.at(a), vertices.at(b)});
  return creases;
}

}  // namespace

std::vector<fs::path> listFilesWithSuffix(const fs::path& directory, const std::string& suffix) {
  std::vector<fs::path> files;
  for (const auto& entry : fs::directory_iterator(directory))
    if (entry.path().string().ends_with(suffix)) files.push_back(entry.path());
  std::ranges::sort(files);
  return files;
}

std::vector<Part> loadParts(const fs::path& directory) {
  constexpr std::size_t kGeneratedPartCount = 16;
  constexpr std::size_t kMinCreaseCount = 20;  // mesh edges
  // Generated parts have no dihedral angle in this range, in degrees.
  constexpr float kMinAmbiguousAngle = kCreaseAngleDegrees / 2;
  constexpr float kMaxAmbiguousAngle = kCreaseAngleDegrees + 5;
  std::vector<Part> parts;
  for (const fs::path& file :
       directory.empty() ? std::vector<fs::path>() : listFilesWithSuffix(directory, ".ply")) {
    const TriangleMesh mesh = readMesh(file);
    parts.push_back({file.filename(), mesh, readCreases(file, mesh)});
  }
  for (std::uint64_t index = 0; directory.empty() && parts.size() < kGeneratedPartCount; ++index) {
    Random random{2027, index};
    const TriangleMesh mesh = generateSolid(random);
    const std::vector<Segment> creases = findCreases(mesh, kMaxAmbiguousAngle);
    const bool is_unsuitable =
        creases.size() < kMinCreaseCount || creases.size() != findCreases(mesh, kMinAmbiguousAngle).size();
    if (!is_unsuitable) parts.push_back({std::to_string(index), mesh, creases});
  }
  return parts;
}

}  // namespace pcl::learned
