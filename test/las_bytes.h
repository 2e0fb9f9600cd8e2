#pragma once

#include <cstring>

#include "geometry/neighbors.h"
#include "synthetic/random.h"

// LAS files assembled from the specification's tables, with none of the product's code.
namespace pcl::learned::test {

template <class T>
void writeAt(std::string& bytes, std::size_t offset, T value) {
  std::memcpy(&bytes.at(offset), &value, sizeof value);
}

template <class T>
T readAt(const std::string& bytes, std::size_t offset) {
  T value;
  std::memcpy(&value, &bytes.at(offset), sizeof value);
  return value;
}

inline std::string makeVlr(const std::string& user, std::uint16_t id, const std::string& data,
                           bool extended = false) {
  std::string header(extended ? 60 : 54, '\0');
  header.replace(2, user.size(), user);
  writeAt(header, 18, id);
  writeAt(header, 20, static_cast<std::uint16_t>(data.size()));
  return header + data;
}

inline std::string makeExtraBytesDescriptor(const std::string& name, char type) {
  std::string descriptor(192, '\0');
  descriptor[2] = type;
  return descriptor.replace(4, name.size(), name);
}

inline const std::string kGeographicWkt =
    R"(GEOGCS["WGS 84",DATUM["WGS_1984",SPHEROID["WGS 84",6378137,298.257223563]],PRIMEM["Greenwich",0],)"
    R"(UNIT["degree",0.0174532925199433]])";

inline std::string makeWktRecord(const std::string& wkt) {
  return makeVlr("LASF_Projection", 2112, wkt + '\0');
}

inline std::string makeGeoKeyRecord(const std::vector<std::pair<std::uint16_t, std::uint16_t>>& keys) {
  std::vector<std::uint16_t> values = {1, 1, 0, static_cast<std::uint16_t>(keys.size())};
  for (const auto& [key, value] : keys) values.insert(values.end(), {key, 0, 1, value});
  return makeVlr("LASF_Projection", 34735, {reinterpret_cast<const char*>(values.data()), 2 * values.size()});
}

/// Returns `bytes` with the system identifier and the software that mark a modified file.
inline std::string markAsModified(std::string bytes, const std::string& version) {
  std::string names = "MODIFICATION";
  names.resize(32);
  (names += "pcl_learned " + version).resize(64);
  return bytes.replace(26, 64, names);
}

/// Points stored in thousandths of their unit. All other bytes of their records are random, except that no
/// point is withheld or noise.
struct LasBytes {
  static constexpr std::array<std::size_t, 11> kRecordSizes = {20, 28, 26, 34, 57, 63, 30, 36, 38, 59, 67};
  static inline const Eigen::Vector3d kOffset{500000, 5000000, 100};

  std::size_t getRecordSize() const { return kRecordSizes.at(format) + extra; }

  std::string encode(const Points& points) const {
    std::string bytes(minor == 5 ? 393 : minor == 4 ? 375 : minor == 3 ? 235 : 227, '\0');
    bytes.replace(0, 4, "LASF").replace(24, 9, std::string{1, minor} + "scanner");
    writeAt<std::uint16_t>(bytes, 94, bytes.size());
    for (const std::string& record : records) bytes += record;
    bytes += "\xDD\xCC";
    writeAt<std::uint32_t>(bytes, 96, bytes.size());
    writeAt<std::uint32_t>(bytes, 100, records.size());
    bytes[104] = format;
    writeAt<std::uint16_t>(bytes, 105, getRecordSize());
    Random random{7};
    Eigen::AlignedBox3d box;
    std::array<std::uint32_t, 16> counts{};
    for (const Eigen::Vector3f& point : points) {
      std::string record(getRecordSize(), '\0');
      for (char& byte : record) byte = static_cast<char>(random.engine()());
      char& classification = record[format < 6 ? 15 : 16];
      classification = static_cast<char>(classification & (format < 6 ? 0x6D : 0xFD));
      if (format >= 6) record[15] = static_cast<char>(record[15] & ~4);
      const Eigen::Vector3i quantized = (1000 * point.cast<double>()).array().round().cast<int>();
      std::memcpy(record.data(), quantized.data(), 12);
      box.extend(quantized.cast<double>().cwiseProduct(scales) + offset);
      ++counts[record[14] & (format < 6 ? 7 : 15)];
      bytes += record;
    }
    counts[0] = points.size();
    for (std::size_t i = 0; i < 6 && format < 6; ++i) writeAt(bytes, 107 + 4 * i, counts[i]);
    for (std::size_t i = 0; i < 16 && minor >= 4; ++i) writeAt<std::uint64_t>(bytes, 247 + 8 * i, counts[i]);
    for (int axis = 0; axis < 3; ++axis) {
      writeAt(bytes, 131 + 8 * axis, scales[axis]);
      writeAt(bytes, 155 + 8 * axis, offset[axis]);
      writeAt(bytes, 179 + 16 * axis, points.empty() ? 0 : box.max()[axis]);
      writeAt(bytes, 187 + 16 * axis, points.empty() ? 0 : box.min()[axis]);
    }
    if (minor >= 4 && !extended.empty()) {
      writeAt<std::uint64_t>(bytes, 235, bytes.size());
      writeAt<std::uint32_t>(bytes, 243, extended.size());
    }
    for (const std::string& record : extended) {
      if (readAt<std::uint16_t>(record, 18) == 65535) {
        bytes[6] = 2;
        writeAt<std::uint64_t>(bytes, 227, bytes.size());
      }
      bytes += record;
    }
    return bytes;
  }

  char minor = 4;
  char format = 6;
  std::size_t extra = 0;
  std::vector<std::string> records = {makeVlr("LASF_Projection", 2112, "PROJCS[]")};
  std::vector<std::string> extended = {};
  Eigen::Vector3d scales = Eigen::Vector3d::Constant(0.001);
  Eigen::Vector3d offset = kOffset;
};

}  // namespace pcl::learned::test
