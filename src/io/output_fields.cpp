#include "io/output_fields.h"

#include <format>
#include <set>

#include "cloud/blob.h"

namespace pcl::learned {
namespace {

using OutputFields = std::vector<OutputField>;

OutputFields::iterator findByName(OutputFields& fields, std::string_view name) {
  return std::ranges::find(fields, name, &OutputField::name);
}

bool containsName(const OutputFields& fields, std::string_view name) {
  return std::ranges::contains(fields, name, &OutputField::name);
}

/// PCL packs blue, green, red and alpha into one 32-bit field.
void packColor(OutputFields& fields) {
  const auto is_byte = [&](std::string_view name) {
    const auto field = findByName(fields, name);
    return field != fields.end() && field->type == PCLPointField::UINT8 && field->count == 1;
  };
  if (!std::ranges::all_of(kColorChannels, is_byte)) return;
  if (containsName(fields, "rgb") || containsName(fields, "rgba")) return;
  const bool has_alpha = is_byte("alpha");
  const std::uint8_t type = has_alpha ? PCLPointField::UINT32 : PCLPointField::FLOAT32;
  OutputField packed{has_alpha ? "rgba" : "rgb", type, 1, {}};
  for (const char* name : {"blue", "green", "red"})
    packed.segments.push_back(findByName(fields, name)->segments.front());
  packed.segments.push_back(has_alpha ? findByName(fields, "alpha")->segments.front()
                                      : RecordSegment{.constant = std::string(1, '\0')});
  *findByName(fields, "red") = packed;
  for (const char* name : {"green", "blue"}) fields.erase(findByName(fields, name));
  if (has_alpha) fields.erase(findByName(fields, "alpha"));
}

void unpackColor(OutputFields& fields, std::string_view packed_name) {
  const auto packed = findByName(fields, packed_name);
  if (packed == fields.end() || packed->segments.front().size != sizeof(std::uint32_t) || packed->count != 1)
    return;
  OutputFields channels;
  for (const auto& [name, byte_index] : {std::pair{"red", 2}, {"green", 1}, {"blue", 0}, {"alpha", 3}}) {
    if (byte_index == 3 && packed_name == "rgb") continue;
    if (containsName(fields, name)) return;
    channels.push_back({name, PCLPointField::UINT8, 1, {{packed->getOffset() + byte_index, 1}}});
  }
  fields.insert_range(fields.erase(packed), channels);
}

/// Replaces whitespace and control characters, and keeps the names unique.
void sanitizeNames(OutputFields& fields) {
  std::set<std::string> used_names;
  for (const OutputField& field : fields) used_names.insert(field.name);
  for (std::size_t i = 0; i < fields.size(); ++i) {
    std::string name = fields[i].name;
    std::ranges::replace_if(name, [](unsigned char c) { return c <= ' ' || c == 0x7F; }, '_');
    if (name == fields[i].name) continue;
    while (name == "_" || !used_names.insert(name).second) name += std::format("_{}", i + 1);
    fields[i].name = name;
  }
}

}  // namespace

OutputFields makeOutputFields(const CloudFile& file, FileFormat format) {
  const FormatCapabilities& capabilities = getFormatInfo(format).capabilities;
  const bool is_input_text = getFormatInfo(file.format).capabilities.is_text;
  const bool is_same_format = format == file.format;
  OutputFields fields;
  for (const PCLPointField& field : file.cloud.fields) {
    const bool is_opaque = file.opaque_fields.contains(field.offset);
    const bool is_kept = is_input_text ? !isPadding(field) && (!is_opaque || capabilities.is_text)
                                       : is_same_format || (!isPadding(field) && !is_opaque);
    if (is_kept)
      fields.push_back({field.name, field.datatype, field.count, {{field.offset, getFieldByteCount(field)}}});
  }
  const std::optional<VectorColumn> normals = VectorColumn::findNormals(file.cloud.fields);
  for (int axis = 0; axis < 3 && normals && !is_same_format; ++axis) {
    const std::string name = std::format("{}{}", capabilities.normal_prefix, "xyz"[axis]);
    for (OutputField& field : fields)
      if (field.getOffset() == normals->getOffsets()[axis] && !containsName(fields, name)) field.name = name;
  }
  if (!capabilities.is_text) sanitizeNames(fields);
  if (is_same_format) return fields;
  const char* packed_name = containsName(fields, "rgba") ? "rgba" : "rgb";
  const PCLPointField* packed = findField(file.cloud.fields, packed_name);
  if (capabilities.packs_color)
    packColor(fields);
  else if (packed != nullptr && !file.opaque_fields.contains(packed->offset))
    unpackColor(fields, packed_name);
  return fields;
}

}  // namespace pcl::learned
