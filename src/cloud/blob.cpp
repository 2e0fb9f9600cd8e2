#include "cloud/blob.h"

#include <bit>
#include <format>
#include <limits>

namespace pcl::learned {

// ROS drivers often leave the count of a single value at zero.
std::size_t getFieldByteCount(const PCLPointField& field) {
  return std::size_t{std::max<uindex_t>(field.count, 1)} * getFieldSize(field.datatype);
}

Records recordsOf(const PCLPointCloud2& cloud) {
  const std::size_t packed_row_bytes = std::size_t{cloud.width} * cloud.point_step;
  // PCL's own functions ignore row_step and may leave it stale, so it counts only if the data has its size.
  const bool is_padded =
      cloud.row_step > packed_row_bytes && std::size_t{cloud.row_step} * cloud.height == cloud.data.size();
  Records records{cloud.data.data(),
                  cloud.width,
                  cloud.height,
                  cloud.point_step,
                  is_padded ? cloud.row_step : packed_row_bytes,
                  cloud.fields};
  if (records.size() > static_cast<std::size_t>(std::numeric_limits<index_t>::max()))
    throw std::invalid_argument(
        std::format("the point count {} exceeds the range of pcl::index_t", records.size()));
  if (records.row_step * records.height != cloud.data.size())
    throw std::invalid_argument(
        std::format("the cloud's width {}, height {} and point_step {} do not match the size of its data, {}",
                    cloud.width, cloud.height, cloud.point_step, cloud.data.size()));
  if (records.size() == 0) return records;
  if ((cloud.is_bigendian != 0) != (std::endian::native == std::endian::big))
    throw std::invalid_argument(
        std::format("is_bigendian must match the native byte order, got {}", +cloud.is_bigendian));
  for (const PCLPointField& field : cloud.fields)
    if (field.offset + getFieldByteCount(field) > cloud.point_step)
      throw std::invalid_argument(std::format("the field '{}' lies outside point_step {}, at offset {}",
                                              field.name, cloud.point_step, field.offset));
  return records;
}

void appendField(PCLPointCloud2& cloud, const std::string& name, std::uint8_t type, std::uint32_t count) {
  cloud.fields.push_back({name, cloud.point_step, type, count});
  cloud.point_step += getFieldByteCount(cloud.fields.back());
  cloud.row_step = cloud.point_step * cloud.width;
}

PCLPointCloud2 copyRecords(const PCLPointCloud2& cloud, const Indices* selection,
                           const Fields& added_fields) {
  const Records source = recordsOf(cloud);
  PCLPointCloud2 copy;
  if (selection == nullptr && added_fields.empty()) {
    copy = cloud;
    copy.row_step = source.row_step;
    return copy;
  }
  copy.header = cloud.header;
  copy.fields = cloud.fields;
  copy.is_bigendian = cloud.is_bigendian;
  copy.is_dense = cloud.is_dense;
  copy.width = selection != nullptr ? selection->size() : cloud.width;
  copy.height = selection != nullptr ? 1 : cloud.height;
  copy.point_step = cloud.point_step;
  copy.row_step = copy.point_step * copy.width;
  std::vector<std::uint8_t> record(cloud.point_step);
  for (const PCLPointField& field : added_fields) {
    appendField(copy, field.name, field.datatype);
    record.resize(copy.point_step);
    if (field.datatype == PCLPointField::FLOAT32)
      storeValue(&record[copy.fields.back().offset], std::numeric_limits<float>::quiet_NaN());
  }
  const std::size_t count = std::size_t{copy.width} * copy.height;
  copy.data.reserve(count * copy.point_step);
  for (std::size_t i = 0; i < count; ++i) {
    std::copy_n(source[selection != nullptr ? (*selection)[i] : i], cloud.point_step, record.begin());
    copy.data.insert(copy.data.end(), record.begin(), record.end());
  }
  return copy;
}

std::string makeInputFieldName(const Fields& fields, const std::string& name) {
  std::string renamed = "input_" + name;
  while (findField(fields, renamed) != nullptr) renamed.insert(0, "input_");
  return renamed;
}

Fields getMissingNormalFields(const Fields& fields) {
  Fields missing;
  if (VectorColumn::findNormals(fields)) return missing;
  for (const char* name : {"normal_x", "normal_y", "normal_z"}) {
    if (findField(fields, name) != nullptr)
      throw std::invalid_argument(std::format(
          "cannot add normals: the field '{}' exists, but is not one of three floating-point components",
          name));
    missing.push_back({name, 0, PCLPointField::FLOAT32, 1});
  }
  return missing;
}

}  // namespace pcl::learned
