#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

#include "cloud/field_types.h"

// The binary layout of LAS.
namespace pcl::learned::las {

/// The type and offset of a header value, or of an array of them.
template <class T>
struct HeaderValue {
  std::size_t offset;

  T read(std::string_view bytes, std::size_t index = 0) const {
    return loadValue<T>(&bytes[offset + index * sizeof(T)]);
  }
  template <class Value>
  void write(std::string& bytes, Value value, std::size_t index = 0) const {
    storeValue(&bytes[offset + index * sizeof(T)], static_cast<T>(value));
  }
};

/// A fixed-size, zero-padded string in a header.
struct HeaderString {
  std::size_t offset;
  std::size_t size;

  std::string read(std::string_view bytes) const { return {&bytes[offset], strnlen(&bytes[offset], size)}; }
  void write(std::string& bytes, std::string text) const {
    text.resize(size);
    bytes.replace(offset, size, text);
  }
};

constexpr HeaderValue<std::uint16_t> kGlobalEncoding{6};
constexpr HeaderValue<std::uint8_t> kMajorVersion{24};
constexpr HeaderValue<std::uint8_t> kMinorVersion{25};
constexpr HeaderString kSystemIdentifier{26, 32};
constexpr HeaderString kGeneratingSoftware{58, 32};
constexpr HeaderValue<std::uint16_t> kDayAndYear{90};
constexpr HeaderValue<std::uint16_t> kHeaderSize{94};
constexpr HeaderValue<std::uint32_t> kPointDataOffset{96};
constexpr HeaderValue<std::uint32_t> kVlrCount{100};
constexpr HeaderValue<std::uint8_t> kPointFormat{104};
constexpr HeaderValue<std::uint16_t> kPointSize{105};
constexpr HeaderValue<std::uint32_t> kLegacyCounts{107};  // all points, then each return
constexpr HeaderValue<double> kScales{131};
constexpr HeaderValue<double> kOffsets{155};
constexpr HeaderValue<double> kBounds{179};  // max x, min x, max y, and so on
constexpr HeaderValue<std::uint64_t> kWaveformOffset{227};
constexpr HeaderValue<std::uint64_t> kExtendedVlrOffset{235};
constexpr HeaderValue<std::uint32_t> kExtendedVlrCount{243};
constexpr HeaderValue<std::uint64_t> kCounts{247};  // all points, then each return

constexpr std::size_t kMaxLegacyReturnCount = 5;
constexpr std::size_t kMaxReturnCount = 15;
constexpr std::size_t kPositionBytes = 12;

// In the point format byte.
constexpr std::uint8_t kFormatNumberMask = 0x3F;
constexpr std::uint8_t kCompressedFlag = 0x80;
constexpr int kFirstExtendedFormat = 6;  // the formats from here on were added by LAS 1.4

// In the global encoding.
constexpr std::uint16_t kInternalWaveformsFlag = 2;
constexpr std::uint16_t kExternalWaveformsFlag = 4;
constexpr std::uint16_t kWktFlag = 16;

constexpr std::size_t getHeaderSize(int minor_version) {
  return minor_version >= 5 ? 393 : minor_version == 4 ? 375 : minor_version == 3 ? 235 : 227;
}

struct VlrType {
  std::string_view user_id;
  std::uint16_t record_id;
};

constexpr VlrType kExtraBytesVlr{"LASF_Spec", 4};
constexpr VlrType kWaveformVlr{"LASF_Spec", 65535};
constexpr VlrType kCompressionVlr{"laszip encoded", 22204};
constexpr VlrType kLaxIndexVlr{"LAStools", 30};
constexpr VlrType kWktVlr{"LASF_Projection", 2112};
constexpr VlrType kGeoKeyVlr{"LASF_Projection", 34735};
constexpr VlrType kGeoDoubleVlr{"LASF_Projection", 34736};

/// A variable-length record. An extended one follows the points and has a 64-bit length.
struct Vlr {
  static constexpr HeaderString kUserId{2, 16};
  static constexpr HeaderValue<std::uint16_t> kRecordId{18};
  static constexpr HeaderValue<std::uint16_t> kLength{20};
  static constexpr HeaderValue<std::uint64_t> kExtendedLength{20};
  static constexpr std::size_t kHeaderBytes = 54;
  static constexpr std::size_t kExtendedHeaderBytes = 60;

  bool hasType(const VlrType& type) const {
    return kUserId.read(header) == type.user_id && kRecordId.read(header) == type.record_id;
  }

  std::string_view header;
  std::string_view payload;
};

/// One field of extra bytes.
struct ExtraBytes {
  static constexpr HeaderValue<std::uint8_t> kType{2};
  static constexpr HeaderValue<std::uint8_t> kOptions{3};  // the size, if the type is zero
  static constexpr HeaderString kName{4, 32};
  static constexpr HeaderValue<double> kScale{112};
  static constexpr HeaderValue<double> kOffset{136};
  static constexpr std::size_t kDescriptorBytes = 192;
  static constexpr std::uint8_t kHasScale = 8;  // in the options
  static constexpr std::uint8_t kHasOffset = 16;

  /// `type` is a PCLPointField type, or zero for `byte_count` undocumented bytes.
  static std::string makeDescriptor(const std::string& name, std::uint8_t type, std::size_t byte_count = 0);

  std::string descriptor;
  std::string field_name;  // in the cloud, as read
};

/// The PCLPointField types of the extra byte types 1 to 10.
constexpr std::array<std::uint8_t, 10> kExtraByteTypes = {
    PCLPointField::UINT8,   PCLPointField::INT8,   PCLPointField::UINT16, PCLPointField::INT16,
    PCLPointField::UINT32,  PCLPointField::INT32,  PCLPointField::UINT64, PCLPointField::INT64,
    PCLPointField::FLOAT32, PCLPointField::FLOAT64};

/// A field of a point record, after its position.
struct Field {
  std::string name;
  std::uint8_t type;
  std::size_t offset;
  int bit_offset = 0;
  int bit_count = 0;  // zero unless it is a bit field
};

struct PointFormat {
  /// Throws unless `format_number` is from 0 to 10.
  explicit PointFormat(int format_number);

  const Field& getReturnNumberField() const { return fields[1]; }

  int number;
  std::vector<Field> fields;
  std::size_t size = kPositionBytes;
};

}  // namespace pcl::learned::las
