#include "io/ply_metadata.h"

#include <format>

#include "cloud/columns.h"
#include "io/cloud_file.h"
#include "io/cursor.h"
#include "io/ply.h"

namespace pcl::learned {
namespace {

bool describesGridShape(const PlyElement& element) {
  return element.name == "camera" || element.name == "range_grid";
}

/// Gives the normals among the added fields PLY's names nx, ny and nz.
void renameAddedNormals(Fields& fields, std::size_t first_added_index) {
  for (std::size_t i = first_added_index; i < fields.size(); ++i) {
    std::string& name = fields[i].name;
    const std::string short_name = {'n', name.back()};
    if (name.starts_with("normal_") && findField(fields, short_name) == nullptr) name = short_name;
  }
}

}  // namespace

void PlyMetadata::checkCanDropPoints() const {
  for (const PlyElement& element : elements)
    if (!element.data.empty() && !describesGridShape(element))
      throw std::runtime_error(
          std::format("removing points would invalidate the element {}, which may refer to them",
                      quoteExcerpt(element.name)));
}

std::vector<std::string> PlyMetadata::prepareResult(CloudFile& file, InputCloudSize input_size,
                                                    FileFormat /*output_format*/) const {
  renameAddedNormals(file.cloud.fields, input_size.field_count);
  if (file.size() != input_size.point_count)
    std::erase_if(file.comments, [](const std::string& line) { return line.starts_with("obj_info num_"); });
  return {};
}

std::vector<std::string> PlyMetadata::listLosses(const CloudFile& file, FileFormat output_format) const {
  std::vector<std::string> notes;
  if (output_format == FileFormat::kPly) return notes;
  for (const PlyElement* element : selectValidElements(file.size()))
    if (!element->data.empty() && element->name != "camera")
      notes.push_back(formatLossNote("the element " + quoteExcerpt(element->name), ".ply"));
  for (const PCLPointField& field : file.cloud.fields)
    if (file.opaque_fields.contains(field.offset))
      notes.push_back(formatLossNote("the variable-length list " + quoteExcerpt(field.name), ".ply"));
  return notes;
}

std::vector<const PlyElement*> PlyMetadata::selectValidElements(std::size_t point_count) const {
  std::vector<const PlyElement*> valid;
  for (const PlyElement& element : elements)
    if (point_count == vertex_count || !describesGridShape(element)) valid.push_back(&element);
  return valid;
}

bool hasPlyFaces(const CloudFile& file) {
  const auto* metadata = file.findMetadata<PlyMetadata>();
  return metadata != nullptr && std::ranges::any_of(metadata->elements, [](const PlyElement& element) {
           return (element.name == "face" || element.name == "tristrips") && !element.data.empty();
         });
}

}  // namespace pcl::learned
