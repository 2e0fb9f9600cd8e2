#pragma once

#include <optional>

#include "io/text_metadata.h"

namespace pcl::learned {

/// The structure of the rows of a text file, inferred from its first lines.
class TextLayout {
 public:
  /// Leaves `cursor` before the first row. Throws if the coordinate columns are ambiguous. Stores the
  /// separator, headers and scans in `metadata`, which must outlive this object.
  TextLayout(Cursor& cursor, FileFormat format, TextMetadata& metadata);

  /// Advances to the next row of points, past comments, empty rows, counts and repeated headers, and splits
  /// it into one cell for each column.
  bool readRow(Cursor& cursor, Tokens& cells);

  std::vector<std::string> titles;
  std::optional<std::size_t> declared_count;  // the sum of the point count lines so far
  std::vector<std::string> names;             // field names; empty for an unnamed column

 private:
  void readTitle(const Cursor& line, bool is_last, const Tokens& first_cells);
  bool readCountLine(const Tokens& cells);
  void readHeader(const Cursor& first_row, std::size_t cell_count);
  void assignPositionalNames(const Tokens& cells, FileFormat format);

  TextMetadata& metadata_;
  std::string_view header_;
  std::size_t min_cell_count_ = 0;
};

}  // namespace pcl::learned
