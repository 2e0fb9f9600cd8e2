#include "io/text_metadata.h"

#include <boost/locale/encoding_utf.hpp>

#include <format>

#include "cloud/field_types.h"
#include "io/record_reading.h"

namespace pcl::learned {

TextMetadata::TextMetadata(std::string_view file_bytes, std::size_t max_memory_bytes) : bytes(file_bytes) {
  constexpr std::size_t kMemoryBytesPerFileByte = 4;  // an estimate
  checkMemoryLimit(kMemoryBytesPerFileByte * bytes.size(), max_memory_bytes);
  if (!bytes.starts_with("\xFF\xFE")) return;  // Excel's "Unicode text" and PowerShell write UTF-16
  std::u16string utf16(bytes.size() / sizeof(char16_t), 0);
  std::memcpy(utf16.data(), bytes.data(), sizeof(char16_t) * utf16.size());
  bytes = transcoded = boost::locale::conv::utf_to_utf<char>(utf16);
}

std::vector<std::string> TextMetadata::prepareResult(CloudFile& file, InputCloudSize /*input_size*/,
                                                     FileFormat output_format) const {
  const bool has_inferred_names = headers.empty() && !has_scanner_grids && columns.size() > 3;
  if (!has_inferred_names || output_format == file.format) return {};
  return {std::format("the input has no header, so its columns were read as {}; add a header to name them",
                      joinColumnNames())};
}

std::vector<std::string> TextMetadata::listLosses(const CloudFile& file, FileFormat output_format) const {
  const bool is_output_text = getFormatInfo(output_format).capabilities.is_text;
  std::vector<std::string> notes;
  for (const TextColumn& column : columns) {
    if (!is_output_text && column.has_strings)
      notes.push_back(formatLossNote("the strings in the column " + quoteExcerpt(column.name), ".csv"));
    if (!is_output_text && column.exceeds_double_precision)
      notes.push_back(formatLossNote("the last digits of the column " + quoteExcerpt(column.name), ".csv"));
  }
  if (output_format != file.format && (has_comments_between_rows || scans.size() > 1))
    notes.push_back(formatLossNote("the comments and scan boundaries between the rows", "the input format"));
  return notes;
}

ByteRange TextMetadata::getRowRange(const std::uint8_t* record) const {
  return loadValue<ByteRange>(record + row_field_offset);
}

std::string TextMetadata::joinColumnNames() const {
  std::string names;
  for (const TextColumn& column : columns) names += (names.empty() ? "" : " ") + column.name;
  return names;
}

}  // namespace pcl::learned
