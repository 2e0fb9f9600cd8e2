#include <Eigen/Geometry>

#include <format>

#include "cloud/field_types.h"
#include "io/conversion.h"
#include "io/cursor.h"
#include "io/output_fields.h"
#include "io/ply.h"
#include "io/ply_metadata.h"
#include "io/ply_types.h"

namespace pcl::learned {
namespace {

template <class T>
std::string encodeValue(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

std::string_view getPlyTypeName(const OutputField& field, std::uint8_t type) {
  const auto found = std::ranges::find(kPlyTypes, type, &PlyType::type);
  if (found != kPlyTypes.end()) return found->name;
  throw std::runtime_error(
      std::format("PLY has no type for the field {}; write .pcd instead", quoteExcerpt(field.name)));
}

/// Returns the element from which PCL reads the pose, width and height.
PlyElement makeCameraElement(const CloudFile& file) {
  const auto& [w, x, y, z] = file.orientation;
  Eigen::Matrix<double, 4, 3, Eigen::RowMajor> pose;
  pose << Eigen::RowVector3d(file.origin.data()), Eigen::Quaterniond(w, x, y, z).toRotationMatrix();
  PlyElement camera{"camera", "element camera 1\n", {}};
  for (std::size_t i = 0; i < kCameraProperties.size(); ++i) {
    camera.header += std::format("property float {}\n", kCameraProperties[i]);
    camera.data.append_range(encodeValue(static_cast<float>(pose.data()[i])));
  }
  camera.header += "property int viewportx\nproperty int viewporty\n";
  for (const uindex_t size : {file.cloud.width, file.cloud.height})
    camera.data.append_range(encodeValue(static_cast<std::int32_t>(size)));
  return camera;
}

/// Writes the header line of `field`, and appends its bytes to `segments`.
void writeProperty(const CloudFile& file, const PlyMetadata& metadata, const OutputField& field,
                   std::ostream& out, std::vector<RecordSegment>& segments) {
  const auto offset = static_cast<std::uint32_t>(field.getOffset());
  const bool is_input_list = metadata.vertex_lists.contains(offset);
  const bool is_list = is_input_list || field.count > 1;
  const PlyVertexList types =
      is_input_list ? metadata.vertex_lists.at(offset) : PlyVertexList{PCLPointField::UINT32, field.type};
  out << "property ";
  if (is_list) out << "list " << getPlyTypeName(field, types.length_type) << ' ';
  out << getPlyTypeName(field, types.value_type) << ' ' << field.name << '\n';
  if (is_input_list && file.opaque_fields.contains(offset))
    return segments.push_back(
        {.offset = offset, .size = metadata.max_list_bytes, .indirect_buffer = &metadata.list_data});
  if (is_list)
    segments.push_back({.constant = visitType(types.length_type, [&]<class T>(T) {
                          return encodeValue(static_cast<T>(field.count));
                        })});
  segments.append_range(field.segments);
}

class PlyWriter final : public CloudWriter {
 public:
  void write(const CloudFile& file, std::ostream& out, std::vector<std::string>& /*notes*/) const override {
    writePly(file, out);
  }
};

}  // namespace

void writePly(const CloudFile& file, std::ostream& out) {
  static const PlyMetadata kEmptyMetadata;
  const auto* input_metadata = file.findMetadata<PlyMetadata>();
  const PlyMetadata& metadata = input_metadata != nullptr ? *input_metadata : kEmptyMetadata;
  out << "ply\nformat binary_little_endian 1.0\n" << formatComments(file, FileFormat::kPly, "comment ");
  out << std::format("element vertex {}\n", file.size());
  std::vector<RecordSegment> segments;
  for (const OutputField& field : makeOutputFields(file, FileFormat::kPly))
    writeProperty(file, metadata, field, out, segments);

  std::vector<const PlyElement*> elements = metadata.selectValidElements(file.size());
  const PlyElement camera = makeCameraElement(file);
  const bool needs_camera = file.hasPose() || (file.cloud.height > 1 && file.format != FileFormat::kPly);
  if (needs_camera && !std::ranges::contains(elements, camera.name, &PlyElement::name))
    elements.push_back(&camera);
  for (const PlyElement* element : elements) out << element->header;
  out << "end_header\n";
  writeBinaryRecords(file, segments, out);
  for (const PlyElement* element : elements)
    out.write(reinterpret_cast<const char*>(element->data.data()), std::ssize(element->data));
}

std::unique_ptr<CloudWriter> makePlyWriter() { return std::make_unique<PlyWriter>(); }

}  // namespace pcl::learned
