#include <format>

#include "base/control_characters.h"
#include "cloud/columns.h"
#include "cloud/field_types.h"
#include "io/limits.h"
#include "io/output_fields.h"
#include "io/text.h"
#include "io/text_cells.h"
#include "io/text_rewriter.h"

namespace pcl::learned {
namespace {

/// Returns the column whose cells the field cannot represent: strings, or more digits than a double has.
const TextColumn* findVerbatimColumn(const TextMetadata* metadata, const OutputField& field) {
  if (metadata == nullptr) return nullptr;
  for (const TextColumn& column : metadata->columns)
    if (column.field_offset == field.getOffset() && (column.has_strings || column.exceeds_double_precision))
      return &column;
  return nullptr;
}

std::string formatVerbatimCell(const TextColumn& column, const Tokens& cells, char separator) {
  std::string cell = column.index < cells.size() ? unescapeQuotes(cells[column.index]) : "";
  if (!column.has_strings && isMissingValue(cell)) return "nan";
  if (!column.has_strings) std::ranges::replace(cell, ',', '.');
  return formatStringCell(cell, separator, true);
}

std::string formatHeader(const std::vector<OutputField>& fields, char separator) {
  std::string header;
  std::set<std::string> cells;
  for (const OutputField& field : fields) {
    for (std::uint32_t i = 0; i < field.count; ++i) {
      std::string name = field.count > 1 ? std::format("{}_{}", field.name, i) : field.name;
      while (!cells.insert(formatStringCell(name, separator, true)).second)
        name += std::format("_{}", cells.size());
      header += formatStringCell(name, separator, true) + separator;
    }
  }
  header.back() = '\n';
  return header;
}

/// Writes a cloud that was read in another format.
void convertToText(const CloudFile& file, std::vector<OutputField> fields, FileFormat format, bool has_header,
                   std::ostream& out) {
  const auto* metadata = file.findMetadata<TextMetadata>();
  const VectorColumn positions = VectorColumn::findPositions(file.cloud.fields);
  for (const int axis : {2, 1, 0})  // most programs take the first three columns
    std::ranges::stable_partition(
        fields, [&](const OutputField& field) { return field.getOffset() == positions.getOffsets()[axis]; });
  std::vector<const TextColumn*> verbatim_columns;
  std::size_t column_count = 0;
  for (const OutputField& field : fields) {
    verbatim_columns.push_back(findVerbatimColumn(metadata, field));
    column_count += field.count;
  }
  if (column_count > kMaxFields)
    throw std::runtime_error(
        std::format("the column count {} exceeds the limit of {} for text; write .pcd instead", column_count,
                    kMaxFields));
  const bool needs_cells = std::ranges::any_of(verbatim_columns, std::identity());

  const char separator = format == FileFormat::kCsv ? ',' : ' ';
  if (has_header) out << formatHeader(fields, separator);
  if (format == FileFormat::kPts) out << file.size() << '\n';
  file.forEachBatch([&](const Records& records) {
    const auto format_rows = [&](std::size_t begin, std::size_t end, std::string& rows) {
      Tokens cells;
      for (std::size_t i = begin; i < end; ++i) {
        if (needs_cells)
          splitCells(metadata->getRowRange(records[i]).getBytes(metadata->bytes), metadata->separator, cells);
        for (std::size_t k = 0; k < fields.size(); ++k) {
          const std::uint8_t* value = records[i] + fields[k].getOffset();
          for (std::uint32_t n = 0; n < fields[k].count; ++n, value += getFieldSize(fields[k].type)) {
            if (verbatim_columns[k] != nullptr)
              rows += formatVerbatimCell(*verbatim_columns[k], cells, separator);
            else
              appendNumber(value, fields[k].type, rows);
            rows += separator;
          }
        }
        rows.back() = '\n';
      }
    };
    writeTextRows(file, records, format_rows, out);
  });
}

class TextWriter final : public CloudWriter {
 public:
  explicit TextWriter(FileFormat format) : format_(format) {}

  void write(const CloudFile& file, std::ostream& out, std::vector<std::string>& notes) const override {
    const std::vector<OutputField> fields = makeOutputFields(file, format_);
    const bool allows_header = format_ != FileFormat::kPts;
    bool omits_names = false;
    if (format_ == file.format) {
      const TextMetadata& metadata = *file.findMetadata<TextMetadata>();
      const bool needs_header = metadata.headers.empty() && file.cloud.fields.size() > metadata.field_count;
      rewriteText(file, metadata, needs_header && allows_header, out);
      omits_names = needs_header && !allows_header;
    } else {
      // Without a row or a header, the file would be empty.
      const bool needs_header = format_ == FileFormat::kCsv || fields.size() > 3 || file.size() == 0;
      convertToText(file, fields, format_, needs_header && allows_header, out);
      omits_names = fields.size() > 3 && !allows_header;
    }
    if (!omits_names) return;
    std::string names;
    for (const OutputField& field : fields) names += ' ' + replaceControlCharacters(field.name);
    notes.push_back(formatLossNote(std::format("the column names ({})", names.substr(1)), ".csv"));
  }

 private:
  FileFormat format_;
};

}  // namespace

std::unique_ptr<CloudWriter> makeTextWriter(FileFormat format) {
  return std::make_unique<TextWriter>(format);
}

}  // namespace pcl::learned
