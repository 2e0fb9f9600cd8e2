#include "io/record_writing.h"

#include "base/buffer.h"
#include "base/parallel.h"
#include "cloud/field_types.h"
#include "io/byte_range.h"

namespace pcl::learned {
namespace {

bool isDirectCopy(const RecordSegment& segment) {
  return segment.constant.empty() && segment.indirect_buffer == nullptr;
}

std::string_view getSegmentBytes(const RecordSegment& segment, const std::uint8_t* record) {
  if (isDirectCopy(segment)) return {reinterpret_cast<const char*>(record) + segment.offset, segment.size};
  if (segment.indirect_buffer == nullptr) return segment.constant;
  return loadValue<ByteRange>(record + segment.offset).getBytes(*segment.indirect_buffer);
}

/// Most segments are one float or one byte, for which a variable-size memcpy would dominate the time.
char* appendBytes(std::string_view bytes, char* end) {
  if (bytes.size() == sizeof(float))
    std::memcpy(end, bytes.data(), sizeof(float));
  else if (bytes.size() == 1)
    *end = bytes.front();
  else
    std::memcpy(end, bytes.data(), bytes.size());
  return end + bytes.size();
}

}  // namespace

void forEachBlock(const CloudFile& file, std::size_t block_size,
                  const std::function<void(const Records&, std::size_t, std::size_t)>& visit) {
  file.forEachBatch([&](const Records& records) {
    for (std::size_t begin = 0; begin < records.size(); begin += block_size)
      visit(records, begin, std::min(records.size(), begin + block_size));
  });
}

void writeBinaryRecords(const CloudFile& file, const std::vector<RecordSegment>& segments,
                        std::ostream& out) {
  std::vector<RecordSegment> merged;
  std::size_t max_record_bytes = 0;
  for (const RecordSegment& segment : segments) {
    max_record_bytes += segment.size + segment.constant.size();
    if (!merged.empty() && isDirectCopy(merged.back()) && isDirectCopy(segment) &&
        merged.back().offset + merged.back().size == segment.offset)
      merged.back().size += segment.size;
    else
      merged.push_back(segment);
  }
  if (max_record_bytes == 0) return;
  const std::size_t block_size = 1 + kWriteBlockBytes / max_record_bytes;
  Buffer<char> block(block_size * max_record_bytes);
  forEachBlock(file, block_size, [&](const Records& records, std::size_t begin, std::size_t end) {
    char* next = block.data();
    for (std::size_t i = begin; i < end; ++i) {
      const std::uint8_t* record = records[i];
      for (const RecordSegment& segment : merged) next = appendBytes(getSegmentBytes(segment, record), next);
    }
    out.write(block.data(), next - block.data());
  });
}

void writeTextRows(const CloudFile& file, const Records& records, const RowFormatter& format_rows,
                   std::ostream& out) {
  constexpr std::size_t kTasksPerBlock = 32;
  const std::size_t task_size = 1 + kWriteBlockBytes / kTasksPerBlock / records.point_step;  // records
  std::array<std::string, kTasksPerBlock> texts;
  for (std::size_t first = 0; first < records.size(); first += kTasksPerBlock * task_size) {
    parallelForRanges(std::min(records.size() - first, kTasksPerBlock * task_size), task_size,
                      [&](std::size_t begin, std::size_t end) {
                        std::string text = std::move(texts[begin / task_size]);  // avoids false sharing
                        format_rows(first + begin, first + end, text);
                        texts[begin / task_size] = std::move(text);
                      });
    for (std::string& text : texts) {
      out << text;
      text.clear();
    }
    file.releasePages();
  }
}

}  // namespace pcl::learned
