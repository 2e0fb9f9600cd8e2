#pragma once

#include <cstdint>
#include <map>

#include "io/format_interfaces.h"

namespace pcl::learned {

/// An element of a PLY file other than its vertices, such as faces.
struct PlyElement {
  std::string name;
  std::string header;              // its element and property lines
  std::vector<std::uint8_t> data;  // binary, little-endian
};

/// A list property of the vertices.
struct PlyVertexList {
  std::uint8_t length_type;
  std::uint8_t value_type;
};

struct PlyMetadata final : FormatMetadata {
  void checkCanDropPoints() const override;
  std::vector<std::string> prepareResult(CloudFile& file, InputCloudSize input_size,
                                         FileFormat output_format) const override;
  std::vector<std::string> listLosses(const CloudFile& file, FileFormat output_format) const override;

  /// Returns the elements that are valid for `point_count` points: a grid shape needs the original count.
  std::vector<const PlyElement*> selectValidElements(std::size_t point_count) const;

  std::size_t vertex_count = 0;  // as read
  std::vector<PlyElement> elements;
  std::map<std::uint32_t, PlyVertexList> vertex_lists;  // by field offset
  /// The variable-length lists, each with its length prefix, little-endian. Their fields hold a `ByteRange`.
  std::string list_data;
  std::size_t max_list_bytes = 0;
};

}  // namespace pcl::learned
