#include "io/laz.h"

#include <lazperf/lazperf.hpp>
#include <lazperf/vlr.hpp>

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <format>
#include <utility>

#include "base/parallel.h"
#include "io/child_process.h"
#include "io/las_metadata.h"

namespace pcl::learned {
namespace {

constexpr std::uint32_t kPointsPerChunk = 50000;
constexpr std::uint32_t kVariableChunks = 0xFFFFFFFF;
// The point data starts with the file offset of the chunk table, which starts with a version and a count.
constexpr las::HeaderValue<std::uint64_t> kChunkTableOffset{0};
constexpr las::HeaderValue<std::uint32_t> kChunkCount{4};
constexpr std::size_t kTableOffsetBytes = 8;
constexpr std::size_t kTableHeaderBytes = 8;

[[noreturn]] void throwCorruptData() {
  throw std::runtime_error("the compressed points are truncated or corrupt");
}

std::size_t countExtraBytes(const LasMetadata& metadata) {
  return las::kPointSize.read(metadata.header) - las::PointFormat(metadata.getPointFormat()).size;
}

lazperf::laz_vlr makeCompressionVlr(const LasMetadata& metadata) {
  const int format = metadata.getPointFormat();
  if (format == 4 || format == 5 || format > 8)
    throw std::runtime_error(
        std::format("laz-perf does not support the waveforms of point format {}; use .las", format));
  return {format, static_cast<int>(countExtraBytes(metadata)), kPointsPerChunk};
}

/// Returns a callback that consumes bytes from the front of `remaining_bytes`.
lazperf::InputCb makeConsumer(std::string_view& remaining_bytes) {
  return [&remaining_bytes](unsigned char* bytes, std::size_t count) {
    if (count > remaining_bytes.size()) throwCorruptData();
    std::copy_n(remaining_bytes.begin(), count, bytes);
    remaining_bytes.remove_prefix(count);
  };
}

lazperf::OutputCb makeAppender(std::string& output) {
  return [&output](const unsigned char* bytes, std::size_t count) {
    output.append(reinterpret_cast<const char*>(bytes), count);
  };
}

constexpr int kFirstLayeredFormat = las::kFirstExtendedFormat;

/// A layered chunk contains its first point, its point count, the layer sizes and the layers. Throws if the
/// sizes are inconsistent, since laz-perf does not validate them.
std::vector<std::string_view> splitLayers(std::string_view chunk, int format, std::size_t extra_bytes,
                                          std::size_t point_count) {
  constexpr std::size_t kBaseLayerCount = 9;  // color, near infrared and each extra byte add one
  const las::HeaderValue<std::uint32_t> chunk_header{las::PointFormat(format).size + extra_bytes};
  std::vector<std::string_view> layers(kBaseLayerCount + (format - kFirstLayeredFormat) + extra_bytes);
  std::size_t offset = chunk_header.offset + sizeof(std::uint32_t) * (1 + layers.size());
  if (chunk.size() < offset || chunk_header.read(chunk) != point_count) throwCorruptData();
  for (std::size_t i = 0; i < layers.size(); ++i) {
    const std::size_t size = chunk_header.read(chunk, 1 + i);
    if (size > chunk.size() - offset) throwCorruptData();
    layers[i] = chunk.substr(std::exchange(offset, offset + size), size);
  }
  if (offset != chunk.size()) throwCorruptData();
  return layers;
}

/// Frees the pages that lie wholly within `bytes`.
void releasePages(std::string_view bytes) {
  const auto page_size = static_cast<std::size_t>(getpagesize());
  void* first = const_cast<char*>(bytes.data());
  std::size_t size = bytes.size();
  if (std::align(page_size, 1, first, size) != nullptr)
    madvise(first, size - size % page_size, MADV_DONTNEED);
}

struct LazChunk {
  std::string_view bytes;
  std::size_t point_count;
};

/// Throws unless the compression VLR describes the encoding that laz-perf implements.
lazperf::laz_vlr readCompressionVlr(const LasMetadata& metadata) {
  const lazperf::laz_vlr expected = makeCompressionVlr(metadata);
  const auto vlr_entry = std::ranges::find_if(
      metadata.vlrs, [](const las::Vlr& vlr) { return vlr.hasType(las::kCompressionVlr); });
  constexpr las::HeaderValue<std::uint16_t> kItemCount{32};
  constexpr std::size_t kItemsStart = 34;
  constexpr std::size_t kItemBytes = 6;
  if (vlr_entry == metadata.vlrs.end() || vlr_entry->payload.size() < kItemsStart ||
      vlr_entry->payload.size() < kItemsStart + kItemBytes * kItemCount.read(vlr_entry->payload))
    throw std::runtime_error("the LASzip VLR is missing or incomplete");
  lazperf::laz_vlr actual;
  actual.fill(vlr_entry->payload.data(), vlr_entry->payload.size());
  if (actual.compressor != expected.compressor ||
      !std::ranges::equal(actual.items, expected.items, [](const auto& a, const auto& b) {
        return a.type == b.type && a.size == b.size && a.version == b.version;
      }))
    throw std::runtime_error("laz-perf does not support this version of LAZ; convert it to .las with LASzip");
  return actual;
}

/// Returns the chunks that have points. Throws unless those add up to `count`.
std::vector<LazChunk> readChunkTable(std::string_view file, std::string_view point_bytes, std::size_t count,
                                     std::size_t record_size, std::uint32_t chunk_size) {
  constexpr std::size_t kEmptyDataBytes = kTableOffsetBytes + kTableHeaderBytes;
  if (count == 0 && point_bytes.size() <= kEmptyDataBytes) return {};
  if (point_bytes.size() < kEmptyDataBytes) throwCorruptData();
  std::size_t table_start = kChunkTableOffset.read(point_bytes);
  if (table_start == UINT64_MAX)  // written to a pipe, so the offset is at the end
    table_start = kChunkTableOffset.read(file.substr(file.size() - kTableOffsetBytes));
  table_start -= point_bytes.data() - file.data();
  if (table_start < kTableOffsetBytes || table_start > point_bytes.size() - kTableHeaderBytes)
    throwCorruptData();
  std::string_view table = point_bytes.substr(table_start + kTableHeaderBytes);
  std::string_view remaining_bytes = point_bytes.substr(kTableOffsetBytes, table_start - kTableOffsetBytes);
  const std::size_t chunk_count = kChunkCount.read(point_bytes.substr(table_start));
  // No encoder starts with four bytes of 0xFF, and laz-perf reads out of bounds after them.
  if (chunk_count > remaining_bytes.size() + 1 || table.starts_with("\xFF\xFF\xFF\xFF")) throwCorruptData();
  const auto throw_excess_data = [declared_count = count] {
    throw std::runtime_error(std::format(
        "the file has more data than its header declares: the point count is {}", declared_count));
  };
  if (count == 0 && remaining_bytes.size() >= record_size) throw_excess_data();
  if (count == 0) return {};
  const bool has_variable_size = chunk_size == kVariableChunks;
  std::vector<LazChunk> chunks;
  for (const lazperf::chunk& entry :
       lazperf::decompress_chunk_table(makeConsumer(table), chunk_count, has_variable_size)) {
    const std::size_t size = has_variable_size ? entry.count : std::min<std::size_t>(chunk_size, count);
    constexpr std::size_t kMaxPointsPerByte = 2048;  // the coder's best is about 1000
    if (entry.offset > remaining_bytes.size() || size > kMaxPointsPerByte * entry.offset) throwCorruptData();
    if (size > count || (size == 0 && !has_variable_size && entry.offset >= record_size)) throw_excess_data();
    if (size > 0) chunks.push_back({remaining_bytes.substr(0, entry.offset), size});
    remaining_bytes.remove_prefix(entry.offset);
    count -= size;
  }
  if (count > 0) throwCorruptData();
  if (remaining_bytes.size() >= record_size) throw_excess_data();
  return chunks;
}

/// laz-perf reads out of bounds if a layer is corrupt, so it decodes in a child process. It does not detect
/// corruption either, so this process concurrently re-encodes the points and compares the bytes.
class LazPerfDecoder {
 public:
  LazPerfDecoder(std::vector<LazChunk> chunks, int format, std::size_t extra_bytes)
      : chunks_(std::move(chunks)), format_(format), extra_bytes_(extra_bytes) {}

  void read(std::span<std::uint8_t> records) {
    while (!records.empty()) {
      const LazChunk& chunk = chunks_.at(chunk_index_);
      const std::size_t count =
          std::min({records.size() / record_size_, chunk.point_count - decoded_count_, block_size_});
      const std::span<std::uint8_t> block = records.first(count * record_size_);
      if (!decoder_.readBytes(block)) throwCorruptData();
      records = records.subspan(block.size());
      decoded_count_ += count;
      if (format_ >= kFirstLayeredFormat) verifyBlock(chunk, block);
      if (decoded_count_ < chunk.point_count) continue;
      decoded_count_ = 0;
      ++chunk_index_;
    }
  }

 private:
  static constexpr std::size_t kBlockBytes = 1 << 16;

  std::vector<std::string_view> getLayers(std::string_view bytes, const LazChunk& chunk) const {
    return splitLayers(bytes, format_, extra_bytes_, chunk.point_count);
  }

  void decodeChunks(const ChildProcess::Writer& write) const {
    const bool is_layered = format_ >= kFirstLayeredFormat;
    std::vector<char> block;
    for (const LazChunk& chunk : chunks_) {
      if (is_layered) getLayers(chunk.bytes, chunk);
      std::string_view remaining_bytes = chunk.bytes;
      const auto decoder =
          lazperf::build_las_decompressor(makeConsumer(remaining_bytes), format_, extra_bytes_);
      for (std::size_t remaining = chunk.point_count; remaining > 0;) {
        const std::size_t count = std::min(remaining, block_size_);
        block.resize(count * record_size_);
        for (std::size_t i = 0; i < count; ++i) decoder->decompress(&block[i * record_size_]);
        remaining -= count;
        // Corruption desynchronizes the decoder, so that it does not stop at the chunk's end.
        if (remaining == 0 && !is_layered && !remaining_bytes.empty()) throwCorruptData();
        write(block);
      }
      releasePages(chunk.bytes);
    }
  }

  void verifyBlock(const LazChunk& chunk, std::span<const std::uint8_t> block) {
    if (!encoder_) encoder_ = lazperf::build_las_compressor(makeAppender(encoded_), format_, extra_bytes_);
    for (std::size_t offset = 0; offset < block.size(); offset += record_size_)
      encoder_->compress(reinterpret_cast<const char*>(&block[offset]));
    if (decoded_count_ < chunk.point_count) return;
    std::exchange(encoder_, nullptr)->done();
    // An encoder may leave out a layer whose values never change, or write it.
    if (!std::ranges::equal(
            getLayers(chunk.bytes, chunk), getLayers(encoded_, chunk),
            [](std::string_view a, std::string_view b) { return a.empty() || b.empty() || a == b; }))
      throwCorruptData();
    encoded_.clear();
  }

  const std::vector<LazChunk> chunks_;
  const int format_;
  const std::size_t extra_bytes_;
  const std::size_t record_size_ = las::PointFormat(format_).size + extra_bytes_;
  const std::size_t block_size_ = kBlockBytes / record_size_;  // in points
  std::size_t chunk_index_ = 0;
  std::size_t decoded_count_ = 0;  // points of the current chunk
  std::string encoded_;
  lazperf::las_compressor::ptr encoder_;
  const ChildProcess decoder_{[this](const ChildProcess::Writer& write) { decodeChunks(write); }};
};

class LazPerfEncoder final : public LazEncoder {
 public:
  LazPerfEncoder(const LasMetadata& metadata, std::ostream& out)
      : out_(out),
        start_position_(out.tellp()),
        format_(metadata.getPointFormat()),
        extra_bytes_(countExtraBytes(metadata)),
        record_size_(las::kPointSize.read(metadata.header)) {
    out << std::string(kTableOffsetBytes, '\0');
  }

  void writeRecords(std::string_view packed_records) override {
    constexpr std::size_t kMaxPendingBytes = 16 << 20;
    const std::size_t group_bytes =
        chunk_bytes_ * std::clamp<std::size_t>(kMaxPendingBytes / chunk_bytes_, 1, omp_get_max_threads());
    pending_records_ += packed_records;
    while (pending_records_.size() >= group_bytes) writeChunks(group_bytes);
  }

  void finish() override {
    writeChunks(pending_records_.size());
    std::string table_offset(kTableOffsetBytes, '\0');
    kChunkTableOffset.write(table_offset, std::streamoff(out_.tellp()));
    out_.seekp(start_position_) << table_offset;
    std::string table(kTableHeaderBytes, '\0');
    kChunkCount.write(table, compressed_sizes_.size());
    if (!compressed_sizes_.empty()) lazperf::compress_chunk_table(makeAppender(table), compressed_sizes_);
    out_.seekp(0, std::ios::end) << table;
  }

 private:
  /// Compresses the first `byte_count` pending bytes, one chunk per thread.
  void writeChunks(std::size_t byte_count) {
    std::vector<std::string> chunks((byte_count + chunk_bytes_ - 1) / chunk_bytes_);
    parallelForRanges(byte_count, chunk_bytes_, [&](std::size_t begin, std::size_t end) {
      std::string chunk;
      const auto encoder = lazperf::build_las_compressor(makeAppender(chunk), format_, extra_bytes_);
      for (std::size_t offset = begin; offset < end; offset += record_size_)
        encoder->compress(&pending_records_[offset]);
      encoder->done();
      chunks[begin / chunk_bytes_] = std::move(chunk);
    });
    for (const std::string& chunk : chunks) {
      compressed_sizes_.push_back(chunk.size());
      out_ << chunk;
    }
    pending_records_.erase(0, byte_count);
  }

  std::ostream& out_;
  const std::streampos start_position_;
  const int format_;
  const std::size_t extra_bytes_;
  const std::size_t record_size_;
  const std::size_t chunk_bytes_ = kPointsPerChunk * record_size_;
  std::string pending_records_;
  std::vector<std::uint32_t> compressed_sizes_;
};

class LazPerfCodec final : public LazCodec {
 public:
  LazPointData openPoints(std::string_view file_bytes, std::string_view point_bytes, std::size_t point_count,
                          const LasMetadata& metadata) const override {
    const lazperf::laz_vlr vlr = readCompressionVlr(metadata);
    const auto start_decoding =
        [chunks = readChunkTable(file_bytes, point_bytes, point_count, las::kPointSize.read(metadata.header),
                                 vlr.chunk_size),
         format = metadata.getPointFormat(), extra_bytes = countExtraBytes(metadata)] {
          return std::bind_front(&LazPerfDecoder::read,
                                 std::make_shared<LazPerfDecoder>(chunks, format, extra_bytes));
        };
    // `num_points` counts LASzip's own extended records.
    return {.has_lax_index = static_cast<std::int64_t>(vlr.num_points) > 0, .start_decoding = start_decoding};
  }

  std::string makeVlrPayload(const LasMetadata& metadata) const override {
    return {std::from_range, makeCompressionVlr(metadata).data()};
  }

  std::unique_ptr<LazEncoder> makeEncoder(const LasMetadata& metadata, std::ostream& out) const override {
    return std::make_unique<LazPerfEncoder>(metadata, out);
  }
};

}  // namespace

const LazCodec& getLazCodec() {
  static const LazPerfCodec kCodec;
  return kCodec;
}

}  // namespace pcl::learned
