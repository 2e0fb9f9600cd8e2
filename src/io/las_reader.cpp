#include <format>
#include <utility>

#include "base/control_characters.h"
#include "io/cursor.h"
#include "io/las.h"
#include "io/las_metadata.h"
#include "io/laz.h"
#include "io/record_reading.h"

namespace pcl::learned {
namespace {

using namespace las;

std::string readLasHeader(std::string_view bytes) {
  constexpr int kMaxMinorVersion = 5;
  if (!bytes.starts_with("LASF")) throw std::runtime_error("the file does not start with 'LASF'");
  const std::string_view start = sliceBytes(bytes, 0, getHeaderSize(0));
  const int minor_version = kMinorVersion.read(start);
  if (kMajorVersion.read(start) != 1 || minor_version > kMaxMinorVersion)
    throw std::runtime_error(std::format("the version must be from LAS 1.0 to 1.{}, got LAS {}.{}",
                                         kMaxMinorVersion, kMajorVersion.read(start), minor_version));
  const std::size_t size = kHeaderSize.read(start);
  // Some writers label the header of LAS 1.2 as 1.3, which adds only the offset of the waveforms.
  const bool lacks_waveform_offset =
      minor_version == 3 && size >= getHeaderSize(2) && size < getHeaderSize(3);
  if ((size < getHeaderSize(minor_version) && !lacks_waveform_offset) || kPointDataOffset.read(start) < size)
    throw std::runtime_error(
        std::format("the header size {} and point data offset {} are invalid for LAS 1.{}", size,
                    kPointDataOffset.read(start), minor_version));
  std::string header(sliceBytes(bytes, 0, size));
  if (lacks_waveform_offset) header.insert(getHeaderSize(2), getHeaderSize(3) - getHeaderSize(2), '\0');
  return header;
}

std::vector<Vlr> readVlrs(std::string_view bytes, std::size_t& offset, std::size_t count, bool is_extended) {
  const auto read_bytes = [&](std::size_t size) {
    return sliceBytes(bytes, std::exchange(offset, offset + size), size);
  };
  std::vector<Vlr> vlrs;
  while (vlrs.size() < count) {
    const std::string_view header = read_bytes(is_extended ? Vlr::kExtendedHeaderBytes : Vlr::kHeaderBytes);
    vlrs.push_back(
        {header, read_bytes(is_extended ? Vlr::kExtendedLength.read(header) : Vlr::kLength.read(header))});
  }
  return vlrs;
}

/// Stores the VLRs and extended VLRs in `metadata`. Returns the point data between them.
std::string_view readAllVlrs(std::string_view bytes, LasMetadata& metadata) {
  const std::string& header = metadata.header;
  const std::string_view preamble = sliceBytes(bytes, 0, kPointDataOffset.read(header));
  std::size_t offset = kHeaderSize.read(header);
  metadata.vlrs = readVlrs(preamble, offset, kVlrCount.read(header), false);
  metadata.padding = preamble.substr(offset);

  std::size_t points_end = bytes.size();
  const auto read_extended = [&](std::size_t start, std::size_t count) {
    if (start < preamble.size())
      throw std::runtime_error(std::format("the extended VLR offset {} precedes the point data", start));
    points_end = std::min(points_end, start);
    metadata.extended_vlrs.append_range(readVlrs(bytes, start, count, true));
  };
  if (metadata.getMinorVersion() >= 4 && kExtendedVlrCount.read(header) > 0)
    read_extended(kExtendedVlrOffset.read(header), kExtendedVlrCount.read(header));
  // LAS 1.3 has this one extended record, and does not count it.
  const std::size_t waveform_offset =
      metadata.getMinorVersion() >= 3 && (kGlobalEncoding.read(header) & kInternalWaveformsFlag) != 0
          ? kWaveformOffset.read(header)
          : 0;
  if (waveform_offset != 0 && std::ranges::none_of(metadata.extended_vlrs, [&](const Vlr& vlr) {
        return static_cast<std::size_t>(vlr.header.data() - bytes.data()) == waveform_offset;
      }))
    read_extended(waveform_offset, 1);
  return bytes.substr(preamble.size(), points_end - preamble.size());
}

/// Returns a field for each descriptor, or none if they are invalid or exceed `bytes`.
std::vector<PCLPointField> parseDescriptors(std::string_view descriptors, std::size_t bytes) {
  constexpr unsigned kTypeCount = kExtraByteTypes.size();
  constexpr unsigned kMaxValueCount = 3;
  std::vector<PCLPointField> fields;
  for (; descriptors.size() >= ExtraBytes::kDescriptorBytes;
       descriptors.remove_prefix(ExtraBytes::kDescriptorBytes)) {
    const unsigned type = ExtraBytes::kType.read(descriptors);
    if (type > kMaxValueCount * kTypeCount) return {};
    // Types 11 to 30 are pairs and triples, which older files may have.
    const PCLPointField field{
        replaceControlCharacters(ExtraBytes::kName.read(descriptors)), 0,
        type == 0 ? std::uint8_t{PCLPointField::UINT8} : kExtraByteTypes[(type - 1) % kTypeCount],
        type == 0 ? ExtraBytes::kOptions.read(descriptors) : 1 + (type - 1) / kTypeCount};
    if (field.count == 0 || getFieldByteCount(field) > bytes) return {};
    bytes -= getFieldByteCount(field);
    fields.push_back(field);
  }
  return fields;
}

void declareExtraFields(LasMetadata& metadata, std::size_t bytes, PCLPointCloud2& cloud) {
  const auto declare = [&](const PCLPointField& field, std::string descriptor) {
    std::string name = field.name.empty() || field.name == "_" ? "extra" : field.name;
    while (findField(cloud.fields, name) != nullptr)
      name += std::format("_{}", metadata.extra_fields.size() + 1);
    declareField(cloud, name, field.datatype, field.count);
    metadata.extra_fields.push_back({std::move(descriptor), name});
    bytes -= getFieldByteCount(field);
  };
  constexpr std::size_t kMaxDescriptorVlrBytes = 1 << 20;
  std::string descriptors;
  for (const auto* vlrs : {&metadata.vlrs, &metadata.extended_vlrs})
    for (const Vlr& vlr : *vlrs)
      if (vlr.hasType(kExtraBytesVlr)) descriptors += vlr.payload.substr(0, kMaxDescriptorVlrBytes);
  for (const PCLPointField& field : parseDescriptors(descriptors, bytes))
    declare(field, descriptors.substr(metadata.extra_fields.size() * ExtraBytes::kDescriptorBytes,
                                      ExtraBytes::kDescriptorBytes));
  while (bytes > 0) {
    const auto size = static_cast<uindex_t>(std::min<std::size_t>(bytes, UINT8_MAX));
    declare({"extra", 0, PCLPointField::UINT8, size},
            ExtraBytes::makeDescriptor(std::format("extra_{}", metadata.extra_fields.size() + 1), 0, size));
  }
}

void unpackRecords(const std::uint8_t* packed, const LasMetadata& metadata, const PointFormat& format,
                   PCLPointCloud2& batch) {
  const Eigen::Array3d scales = metadata.readVector(kScales);
  const Eigen::Array3d offsets = metadata.readVector(kOffsets);
  const std::size_t size = kPointSize.read(metadata.header);
  // The fields after the last bit field have the same layout in the file and in the cloud.
  const auto first_verbatim =
      std::find_if(format.fields.rbegin(), format.fields.rend(), [](const Field& field) {
        return field.bit_count != 0;
      }).base();
  for (std::size_t i = 0; i < batch.width; ++i, packed += size) {
    std::uint8_t* next = &batch.data[i * batch.point_step];
    Eigen::Array3i quantized;
    std::memcpy(quantized.data(), packed, kPositionBytes);
    const Eigen::Array3d position = quantized.cast<double>() * scales + offsets;
    std::memcpy(next, position.data(), sizeof position);
    next =
        std::copy_n(packed + kPositionBytes, sizeof(std::uint16_t), next + sizeof position);  // the intensity
    for (auto field = format.fields.begin() + 1; field != first_verbatim; ++field)
      *next++ = packed[field->offset] >> field->bit_offset & ((1 << field->bit_count) - 1);
    std::copy(packed + first_verbatim->offset, packed + size, next);
  }
}

void checkScalesAndOffsets(const LasMetadata& metadata) {
  constexpr double kMinScale = 1e-30;  // coordinate units
  constexpr double kMaxScale = 1e30;
  constexpr double kMaxOffsetSteps = 1e15;  // multiples of the scale, which doubles resolve
  const Eigen::Array3d scales = metadata.readVector(kScales).abs();
  const Eigen::Array3d offsets = metadata.readVector(kOffsets).abs();
  for (int axis = 0; axis < 3; ++axis)
    if (!(scales[axis] > kMinScale && scales[axis] < kMaxScale &&
          offsets[axis] < kMaxOffsetSteps * scales[axis]))
      throw std::runtime_error(
          std::format("the scales or offsets are out of range: {} has the scale {} and the offset {}",
                      "xyz"[axis], scales[axis], offsets[axis]));
}

class LasReader final : public CloudReader {
 public:
  explicit LasReader(const LazCodec* codec) : codec_(codec) {}

  CloudFile read(std::string_view bytes, std::size_t /*max_memory_bytes*/) const override {
    const auto metadata = std::make_shared<LasMetadata>();
    const std::string& header = metadata->header = readLasHeader(bytes);
    const std::string_view point_bytes = readAllVlrs(bytes, *metadata);
    const PointFormat format(metadata->getPointFormat());
    const std::size_t record_bytes = kPointSize.read(header);
    if (record_bytes < format.size)
      throw std::runtime_error(
          std::format("the record length {} is too short for point format {}, which needs {}", record_bytes,
                      format.number, format.size));
    checkScalesAndOffsets(*metadata);

    const bool is_compressed = (kPointFormat.read(header) & kCompressedFlag) != 0;
    CloudFile file;
    file.format = is_compressed ? FileFormat::kLaz : FileFormat::kLas;
    file.metadata = metadata;
    file.coordinate_steps = metadata->readVector(kScales).abs();
    file.coordinate_system = metadata->parseCoordinateSystem();
    for (const char* axis : {"x", "y", "z"}) declareField(file.cloud, axis, PCLPointField::FLOAT64, 1);
    for (const Field& field : format.fields) declareField(file.cloud, field.name, field.type, 1);
    declareExtraFields(*metadata, record_bytes - format.size, file.cloud);
    const std::size_t point_count = metadata->getMinorVersion() >= 4 && kCounts.read(header) != 0
                                        ? kCounts.read(header)
                                        : kLegacyCounts.read(header);
    setShape(file.cloud, point_count, 1, point_bytes.size(),
             is_compressed ? 0 : static_cast<double>(record_bytes));

    if (!is_compressed) {
      const std::string_view trailing = point_bytes.substr(point_count * record_bytes);
      if (trailing.size() >= record_bytes) checkNoTrailingData(trailing);
      setBatchSource(file, [=] {
        return [=, next = reinterpret_cast<const std::uint8_t*>(point_bytes.data())](
                   PCLPointCloud2& batch) mutable {
          unpackRecords(next, *metadata, format, batch);
          next += batch.width * record_bytes;
        };
      });
      return file;
    }
    if (codec_ == nullptr) throw std::runtime_error(kLazUnavailableMessage);
    const LazPointData compressed = codec_->openPoints(bytes, point_bytes, point_count, *metadata);
    metadata->has_lax_index = compressed.has_lax_index;
    setBatchSource(file, [=] {
      return [=, decode = compressed.start_decoding(),
              packed = std::vector<std::uint8_t>()](PCLPointCloud2& batch) mutable {
        packed.resize(batch.width * record_bytes);
        decode(packed);
        unpackRecords(packed.data(), *metadata, format, batch);
      };
    });
    return file;
  }

 private:
  const LazCodec* codec_;
};

}  // namespace

std::unique_ptr<CloudReader> makeLasReader(const LazCodec* codec) {
  return std::make_unique<LasReader>(codec);
}

}  // namespace pcl::learned
