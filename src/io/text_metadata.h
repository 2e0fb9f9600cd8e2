#pragma once

#include "io/byte_range.h"
#include "io/cloud_file.h"
#include "io/cursor.h"

namespace pcl::learned {

struct TextColumn {
  std::size_t index;  // among the cells of a row
  std::string name;   // of its field, as read
  std::uint32_t field_offset;
  bool has_strings;  // which stay in the file; the field is opaque
  bool exceeds_double_precision;
};

/// The rows after a point count line, as in PTS, or after the header of a PTX scan.
struct TextScan {
  std::size_t offset;           // in the file, before its first row
  std::string_view count_cell;  // empty in PTX
  Eigen::Affine3d pose = Eigen::Affine3d::Identity();
};

/// The bytes and structure of a text file, from which the output copies everything that is not computed.
struct TextMetadata final : FormatMetadata {
  /// Transcodes UTF-16. Throws if parsing `file_bytes` would need more than `max_memory_bytes`.
  TextMetadata(std::string_view file_bytes, std::size_t max_memory_bytes);
  TextMetadata(const TextMetadata&) = delete;
  TextMetadata& operator=(const TextMetadata&) = delete;

  std::vector<std::string> prepareResult(CloudFile& file, InputCloudSize input_size,
                                         FileFormat output_format) const override;
  std::vector<std::string> listLosses(const CloudFile& file, FileFormat output_format) const override;

  std::size_t getOffset(std::string_view substring) const { return substring.data() - bytes.data(); }
  ByteRange getRowRange(const std::uint8_t* record) const;
  /// Returns the column names, separated by spaces.
  std::string joinColumnNames() const;

  std::string transcoded;  // owns `bytes` if the file is not UTF-8
  std::string_view bytes;
  char separator = ' ';  // a space stands for any run of spaces and tabs
  bool has_decimal_comma = false;
  std::string_view line_end = "\n";
  /// Whether the rows have a fixed set of columns and are in the coordinates of their scan, as in PTX.
  bool has_scanner_grids = false;

  std::vector<std::string_view> headers;       // the line that names the columns, and its repetitions
  std::vector<std::string_view> header_cells;  // of the first header, one for each column that it names
  char header_separator = ' ';
  std::vector<TextColumn> columns;
  std::size_t cell_count = 0;  // of a row, without trailing empty cells

  std::vector<std::string_view> gaps;  // all bytes outside the rows; the first gap precedes the first row
  std::vector<TextScan> scans;
  bool has_comments_between_rows = false;

  std::uint32_t row_field_offset = 0;  // of the opaque field with the `ByteRange` of each record's row
  std::size_t field_count = 0;         // as read
  std::size_t row_count = 0;
};

}  // namespace pcl::learned
