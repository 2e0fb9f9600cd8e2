#pragma once

#include "io/cloud_file.h"

namespace pcl::learned {

/// Replaces the field `source` with one of another name and type, whose value is `gain * source + bias`.
struct FieldConversion {
  PCLPointField source;
  std::string name;
  std::uint8_t type;
  double gain = 1;
  double bias = 0;
  bool keeps_source = false;  // as `input_NAME`, after the other fields
};

/// The other fields keep their offsets. Afterwards the file streams, unless there was nothing to convert.
void convertFields(CloudFile& file, const std::vector<FieldConversion>& conversions);

}  // namespace pcl::learned
