#include "io/text_rewriter.h"

#include <map>
#include <span>

#include "cloud/columns.h"
#include "io/record_writing.h"
#include "io/text_cells.h"

namespace pcl::learned {
namespace {

/// Returns the offset in `line` after its cell at `index`, with any closing quote.
std::size_t findCellEnd(std::string_view line, const Tokens& cells, std::size_t index) {
  const std::size_t end = cells[index].end() - line.begin();
  return end + (line.substr(end).starts_with('"') ? 1 : 0);
}

/// `row_offset` must not precede the first scan.
std::size_t findScanIndex(const TextMetadata& metadata, std::size_t row_offset) {
  return std::ranges::upper_bound(metadata.scans, row_offset, {}, &TextScan::offset) -
         metadata.scans.begin() - 1;
}

std::span<const PCLPointField> getAddedFields(const CloudFile& file, const TextMetadata& metadata) {
  if (metadata.has_scanner_grids) return {};
  return std::span(file.cloud.fields).subspan(metadata.field_count);
}

/// Copies the lines that are not rows, with the new names in the headers and the new counts.
class GapWriter {
 public:
  GapWriter(const CloudFile& file, const TextMetadata& metadata) : file_(file), metadata_(metadata) {
    if (!metadata_.headers.empty()) editHeaders();
    if (file.size() != metadata_.row_count && !metadata_.scans.empty()) editCounts();
  }

  /// Appends everything above the first row.
  void appendPreamble(bool adds_header, std::string& text) const {
    appendGap(metadata_.gaps.front(), text);
    if (!adds_header) return;
    Tokens names(metadata_.cell_count);
    for (std::size_t i = 0; i < metadata_.columns.size(); ++i)
      names[metadata_.columns[i].index] = file_.cloud.fields[i].name;
    for (const PCLPointField& field : getAddedFields(file_, metadata_)) names.emplace_back(field.name);
    for (const std::string_view name : names) (text += name) += metadata_.separator;
    text.pop_back();
    text += metadata_.line_end;
  }

  /// Appends the other gaps that start between two offsets in the file.
  void appendBetween(std::size_t begin, std::size_t end, std::string& text) const {
    const auto get_offset = [&](std::string_view gap) { return metadata_.getOffset(gap); };
    for (auto gap = std::ranges::lower_bound(metadata_.gaps.begin() + 1, metadata_.gaps.end(), begin, {},
                                             get_offset);
         gap != metadata_.gaps.end() && get_offset(*gap) < end; ++gap)
      appendGap(*gap, text);
  }

 private:
  struct Edit {
    std::size_t size;
    std::string replacement;
  };

  void editHeaders() {
    const Tokens& cells = metadata_.header_cells;
    const std::string_view first = metadata_.headers.front();
    std::string added_names;
    for (const PCLPointField& field : getAddedFields(file_, metadata_))
      added_names +=
          metadata_.header_separator + formatStringCell(field.name, metadata_.header_separator, false);
    for (const std::string_view header : metadata_.headers) {
      const std::size_t start = metadata_.getOffset(header);
      for (std::size_t i = 0; i < metadata_.columns.size(); ++i) {
        const TextColumn& column = metadata_.columns[i];
        const std::string& name = file_.cloud.fields[i].name;
        if (name != column.name)  // a field is only ever renamed by a prefix
          edits_[start + (cells[column.index].data() - first.data())] = {
              0, name.substr(0, name.size() - column.name.size())};
      }
      edits_[start + findCellEnd(first, cells, cells.size() - 1)] = {0, added_names};
    }
  }

  void editCounts() {
    std::vector<std::size_t> counts(metadata_.scans.size());
    std::size_t offset = 0;
    file_.forEachBatch([&](const Records& records) {
      for (std::size_t i = 0; i < records.size(); ++i) {
        offset = std::max<std::size_t>(offset, metadata_.getRowRange(records[i]).offset);
        ++counts[findScanIndex(metadata_, offset)];
      }
    });
    for (std::size_t i = 0; i < counts.size(); ++i) {
      const std::string_view cell = metadata_.scans[i].count_cell;
      edits_[metadata_.getOffset(cell)] = {cell.size(), std::to_string(counts[i])};
    }
  }

  void appendGap(std::string_view gap, std::string& text) const {
    std::size_t offset = metadata_.getOffset(gap);
    const std::size_t end = offset + gap.size();
    for (auto edit = edits_.lower_bound(offset); edit != edits_.end() && edit->first <= end; ++edit) {
      text += metadata_.bytes.substr(offset, edit->first - offset);
      text += edit->second.replacement;
      offset = edit->first + edit->second.size;
    }
    text += metadata_.bytes.substr(offset, end - offset);
  }

  const CloudFile& file_;
  const TextMetadata& metadata_;
  std::map<std::size_t, Edit> edits_;  // by their offset in the file
};

/// Copies a row, with new values in its computed cells and the added fields after its last cell.
class RowWriter {
 public:
  RowWriter(const CloudFile& file, const TextMetadata& metadata) : file_(file), metadata_(metadata) {
    const std::vector<std::size_t> computed = findComputedOffsets(file.cloud.fields);
    for (std::size_t i = 0; i < metadata_.columns.size(); ++i) {
      const TextColumn& column = metadata_.columns[i];
      const auto rank = std::ranges::find(computed, column.field_offset) - computed.begin();
      if (rank < std::ssize(computed) && !column.has_strings)
        computed_columns_.push_back(
            {column.index, file.cloud.fields[i], rank < 3 ? std::optional<int>(rank) : std::nullopt});
    }
    if (metadata_.has_scanner_grids)
      for (const TextScan& scan : metadata_.scans) inverse_poses_.push_back(scan.pose.inverse());
  }

  /// `cells` is scratch space.
  void appendRow(const std::uint8_t* record, Tokens& cells, std::string& text) const {
    const ByteRange range = metadata_.getRowRange(record);
    const std::string_view row = range.getBytes(metadata_.bytes);
    const Eigen::Vector3d position = getPosition(record, range);
    splitCells(row, metadata_.separator, cells);
    std::size_t copied_size = 0;
    for (const auto& [index, field, axis] : computed_columns_) {
      if (index >= cells.size()) break;
      const std::string_view cell = cells[index];
      const double value = axis ? position[*axis] : loadAsDouble(record + field.offset, field.datatype);
      if (double input_value = std::nan(""); !axis || !std::isfinite(value)) {
        parseDecimal(cell, input_value);
        if (input_value == value || (std::isnan(input_value) && std::isnan(value))) continue;
      }
      const std::size_t start = cell.data() - row.data();
      text += row.substr(copied_size, start - copied_size);
      copied_size = start + cell.size();
      appendCell(reinterpret_cast<const std::uint8_t*>(&value), PCLPointField::FLOAT64,
                 row.substr(copied_size).starts_with('"'), text);
    }
    if (!added_fields_.empty()) {
      const std::size_t end = findCellEnd(row, cells, std::min(cells.size(), metadata_.cell_count) - 1);
      text += row.substr(copied_size, end - copied_size);
      copied_size = end;
      for (std::size_t i = cells.size(); i < metadata_.cell_count; ++i)
        (text += metadata_.separator) += metadata_.separator == ' ' ? "\"\"" : "";
      for (const PCLPointField& field : added_fields_) {
        text += metadata_.separator;
        appendCell(record + field.offset, field.datatype, false, text);
      }
    }
    (text += row.substr(copied_size)) += metadata_.line_end;
  }

 private:
  struct ComputedColumn {
    std::size_t index;
    PCLPointField field;
    std::optional<int> axis;  // of a coordinate
  };

  void appendCell(const std::uint8_t* bytes, std::uint8_t type, bool is_quoted, std::string& text) const {
    const std::size_t start = text.size();
    appendNumber(bytes, type, text);
    const std::size_t point_offset = metadata_.has_decimal_comma ? text.find('.', start) : std::string::npos;
    if (point_offset == std::string::npos) return;
    text[point_offset] = ',';
    if (metadata_.separator == ',' && !is_quoted) text.insert(start, 1, '"').push_back('"');
  }

  /// Returns it in the file's coordinates, which in PTX are the scanner's.
  Eigen::Vector3d getPosition(const std::uint8_t* record, ByteRange range) const {
    Eigen::Vector3d position = positions_.read(record);
    if (!metadata_.has_scanner_grids) return position;
    if (!position.allFinite()) return Eigen::Vector3d::Zero();
    return inverse_poses_[findScanIndex(metadata_, range.offset)] * position;
  }

  const CloudFile& file_;
  const TextMetadata& metadata_;
  const VectorColumn positions_ = VectorColumn::findPositions(file_.cloud.fields);
  const std::span<const PCLPointField> added_fields_ = getAddedFields(file_, metadata_);
  std::vector<ComputedColumn> computed_columns_;  // in the order of the cells
  std::vector<Eigen::Affine3d> inverse_poses_;
};

}  // namespace

void rewriteText(const CloudFile& file, const TextMetadata& metadata, bool adds_header, std::ostream& out) {
  const GapWriter gaps(file, metadata);
  const RowWriter rows(file, metadata);
  std::string text;
  gaps.appendPreamble(adds_header, text);
  out << text;
  std::size_t remaining_originals = metadata.row_count;  // they come first, in the order of their rows
  std::size_t last_offset = 0;                           // of the last of those in earlier batches
  file.forEachBatch([&](const Records& records) {
    const std::size_t original_count = std::min(remaining_originals, records.size());
    const auto get_previous_offset = [&](std::size_t index) -> std::size_t {
      return index == 0 ? last_offset : metadata.getRowRange(records[index - 1]).offset;
    };
    const auto format_rows = [&](std::size_t begin, std::size_t end, std::string& block) {
      Tokens cells;
      for (std::size_t i = begin; i < end; ++i) {
        if (i < original_count && metadata.gaps.size() > 1)
          gaps.appendBetween(get_previous_offset(i), metadata.getRowRange(records[i]).offset, block);
        rows.appendRow(records[i], cells, block);
      }
    };
    writeTextRows(file, records, format_rows, out);
    last_offset = get_previous_offset(original_count);
    remaining_originals -= original_count;
  });
  text.clear();
  gaps.appendBetween(last_offset, metadata.bytes.size(), text);
  out << text;
}

}  // namespace pcl::learned
