#include "io/las_metadata.h"

#include "io/field_conversion.h"

namespace pcl::learned {

/// Other formats have no scale or offset per field, so those of the extra bytes are applied to the values.
std::vector<std::string> LasMetadata::prepareResult(CloudFile& file, InputCloudSize /*input_size*/,
                                                    FileFormat output_format) const {
  using las::ExtraBytes;
  if (isLas(output_format)) return {};
  std::size_t field_index = 3 + las::PointFormat(getPointFormat()).fields.size();
  std::vector<FieldConversion> conversions;
  for (const ExtraBytes& extra : extra_fields) {
    const PCLPointField& field = file.cloud.fields[field_index++];
    const unsigned options =
        ExtraBytes::kType.read(extra.descriptor) != 0 ? ExtraBytes::kOptions.read(extra.descriptor) : 0;
    const bool has_scale = (options & ExtraBytes::kHasScale) != 0;
    const bool has_offset = (options & ExtraBytes::kHasOffset) != 0;
    if (field.count == 1 && (has_scale || has_offset))
      conversions.push_back({.source = field,
                             .name = field.name,
                             .type = PCLPointField::FLOAT64,
                             .gain = has_scale ? ExtraBytes::kScale.read(extra.descriptor) : 1,
                             .bias = has_offset ? ExtraBytes::kOffset.read(extra.descriptor) : 0});
  }
  convertFields(file, conversions);
  return {};
}

std::vector<std::string> LasMetadata::listLosses(const CloudFile& /*file*/, FileFormat output_format) const {
  if (isLas(output_format)) return {};
  return {formatLossNote("the LAS header and its records, such as the coordinate system", ".las")};
}

CoordinateSystem LasMetadata::parseCoordinateSystem() const {
  const auto find_payload = [&](const las::VlrType& type) {
    for (const auto* list : {&extended_vlrs, &vlrs})
      for (const las::Vlr& vlr : *list)
        if (vlr.hasType(type)) return vlr.payload;
    return std::string_view();
  };
  return CoordinateSystem(
      CrsDefinition{.wkt = find_payload(las::kWktVlr),
                    .geo_keys = find_payload(las::kGeoKeyVlr),
                    .geo_doubles = find_payload(las::kGeoDoubleVlr),
                    .prefers_wkt = (las::kGlobalEncoding.read(header) & las::kWktFlag) != 0});
}

}  // namespace pcl::learned
