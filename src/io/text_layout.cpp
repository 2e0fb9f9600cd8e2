#include "io/text_layout.h"

#include <algorithm>
#include <format>
#include <map>
#include <utility>

#include "cloud/columns.h"
#include "io/limits.h"
#include "io/numbers.h"
#include "io/text_cells.h"

namespace pcl::learned {
namespace {

constexpr std::string_view kSeparators = ";\t|, ";  // the likeliest to appear inside a cell come last
constexpr std::string_view kCommentMarkers = "#/% ";

bool isNumber(std::string_view cell) {
  double ignored = 0;
  return parseDecimal(cell, ignored);
}

bool isNumberOrMarker(std::string_view cell) { return isNumber(cell) || isMissingValue(cell); }

/// Also true for a number with thousands separators.
bool looksNumeric(std::string_view cell) {
  return isNumber(cell) || (cell.find_first_not_of("0123456789+-.,' ") == std::string_view::npos &&
                            cell.find_first_of("0123456789") != std::string_view::npos);
}

bool isComment(std::string_view line) {
  line.remove_prefix(std::min(line.size(), line.find_first_not_of(" \t")));
  if (!line.starts_with('#')) return line.starts_with("//");
  const std::size_t code_end = line.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ/0", 1);
  const bool is_spreadsheet_error =
      line.substr(0, 4) == "#N/A" ||
      (code_end > 1 && code_end == line.find_first_of("!?") && code_end < line.size());
  return !is_spreadsheet_error;
}

Tokens splitLine(std::string_view line, char separator) {
  Tokens cells;
  splitCells(line, separator, cells);
  return cells;
}

Tokens removeEmptyCells(Tokens cells) {
  std::erase(cells, std::string_view());
  return cells;
}

std::size_t getTrimmedSize(const Tokens& cells) {
  return cells.rend() -
         std::find_if(cells.rbegin(), cells.rend(), [](std::string_view cell) { return !cell.empty(); });
}

/// Returns the field name for a recognized column name, ignoring case, unit and punctuation; otherwise "".
std::string findFieldName(std::string_view cell) {
  static const std::map<std::string, std::string> kNames = [] {
    std::map<std::string, std::string> names = {
        {"easting", "x"},   {"east", "x"},      {"northing", "y"},       {"north", "y"},
        {"elevation", "z"}, {"elev", "z"},      {"height", "z"},         {"altitude", "z"},
        {"points0", "x"},   {"points1", "y"},   {"points2", "z"},        {"r", "red"},
        {"point0", "x"},    {"point1", "y"},    {"point2", "z"},         {"g", "green"},
        {"b", "blue"},      {"red", "red"},     {"green", "green"},      {"blue", "blue"},
        {"lat", "degrees"}, {"lon", "degrees"}, {"latitude", "degrees"}, {"longitude", "degrees"}};
    for (const std::string axis : {"x", "y", "z"}) {
      for (const std::string& name : {axis, "pos" + axis, "position" + axis, "point" + axis, axis + "coord",
                                      axis + "coordinate", axis + "m", axis + "mm"})
        names[name] = axis;
      names["n" + axis] = names["normal" + axis] = "normal_" + axis;
    }
    return names;
  }();
  const auto found = kNames.find(toLowerAlphanumeric(cell.substr(0, cell.find_first_of("(["))));
  return found == kNames.end() ? "" : found->second;
}

/// A unit in brackets belongs to the name before it.
Tokens splitHeader(std::string_view line, char separator) {
  Tokens cells;
  for (const std::string_view cell :
       splitLine(line.substr(std::min(line.size(), line.find_first_not_of(kCommentMarkers))), separator)) {
    if (separator == ' ' && !cells.empty() && cell.find_first_of("([") == 0)
      cells.back() = {cells.back().begin(), cell.end()};
    else
      cells.push_back(cell);
  }
  return cells;
}

/// Returns the separator with which a line names the columns x, y and z.
std::optional<char> findHeaderSeparator(std::string_view line) {
  for (const char separator : kSeparators) {
    std::string axes;
    for (const std::string_view cell : splitHeader(line, separator))
      if (const std::string name = findFieldName(cell); name.size() == 1) axes += name;
    if (axes.contains('x') && axes.contains('y') && axes.contains('z')) return separator;
  }
  return std::nullopt;
}

/// Returns the separator that makes a line a row of points. Without a header, a row starts with its
/// coordinates.
std::optional<char> findRowSeparator(std::string_view line, std::optional<char> header_separator) {
  if (isComment(line)) return std::nullopt;
  const auto makes_row = [&](char separator) {
    const Tokens cells = removeEmptyCells(splitLine(line, separator));
    return cells.size() >= 3 &&
           std::count_if(cells.begin(), header_separator ? cells.end() : cells.begin() + 3,
                         isNumberOrMarker) >= 3;
  };
  // Spaces may only pad the cells of another separator.
  if (header_separator && *header_separator != ' ' && makes_row(*header_separator)) return header_separator;
  const auto found = std::ranges::find_if(kSeparators, makes_row);
  return found != kSeparators.end() ? std::optional(*found) : std::nullopt;
}

/// Whether a line below the header gives the columns' units, or underlines their names.
bool isHeaderContinuation(std::string_view line, const Tokens& cells) {
  constexpr std::array kUnits = {"m",     "mm",     "cm",    "km",     "um",   "ft",    "ftus",  "in",
                                 "meter", "meters", "metre", "metres", "feet", "float", "double"};
  const auto is_unit = [&](std::string_view cell) {
    return std::ranges::contains(kUnits, normalizeFieldName(cell));
  };
  return line.find_first_not_of("-=_+:;|, \t") == std::string_view::npos ||
         (std::ranges::count_if(cells, is_unit) >= 3 && std::ranges::none_of(cells, looksNumeric));
}

std::optional<std::size_t> parseCountLine(const Tokens& cells) {
  std::size_t count = 0;
  return getTrimmedSize(cells) == 1 && parseExact(cells[0], count) ? std::optional(count) : std::nullopt;
}

}  // namespace

TextLayout::TextLayout(Cursor& cursor, FileFormat format, TextMetadata& metadata) : metadata_(metadata) {
  std::vector<Cursor> preamble;  // the lines before the first that is unambiguously a row
  Cursor row = cursor;
  std::optional<char> separator;
  std::optional<char> header_separator;
  while (row.readRawLine() && !(separator = findRowSeparator(row.getLine(), header_separator))) {
    if (preamble.size() >= kMaxTitleLines || row.getLine().contains('\0')) {
      if (header_separator) break;
      row.fail("no row so far starts with three numbers, and no header names the columns x, y and z");
    }
    if (const auto found = findHeaderSeparator(row.getLine()); found && row.getLine() != header_) {
      header_ = row.getLine();
      header_separator = found;
    }
    preamble.push_back(row);
  }
  metadata.separator = separator.value_or(header_separator.value_or(format == FileFormat::kCsv ? ',' : ' '));
  const Tokens cells = separator ? splitLine(row.getLine(), metadata.separator) : Tokens();
  if (cells.size() > kMaxFields)
    row.fail(std::format("the column count {} exceeds the limit of {}", cells.size(), kMaxFields));

  for (const Cursor& line : preamble) {
    const Tokens line_cells = splitLine(line.getLine(), metadata.separator);
    const bool is_below_header = !metadata.headers.empty();
    if (line.getLine() == header_) {
      metadata.headers.push_back(line.getLine());
    } else if (is_below_header && !isComment(line.getLine()) && !parseCountLine(line_cells) &&
               !isHeaderContinuation(line.getLine(), line_cells) && !removeEmptyCells(line_cells).empty()) {
      break;  // a row, which is read or rejected as any other
    } else if (!removeEmptyCells(line_cells).empty() && !readCountLine(line_cells)) {
      readTitle(line, &line == &preamble.back(), cells);
    }
    cursor = line;
  }
  if (!separator && header_.empty() && declared_count != 0U)
    throw std::runtime_error("no row starts with three numbers, and no header names the columns x, y and z");
  if (header_.empty())
    assignPositionalNames(separator ? cells : Tokens(3, "0"), format);
  else
    readHeader(row, getTrimmedSize(cells));
}

bool TextLayout::readCountLine(const Tokens& cells) {
  const std::optional<std::size_t> line_count = parseCountLine(cells);
  if (!line_count) return false;
  // Above the rows, only the last number is their count: an earlier one is a title.
  if (names.empty()) metadata_.scans.clear();
  declared_count = (names.empty() ? 0 : declared_count.value_or(0)) + std::min(*line_count, kMaxPoints + 1);
  metadata_.scans.push_back({metadata_.getOffset(cells[0]), cells[0]});
  return true;
}

void TextLayout::readTitle(const Cursor& line, bool is_last, const Tokens& first_cells) {
  titles.emplace_back(line.getLine());
  if (isComment(line.getLine())) return;
  const Tokens line_cells = splitLine(line.getLine(), metadata_.separator);
  const auto number_count = static_cast<std::size_t>(std::ranges::count_if(line_cells, looksNumeric));
  const auto marker_count = static_cast<std::size_t>(std::ranges::count_if(line_cells, isMissingValue));
  const bool has_row_width = line_cells.size() == first_cells.size();
  if ((number_count >= 2 &&
       (isNumber(line_cells[0]) || (has_row_width && number_count + 1 >= line_cells.size()))) ||
      (header_.empty() && has_row_width && number_count >= 1 &&
       number_count + marker_count == line_cells.size()))
    line.fail(quoteExcerpt(line.getLine()) + " is neither a title nor a row of three coordinates");
  const bool is_other_header = header_.empty() && is_last && number_count == 0 &&
                               removeEmptyCells(line_cells).size() == removeEmptyCells(first_cells).size();
  if (!is_other_header) return;
  if (std::ranges::any_of(line_cells, [](std::string_view cell) { return findFieldName(cell) == "degrees"; }))
    line.fail("latitude and longitude are degrees, not lengths: project the cloud first");
  if (line_cells.size() > 3 &&
      (metadata_.separator != ' ' || std::ranges::any_of(line_cells, [](std::string_view cell) {
         return findFieldName(cell).size() == 1;
       })))
    line.fail("name the coordinates x, y and z in " + quoteExcerpt(line.getLine()));
}

void TextLayout::readHeader(const Cursor& first_row, std::size_t cell_count) {
  header_ = metadata_.headers.front();  // the same text, where the header cells must point
  metadata_.header_separator = metadata_.separator;
  Tokens header = splitHeader(header_, metadata_.separator);
  if (getTrimmedSize(header) < 3)  // a comment may name the columns with separators of its own
    header = splitHeader(header_, metadata_.header_separator = *findHeaderSeparator(header_));
  min_cell_count_ = getTrimmedSize(header);
  if (min_cell_count_ < cell_count || min_cell_count_ > kMaxFields)
    first_row.fail(
        std::format("the row has {} values, and the header names {} columns", cell_count, min_cell_count_));
  header.resize(min_cell_count_);
  metadata_.header_cells = header;
  metadata_.cell_count = min_cell_count_;
  std::map<std::string, std::size_t> column_indices;  // by field name; "z" has priority over "height"
  for (std::size_t i = 0; i < min_cell_count_; ++i) {
    names.push_back(header[i] == "_" ? "" : unescapeQuotes(header[i]));
    const std::string field_name = findFieldName(header[i]);
    if (field_name.empty() || field_name == "degrees") continue;
    const auto [entry, is_first] = column_indices.try_emplace(field_name, i);
    if (!is_first && names[entry->second] != field_name &&
        (names[i] == field_name || header[i].size() < header[entry->second].size()))
      entry->second = i;
  }
  if (column_indices.count("x") + column_indices.count("y") + column_indices.count("z") != 3)
    first_row.fail("the separator differs from that of the header " + quoteExcerpt(header_));
  const bool has_color =
      column_indices.count("red") + column_indices.count("green") + column_indices.count("blue") == 3;
  for (const auto& [field_name, column] : column_indices)
    if (has_color || field_name.size() == 1 || field_name.front() == 'n') names[column] = field_name;
}

void TextLayout::assignPositionalNames(const Tokens& cells, FileFormat format) {
  min_cell_count_ = getTrimmedSize(cells);
  std::vector<std::string> default_names = {"x", "y", "z"};
  if (format == FileFormat::kPts && (min_cell_count_ == 4 || min_cell_count_ == 7))
    default_names.emplace_back("intensity");
  if (format == FileFormat::kPts && (min_cell_count_ == 6 || min_cell_count_ == 7))
    default_names.insert(default_names.end(), {"red", "green", "blue"});
  auto next = default_names.begin();
  for (const std::string_view cell : cells)
    names.push_back(!cell.empty() && next != default_names.end() ? *next++ : "");
  constexpr std::size_t kMaxTrailingEmptyCells = 16;  // bounds the memory that short rows take
  names.resize(std::min(names.size(), min_cell_count_ + kMaxTrailingEmptyCells));
}

bool TextLayout::readRow(Cursor& cursor, Tokens& cells) {
  while (cursor.readRawLine()) {
    if (cursor.getLine() == header_) {
      metadata_.headers.push_back(cursor.getLine());
      continue;
    }
    splitCells(cursor.getLine(), metadata_.separator, cells);
    const std::size_t trimmed_size = getTrimmedSize(cells);
    const bool has_row_width = cells.size() >= min_cell_count_ && trimmed_size <= names.size();
    if (isComment(cursor.getLine()) && (names[0] == "x" || !has_row_width)) {
      metadata_.has_comments_between_rows = true;
      continue;
    }
    if (trimmed_size == 0 || (declared_count && readCountLine(cells)))
      continue;  // a .pts file may contain several scans
    if (!has_row_width)
      cursor.fail(std::format("expected {} values, got {}", min_cell_count_, quoteExcerpt(cursor.getLine())));
    cells.resize(names.size());
    return true;
  }
  return false;
}

}  // namespace pcl::learned
