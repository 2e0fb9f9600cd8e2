#pragma once

#include <ostream>

#include "io/cloud_file.h"

// What the writers share. They encode one block of records at a time and write it with one call.
namespace pcl::learned {

constexpr std::size_t kWriteBlockBytes = 1 << 20;

/// Calls `visit(records, begin, end)` for consecutive blocks of at most `block_size` records of `file`.
void forEachBlock(const CloudFile& file, std::size_t block_size,
                  const std::function<void(const Records&, std::size_t, std::size_t)>& visit);

/// A part of each output record: `size` bytes of the input record, or `constant` if that is not empty.
struct RecordSegment {
  std::size_t offset = 0;
  std::size_t size = 0;
  std::string constant = {};
  /// If set, the input record has a `ByteRange` of this buffer at `offset`, of at most `size` bytes.
  const std::string* indirect_buffer = nullptr;
};

void writeBinaryRecords(const CloudFile& file, const std::vector<RecordSegment>& segments, std::ostream& out);

/// Appends the rows of the records from `begin` to `end` to `text`. It is called concurrently.
using RowFormatter = std::function<void(std::size_t begin, std::size_t end, std::string& text)>;

/// Writes the rows of `records`, a batch of `file`, in order.
void writeTextRows(const CloudFile& file, const Records& records, const RowFormatter& format_rows,
                   std::ostream& out);

}  // namespace pcl::learned
