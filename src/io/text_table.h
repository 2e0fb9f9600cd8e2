#pragma once

#include "io/text_metadata.h"

namespace pcl::learned {

/// Collects the cells of a text file's rows in one pass, and chooses each column's type at the end.
class TextTable {
 public:
  /// `names` has an entry for each column, which may be empty. `cursor` is before the first row; both other
  /// arguments must outlive the table.
  TextTable(const std::vector<std::string>& names, const Cursor& cursor, TextMetadata& metadata);

  /// Adds the row that the cursor is on, with one cell for each column.
  void addRow(const Tokens& cells);
  /// Names the unnamed columns that can only be colors or normals. Throws if the coordinates are ambiguous.
  void inferNames();
  /// Moves the rows into a cloud, and describes its columns in the metadata.
  CloudFile finish();

 private:
  /// Statistics of a column's cells so far. Its values are stored as int64 until one is not an integer.
  struct Column {
    std::string name;
    bool is_coordinate = name == "x" || name == "y" || name == "z";
    bool is_double = is_coordinate;
    bool has_values = false;
    bool has_strings = false;
    bool has_decimal_commas = false;
    bool has_decimal_points = false;
    bool exceeds_double_precision = false;
    std::int64_t min_integer = std::numeric_limits<std::int64_t>::max();
    std::int64_t max_integer = std::numeric_limits<std::int64_t>::min();
  };

  std::uint8_t* getCell(std::size_t row, std::size_t column) {
    return &cells_[(row * (columns_.size() + 1) + column) * sizeof(double)];
  }
  double getValue(std::size_t row, std::size_t column);
  void addCell(std::size_t index, std::string_view cell);
  void convertToDoubles(std::size_t index);
  bool containsStrings(const Column& column) const;
  bool fitsBytes(const Column& column) const;
  bool containsUnitVectors(std::size_t first);
  std::uint8_t chooseType(const Column& column) const;

  const Cursor& cursor_;
  TextMetadata& metadata_;
  std::vector<Column> columns_;
  std::vector<std::uint8_t> cells_;  // 8 bytes for each column of a row, and then its `ByteRange`
  std::size_t row_count_ = 0;
  std::size_t gap_start_ = 0;
  bool has_decimal_point_ = false;  // in a coordinate
};

}  // namespace pcl::learned
