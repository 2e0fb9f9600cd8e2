#include "io/text_table.h"

#include <format>
#include <span>

#include "cloud/field_types.h"
#include "io/limits.h"
#include "io/numbers.h"
#include "io/record_reading.h"
#include "io/text_cells.h"

namespace pcl::learned {
namespace {

constexpr std::int64_t kMaxExactDouble = std::int64_t{1} << 53;  // doubles represent every integer up to this

}  // namespace

TextTable::TextTable(const std::vector<std::string>& names, const Cursor& cursor, TextMetadata& metadata)
    : cursor_(cursor), metadata_(metadata) {
  for (const std::string& name : names) columns_.push_back({name});
  if (cursor.getLineEnd() == '\r') metadata.line_end = "\r";  // unless the first row shows otherwise
  const std::string_view rest = cursor.getRemaining();
  const std::size_t line_count = 1 + std::ranges::count(rest, cursor.getLineEnd());
  // A row takes at least about a byte for each column, however many empty lines there are.
  cells_.reserve(std::min(line_count, rest.size() / names.size() + 1) * (names.size() + 1) * sizeof(double));
}

void TextTable::convertToDoubles(std::size_t index) {
  Column& column = columns_[index];
  for (std::size_t row = 0; row < row_count_; ++row) storeValue(getCell(row, index), getValue(row, index));
  column.exceeds_double_precision =
      column.max_integer > kMaxExactDouble || column.min_integer < -kMaxExactDouble;
  column.is_double = true;
}

double TextTable::getValue(std::size_t row, std::size_t column) {
  return loadAsDouble(getCell(row, column),
                      columns_[column].is_double ? PCLPointField::FLOAT64 : PCLPointField::INT64);
}

void TextTable::addCell(std::size_t index, std::string_view cell) {
  constexpr std::size_t kMaxExactLength = 17;  // characters
  constexpr double kMinTimestamp = 1e9;  // from here on, further digits are not just a printed rounding error
  Column& column = columns_[index];
  column.has_values |= !cell.empty();
  if (column.has_strings) return;
  if (!column.is_coordinate && cell.size() > 1 && cell.front() == '0' &&
      cell.find_first_not_of("0123456789") == std::string_view::npos) {
    column.has_strings = true;  // an identifier, such as 007
    return;
  }
  if (std::int64_t integer = 0; !column.is_double && parseExact(cell, integer)) {
    column.min_integer = std::min(column.min_integer, integer);
    column.max_integer = std::max(column.max_integer, integer);
    return storeValue(getCell(row_count_, index), integer);
  }
  double value = 0;
  if (parseExact(cell, value)) {
    column.has_decimal_points = column.has_decimal_points || cell.contains('.');
  } else if (parseDecimal(cell, value)) {
    column.has_decimal_commas = true;
  } else if (isMissingValue(cell)) {
    value = std::numeric_limits<double>::quiet_NaN();
  } else if (column.is_coordinate) {
    cursor_.fail("the coordinate " + quoteExcerpt(cell) + " is not a number");
  } else {
    column.has_strings = true;
    return;
  }
  if (!column.is_double) convertToDoubles(index);
  storeValue(getCell(row_count_, index), value);
  if (!column.is_coordinate) {
    column.exceeds_double_precision |= cell.size() > kMaxExactLength && std::abs(value) >= kMinTimestamp;
    return;
  }
  has_decimal_point_ |= column.has_decimal_points;
  metadata_.has_decimal_comma |= column.has_decimal_commas;
  if (has_decimal_point_ && metadata_.has_decimal_comma)
    cursor_.fail("the coordinates have both commas and points; write them without thousands separators");
}

void TextTable::addRow(const Tokens& cells) {
  if (row_count_ == kMaxPoints)
    cursor_.fail(std::format("the point count exceeds the limit of {}", kMaxPoints));
  cells_.resize(cells_.size() + (columns_.size() + 1) * sizeof(double));
  for (std::size_t i = 0; i < columns_.size(); ++i) addCell(i, cells[i]);
  const std::size_t offset = metadata_.getOffset(cursor_.getLine());
  storeValue(getCell(row_count_, columns_.size()), ByteRange{offset, cursor_.getLine().size()});
  if (row_count_ == 0 || offset > gap_start_)
    metadata_.gaps.push_back(metadata_.bytes.substr(gap_start_, offset - gap_start_));
  gap_start_ = metadata_.getOffset(cursor_.getRemaining());
  const std::size_t row_end = offset + cursor_.getLine().size();
  if (row_count_++ == 0 && metadata_.bytes.substr(0, gap_start_).ends_with(cursor_.getLineEnd()))
    metadata_.line_end = metadata_.bytes.substr(row_end, gap_start_ - row_end);
}

bool TextTable::containsStrings(const Column& column) const {
  // The mark that the coordinates do not use for decimals may be a thousands separator.
  return column.has_strings ||
         (!column.is_coordinate &&
          (metadata_.has_decimal_comma ? column.has_decimal_points : column.has_decimal_commas));
}

bool TextTable::fitsBytes(const Column& column) const {
  return !column.is_double && !column.has_strings && column.min_integer >= 0 &&
         column.max_integer <= UINT8_MAX;
}

bool TextTable::containsUnitVectors(std::size_t first) {
  constexpr double kLengthTolerance = 0.01;  // for components with two decimals
  std::size_t unit_count = 0;
  for (std::size_t row = 0; row < row_count_; ++row) {
    const double length =
        Eigen::Vector3d(getValue(row, first), getValue(row, first + 1), getValue(row, first + 2)).norm();
    if (std::abs(length - 1) < kLengthTolerance)
      ++unit_count;
    else if (length > 0)
      return false;
  }
  return 2 * unit_count > row_count_;
}

void TextTable::inferNames() {
  constexpr std::size_t kMinNumberedRows = 4;
  bool is_numbered = row_count_ >= kMinNumberedRows && columns_.size() > 3 && columns_[0].is_coordinate &&
                     !columns_[0].has_decimal_points && !columns_[0].has_decimal_commas &&
                     columns_[3].has_values && (columns_[3].is_double || columns_[3].has_strings);
  for (std::size_t row = 1; is_numbered && row < row_count_; ++row)
    is_numbered = getValue(row, 0) == getValue(row - 1, 0) + 1;
  if (is_numbered)
    throw std::runtime_error(
        "the first column appears to be a point index; add a header that names x, y and z");
  const auto z_column = std::ranges::find(columns_, "z", &Column::name);
  if (std::any_of(columns_.begin(), z_column,
                  [](const Column& column) { return column.name.empty() && column.has_values; }))
    throw std::runtime_error(
        "the first row has an empty cell among its coordinates; add a header that names x, y and z");

  const auto is_unnamed_number = [&](const Column& column) {
    return column.name.empty() && column.has_values && !containsStrings(column);
  };
  for (std::size_t first = 0; first + 3 <= columns_.size(); ++first) {
    if (!std::ranges::all_of(std::span(columns_).subspan(first, 3), is_unnamed_number) ||
        !containsUnitVectors(first))
      continue;
    for (int axis = 0; axis < 3; ++axis) columns_[first + axis].name = std::string("normal_") + "xyz"[axis];
    break;
  }
  // Among four or more columns of bytes, the color channels are ambiguous.
  const auto may_be_channel = [&](const Column& column) {
    return is_unnamed_number(column) && fitsBytes(column);
  };
  const auto first = std::ranges::find_if(columns_, may_be_channel);
  if (std::ranges::count_if(columns_, may_be_channel) == 3 && std::all_of(first, first + 3, may_be_channel))
    for (int channel = 0; channel < 3; ++channel) first[channel].name = kColorChannels[channel];
}

std::uint8_t TextTable::chooseType(const Column& column) const {
  if (containsStrings(column)) return PCLPointField::UINT8;
  if (column.is_double || column.name.starts_with("normal_")) return PCLPointField::FLOAT64;
  if (std::ranges::contains(kColorChannels, column.name) && fitsBytes(column)) return PCLPointField::UINT8;
  if (column.min_integer >= INT32_MIN && column.max_integer <= INT32_MAX) return PCLPointField::INT32;
  return column.min_integer >= 0 && column.max_integer <= UINT32_MAX ? PCLPointField::UINT32
                                                                     : PCLPointField::INT64;
}

CloudFile TextTable::finish() {
  CloudFile file;
  PCLPointCloud2& cloud = file.cloud;
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    const Column& column = columns_[i];
    if (column.name.empty() && !column.has_values) continue;
    const bool has_strings = containsStrings(column);
    if (has_strings) file.opaque_fields.insert(cloud.point_step);
    if (chooseType(column) == PCLPointField::FLOAT64 && !column.is_double) convertToDoubles(i);
    metadata_.columns.push_back({i, column.name.empty() ? std::format("column_{}", i + 1) : column.name,
                                 cloud.point_step, has_strings,
                                 column.exceeds_double_precision && !has_strings});
    declareField(cloud, metadata_.columns.back().name, chooseType(column), 1);
    metadata_.cell_count = std::max(metadata_.cell_count, i + 1);
  }
  metadata_.row_field_offset = cloud.point_step;
  file.opaque_fields.insert(cloud.point_step);
  appendField(cloud, "_", PCLPointField::UINT64);
  setShape(cloud, row_count_, 1);

  // No field is wider than its cell, so records are packed in place. A narrower integer is the low bytes.
  std::vector<std::pair<std::size_t, std::size_t>> field_sources;  // the column and the size of each field
  field_sources.reserve(cloud.fields.size());
  for (std::size_t i = 0; i < cloud.fields.size(); ++i)
    field_sources.emplace_back(i < metadata_.columns.size() ? metadata_.columns[i].index : columns_.size(),
                               getFieldByteCount(cloud.fields[i]));
  const bool is_packed = cloud.point_step == (columns_.size() + 1) * sizeof(double);
  std::uint8_t* next = cells_.data();
  for (std::size_t row = 0; row < row_count_ && !is_packed; ++row) {
    for (const auto& [column, size] : field_sources) {
      std::memmove(next, getCell(row, column), size);
      next += size;
    }
    for (const std::uint32_t offset : file.opaque_fields)
      if (offset != metadata_.row_field_offset) (next - cloud.point_step)[offset] = 0;
  }
  cells_.resize(row_count_ * cloud.point_step);
  cloud.data = std::move(cells_);

  if (row_count_ == 0 || gap_start_ < metadata_.bytes.size())
    metadata_.gaps.push_back(metadata_.bytes.substr(gap_start_));
  metadata_.field_count = cloud.fields.size();
  metadata_.row_count = row_count_;
  return file;
}

}  // namespace pcl::learned
