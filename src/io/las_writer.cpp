#include <format>

#include "cloud/columns.h"
#include "cloud/field_types.h"
#include "io/las.h"
#include "io/las_plan.h"
#include "io/laz.h"
#include "io/metric_frame.h"
#include "io/record_writing.h"

namespace pcl::learned {
namespace {

using namespace las;

/// Returns the name of the spatial index that `vlr` belongs to, or an empty string.
std::string_view getSpatialIndexName(const Vlr& vlr) {
  const std::string user_id = Vlr::kUserId.read(vlr.header);
  if (user_id == "copc" || user_id == "entwine") return "COPC";
  return vlr.hasType(kLaxIndexVlr) ? "LAX" : "";
}

std::string encodeVlr(const VlrType& type, const std::string& payload) {
  std::string header(Vlr::kHeaderBytes, '\0');
  Vlr::kUserId.write(header, std::string(type.user_id));
  Vlr::kRecordId.write(header, type.record_id);
  Vlr::kLength.write(header, payload.size());
  return header + payload;
}

/// The state of writing one file.
class LasSerializer {
 public:
  LasSerializer(const CloudFile& file, const LazCodec* codec, std::ostream& out)
      : file_(file), codec_(codec), out_(out), plan_(file) {
    if (metadata_.has_lax_index) omitted_indexes_.emplace("LAX");
  }

  void writeFile() {
    out_ << header_;
    std::size_t vlr_count = copyValidVlrs(metadata_.vlrs);
    const auto write_vlr = [&](const VlrType& type, const std::string& payload) {
      out_ << encodeVlr(type, payload);
      ++vlr_count;
    };
    if (!plan_.descriptors.empty()) write_vlr(kExtraBytesVlr, plan_.descriptors);
    if (codec_ != nullptr) write_vlr(kCompressionVlr, codec_->makeVlrPayload(metadata_));
    out_ << metadata_.padding;
    kVlrCount.write(header_, vlr_count);
    kPointDataOffset.write(header_, getFileOffset());
    kPointFormat.write(header_, format_.number | (codec_ != nullptr ? kCompressedFlag : 0));
    writePointRecords();
    const std::size_t extended_offset = getFileOffset();
    const std::size_t extended_count = copyValidVlrs(metadata_.extended_vlrs);
    if (metadata_.getMinorVersion() >= 4) {
      kExtendedVlrOffset.write(header_, extended_count > 0 ? extended_offset : 0);
      kExtendedVlrCount.write(header_, extended_count);
    }
    updateCountsAndBounds();
    out_.seekp(0) << header_;
    out_.seekp(0, std::ios::end);
  }

  void appendNotes(std::vector<std::string>& notes) const {
    for (const std::string_view name : omitted_indexes_)
      notes.push_back(
          std::format("the output omits the {} index, which is stale; rebuild it if needed", name));
    if (counts_[0] < file_.size())
      notes.push_back(formatLossNote(std::format("{} non-finite points", file_.size() - counts_[0]), ".pcd"));
    if ((kGlobalEncoding.read(header_) & kExternalWaveformsFlag) != 0)
      notes.emplace_back("the waveforms are in a .wdp file, which you must copy to the output's name");
  }

 private:
  std::size_t getFileOffset() { return static_cast<std::size_t>(out_.tellp()); }

  /// Returns the number of records written.
  std::size_t copyValidVlrs(const std::vector<Vlr>& vlrs) {
    constexpr std::size_t kCopyBlockBytes = 4 << 20;  // bounds the resident memory for waveform data
    std::size_t count = 0;
    for (const Vlr& vlr : vlrs) {
      if (const std::string_view index_name = getSpatialIndexName(vlr); !index_name.empty()) {
        omitted_indexes_.insert(index_name);
        continue;
      }
      if (vlr.hasType(kCompressionVlr) || (vlr.hasType(kExtraBytesVlr) && !plan_.descriptors.empty()))
        continue;
      if (vlr.hasType(kWaveformVlr) && metadata_.getMinorVersion() >= 3)
        kWaveformOffset.write(header_, getFileOffset());
      out_ << vlr.header;
      for (std::size_t offset = 0; offset < vlr.payload.size(); offset += kCopyBlockBytes) {
        out_ << vlr.payload.substr(offset, kCopyBlockBytes);
        file_.releasePages();
      }
      ++count;
    }
    return count;
  }

  void packRecord(const std::uint8_t* record, const Eigen::Vector3d& point, char* packed) {
    const Eigen::Array3i quantized =
        ((point.array() - offsets_) / scales_).round().max(INT32_MIN).min(INT32_MAX).cast<int>();
    box_.extend((quantized.cast<double>() * scales_ + offsets_).matrix());
    std::memcpy(packed, quantized.data(), kPositionBytes);
    for (const auto& [source_offset, source_type, byte_count, target, gain, bias] : plan_.field_mappings) {
      const std::uint8_t* source = record + source_offset;
      char* destination = packed + target.offset;
      if (target.bit_count != 0) {
        const int value = source_type == PCLPointField::UINT8
                              ? *source
                              : static_cast<int>(loadAsDouble(source, source_type));
        const int mask = ((1 << target.bit_count) - 1) << target.bit_offset;
        *destination = static_cast<char>((*destination & ~mask) | value << target.bit_offset);
      } else if (source_type == target.type && gain == 1) {
        std::memcpy(destination, source, byte_count);
      } else {
        const double value = gain * loadAsDouble(source, source_type) + bias;
        visitType(target.type, [&]<class T>(T) { storeValue(destination, convertSaturated<T>(value)); });
      }
    }
    const Field& return_field = format_.getReturnNumberField();
    ++counts_[0];
    if (const int number = packed[return_field.offset] & ((1 << return_field.bit_count) - 1); number > 0)
      ++counts_[number];
  }

  void writePointRecords() {
    const VectorColumn positions = VectorColumn::findPositions(file_.cloud.fields);
    const std::unique_ptr<LazEncoder> encoder =
        codec_ != nullptr ? codec_->makeEncoder(metadata_, out_) : nullptr;
    const std::size_t record_bytes = plan_.default_record.size();
    std::string block;
    forEachBlock(file_, kWriteBlockBytes / record_bytes,
                 [&](const Records& records, std::size_t begin, std::size_t end) {
                   block.clear();
                   for (std::size_t i = begin; i < end; ++i) {
                     const Eigen::Vector3d point = positions.read(records[i]);
                     if (!point.allFinite()) continue;
                     block += plan_.default_record;
                     packRecord(records[i], point, &block[block.size() - record_bytes]);
                   }
                   if (encoder)
                     encoder->writeRecords(block);
                   else
                     out_ << block;
                 });
    if (encoder) encoder->finish();
  }

  void updateCountsAndBounds() {
    const bool has_64_bit_counts = metadata_.getMinorVersion() >= 4;
    const bool has_legacy_counts =
        !has_64_bit_counts || (format_.number < kFirstExtendedFormat && kLegacyCounts.read(header_) != 0);
    for (std::size_t i = 0; i <= kMaxLegacyReturnCount; ++i)
      kLegacyCounts.write(header_, has_legacy_counts ? counts_[i] : 0, i);
    for (std::size_t i = 0; has_64_bit_counts && i < counts_.size(); ++i)
      kCounts.write(header_, counts_[i], i);
    if (box_.isEmpty()) box_.extend(Eigen::Vector3d::Zero());
    for (int axis = 0; axis < 3; ++axis) {
      kBounds.write(header_, box_.max()[axis], 2 * axis);
      kBounds.write(header_, box_.min()[axis], 2 * axis + 1);
    }
  }

  const CloudFile& file_;
  const LazCodec* codec_;
  std::ostream& out_;
  const LasPlan plan_;
  const LasMetadata& metadata_ = plan_.metadata;
  std::string header_ = metadata_.header;
  const PointFormat format_{metadata_.getPointFormat()};
  const Eigen::Array3d scales_ = metadata_.readVector(kScales);
  const Eigen::Array3d offsets_ = metadata_.readVector(kOffsets);
  Eigen::AlignedBox3d box_;
  std::array<std::uint64_t, 1 + kMaxReturnCount> counts_{};  // all points, then each return
  std::set<std::string_view> omitted_indexes_;
};

class LasWriter final : public CloudWriter {
 public:
  explicit LasWriter(const LazCodec* codec) : codec_(codec) {}

  void write(const CloudFile& file, std::ostream& out, std::vector<std::string>& notes) const override {
    LasSerializer serializer(file, codec_, out);
    serializer.writeFile();
    serializer.appendNotes(notes);
  }

  void checkCanWrite(const CloudFile& file) const override {
    const auto* metadata = file.findMetadata<LasMetadata>();
    if (metadata != nullptr && codec_ != nullptr) codec_->makeVlrPayload(*metadata);
  }

  double getMaxRoundingError(const CloudFile& file) const override {
    if (!file.coordinate_steps) return 0;
    const Eigen::Array3d unit_lengths =
        file.metric_frame ? file.metric_frame->getUnitLengths() : Eigen::Array3d::Ones();
    return (*file.coordinate_steps * unit_lengths).matrix().norm() / 2;
  }

 private:
  const LazCodec* codec_;
};

}  // namespace

std::unique_ptr<CloudWriter> makeLasWriter(const LazCodec* codec) {
  return std::make_unique<LasWriter>(codec);
}

}  // namespace pcl::learned
