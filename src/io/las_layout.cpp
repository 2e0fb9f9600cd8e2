#include "io/las_layout.h"

#include <pcl/common/io.h>

#include <algorithm>
#include <format>

namespace pcl::learned::las {

using Type = PCLPointField;

std::string ExtraBytes::makeDescriptor(const std::string& name, std::uint8_t type, std::size_t byte_count) {
  std::string descriptor(kDescriptorBytes, '\0');
  kName.write(descriptor, name);
  kOptions.write(descriptor, byte_count);
  if (type != 0)
    kType.write(descriptor, 1 + std::ranges::find(kExtraByteTypes, type) - kExtraByteTypes.begin());
  return descriptor;
}

PointFormat::PointFormat(int format_number) : number(format_number) {
  constexpr int kMaxFormatNumber = 10;
  if (number > kMaxFormatNumber)
    throw std::runtime_error(
        std::format("the point format must be from 0 to {}, got {}", kMaxFormatNumber, number));
  int bit_offset = 0;
  const auto add_field = [&](const char* name, std::uint8_t type) {
    fields.push_back({name, type, size});
    size += getFieldSize(type);
  };
  const auto add_bit_field = [&](const char* name, int bit_count) {
    fields.push_back({name, Type::UINT8, size, bit_offset, bit_count});
    size += (bit_offset + bit_count) / 8;
    bit_offset = (bit_offset + bit_count) % 8;
  };
  const auto is_one_of = [&](std::initializer_list<int> numbers) {
    return std::ranges::contains(numbers, number);
  };
  const bool is_legacy = number < kFirstExtendedFormat;
  add_field("intensity", Type::UINT16);
  add_bit_field("return_number", is_legacy ? 3 : 4);
  add_bit_field("number_of_returns", is_legacy ? 3 : 4);
  if (!is_legacy) {
    add_bit_field("classification_flags", 4);
    add_bit_field("scanner_channel", 2);
  }
  add_bit_field("scan_direction", 1);
  add_bit_field("edge_of_flight_line", 1);
  if (is_legacy) {
    add_bit_field("classification", 5);
    add_bit_field("classification_flags", 3);
    add_field("scan_angle_rank", Type::INT8);
    add_field("user_data", Type::UINT8);
  } else {
    add_field("classification", Type::UINT8);
    add_field("user_data", Type::UINT8);
    add_field("scan_angle", Type::INT16);
  }
  add_field("point_source_id", Type::UINT16);
  if (!is_one_of({0, 2})) add_field("gps_time", Type::FLOAT64);
  if (is_one_of({2, 3, 5, 7, 8, 10}))
    for (const char* name : {"red", "green", "blue"}) add_field(name, Type::UINT16);
  if (is_one_of({8, 10})) add_field("nir", Type::UINT16);
  if (!is_one_of({4, 5, 9, 10})) return;
  add_field("wave_descriptor", Type::UINT8);
  add_field("wave_offset", Type::UINT64);
  add_field("wave_size", Type::UINT32);
  for (const char* name : {"wave_location", "wave_dx", "wave_dy", "wave_dz"}) add_field(name, Type::FLOAT32);
}

}  // namespace pcl::learned::las
