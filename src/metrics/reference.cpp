#include "metrics/reference.h"

#include <boost/algorithm/string/predicate.hpp>

#include <format>
#include <fstream>
#include <sstream>

#include "cloud/columns.h"
#include "io/cursor.h"
#include "io/ply.h"

namespace pcl::learned {
namespace {

bool isPly(const std::filesystem::path& path) { return boost::iequals(path.extension().string(), ".ply"); }

}  // namespace

bool containsMesh(const std::filesystem::path& path) {
  if (!isPly(path)) return isMeshFile(path);
  const CloudFile file = readCloud(path);
  return hasPlyFaces(file);
}

TriangleMesh readLocalMesh(const LocalTransform& transform, const std::filesystem::path& path) {
  if (isPly(path)) {  // Assimp reads floats, so transform the vertices while they may still be doubles
    CloudFile file = readCloud(path);
    const WritableRecords records = writableRecordsOf(file.cloud);
    const VectorColumn positions = VectorColumn::findPositions(records.fields);
    for (std::size_t i = 0; i < records.size(); ++i)
      positions.write(records[i], transform.toLocal(positions.read(records[i])).cast<double>());
    std::ostringstream bytes;
    writeCloud(file, FileFormat::kPly, bytes);
    return parseMesh(bytes.str(), path);
  }
  constexpr float kMaxOffset = 1000;  // from the origin, in bounding box diagonals
  TriangleMesh mesh = readMesh(path);
  if (computeBoundingBox(mesh).center().norm() > kMaxOffset * computeBoundingBox(mesh).diagonal().norm())
    throw std::runtime_error(
        std::format("'{}' is more than {} times its size from the origin, too far for single precision: "
                    "save it as PLY with doubles",
                    path.string(), kMaxOffset));
  for (Eigen::Vector3f& vertex : mesh.vertices) vertex = transform.toLocal(vertex.cast<double>());
  return mesh;
}

std::vector<Segment> readLocalCurves(const LocalTransform& transform, const std::filesystem::path& path) try {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error(std::strerror(errno));
  const std::string text(std::istreambuf_iterator<char>(file), {});
  Points vertices;
  std::vector<Segment> segments;
  for (Cursor cursor(text); cursor.readLine();) {
    const auto get_vertex = [&](std::size_t index) {
      if (cursor.parseCount(index) - 1 >= vertices.size())
        cursor.fail("there is no vertex " + quoteExcerpt(cursor.getToken(index)));
      return vertices[cursor.parseCount(index) - 1];
    };
    if (cursor.getKeyword() == "v") {
      vertices.push_back(
          transform.toLocal({cursor.parseDouble(1), cursor.parseDouble(2), cursor.parseDouble(3)}));
      if (!LocalTransform::isRepresentable(vertices.back())) cursor.fail("the vertex is not finite");
    }
    for (std::size_t index = 2; cursor.getKeyword() == "l" && index < cursor.getTokens().size(); ++index)
      segments.push_back({get_vertex(index - 1), get_vertex(index)});
  }
  return segments;
} catch (const std::runtime_error& error) {
  throw std::runtime_error("cannot read '" + path.string() + "': " + error.what());
}

}  // namespace pcl::learned
