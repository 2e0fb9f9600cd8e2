#include "io/mesh_files.h"

#include <bit>
#include <format>

#include "cloud/blob.h"
#include "io/metric_frame.h"
#include "io/ply_metadata.h"
#include "io/standard_fields.h"

namespace pcl::learned {

void writeSkeleton(const Skeleton& skeleton, const MetricFrame* frame, std::ostream& out) {
  std::print(out, "# {} curves, {} corners\n", skeleton.curves.size(), skeleton.corners.size());
  for (Eigen::Vector3d vertex : skeleton.vertices) {
    if (frame != nullptr) vertex = frame->toFile(vertex);
    std::print(out, "v {:.15g} {:.15g} {:.15g}\n", vertex.x(), vertex.y(), vertex.z());
  }
  for (const Indices& curve : skeleton.curves) {
    out << 'l';
    for (const index_t vertex : curve) out << ' ' << vertex + 1;
    out << '\n';
  }
}

CloudFile makeMeshFile(const PolygonMesh& mesh, const CloudFile& input) {
  CloudFile file;
  file.format = FileFormat::kPly;
  file.cloud = mesh.cloud;
  if (file.cloud.fields.empty())
    for (const char* name : {"x", "y", "z"}) appendField(file.cloud, name, PCLPointField::FLOAT32);
  const auto metadata = std::make_shared<PlyMetadata>();
  PlyElement& faces = metadata->elements.emplace_back();
  faces.name = "face";
  faces.header =
      std::format("element face {}\nproperty list uchar int vertex_indices\n", mesh.polygons.size());
  for (const Vertices& polygon : mesh.polygons) {
    faces.data.push_back(polygon.vertices.size());
    for (const std::int32_t vertex : polygon.vertices)
      faces.data.append_range(std::bit_cast<std::array<std::uint8_t, sizeof vertex>>(vertex));
  }
  file.metadata = metadata;
  file.coordinate_steps = input.coordinate_steps;
  file.coordinate_system = input.coordinate_system;
  file.metric_frame = input.metric_frame;
  restoreFileCoordinates(file);
  standardizeCoordinates(file);
  return file;
}

}  // namespace pcl::learned
