#pragma once

#include "io/cloud_file.h"
#include "io/record_writing.h"

namespace pcl::learned {

/// A field as an output file stores it.
struct OutputField {
  /// Returns the offset of its first byte in the cloud's record.
  std::size_t getOffset() const { return segments.front().offset; }

  std::string name;
  std::uint8_t type;
  std::uint32_t count;
  std::vector<RecordSegment> segments;
};

inline bool isPadding(const PCLPointField& field) { return field.name == "_"; }

/// Returns the fields that `format` stores, with its conventional names and layout for normals and colors.
std::vector<OutputField> makeOutputFields(const CloudFile& file, FileFormat format);

}  // namespace pcl::learned
