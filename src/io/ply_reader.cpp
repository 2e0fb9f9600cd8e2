#include <Eigen/Geometry>

#include <boost/algorithm/string/predicate.hpp>

#include <format>
#include <map>
#include <ranges>

#include "base/control_characters.h"
#include "cloud/field_types.h"
#include "io/byte_range.h"
#include "io/cursor.h"
#include "io/limits.h"
#include "io/numbers.h"
#include "io/ply.h"
#include "io/ply_metadata.h"
#include "io/ply_types.h"
#include "io/record_reading.h"

namespace pcl::learned {
namespace {

constexpr std::size_t kMemoryBytesPerListByte = 3;  // an estimate, for elements that cannot stream

enum class PlyEncoding { kUnknown, kAscii, kLittleEndian, kBigEndian };

struct PropertyDeclaration {
  std::string name;
  std::uint8_t type;
  std::uint8_t length_type;  // zero unless it is a list
};

struct ElementDeclaration {
  std::string name;
  std::size_t count;
  std::vector<PropertyDeclaration> properties;
  std::string header;
};

struct PlyHeader {
  PlyEncoding encoding = PlyEncoding::kUnknown;
  std::vector<ElementDeclaration> elements;
  std::map<std::string, double> camera_values;  // by property name; they define the shape and pose
};

std::uint8_t readType(const Cursor& cursor, std::size_t token_index) {
  for (const PlyType& candidate : kPlyTypes)
    if (boost::iequals(cursor.getToken(token_index), candidate.name) ||
        boost::iequals(cursor.getToken(token_index), candidate.sized_name))
      return candidate.type;
  cursor.fail(quoteExcerpt(cursor.getToken(token_index)) + " is not a PLY type");
}

PlyEncoding readEncoding(const Cursor& cursor) {
  if (boost::iequals(cursor.getToken(1), "ascii")) return PlyEncoding::kAscii;
  if (boost::iequals(cursor.getToken(1), "binary_little_endian")) return PlyEncoding::kLittleEndian;
  if (boost::iequals(cursor.getToken(1), "binary_big_endian")) return PlyEncoding::kBigEndian;
  cursor.fail(quoteExcerpt(cursor.getToken(1)) + " is not a PLY format");
}

void readProperty(const Cursor& cursor, ElementDeclaration& element) {
  const bool is_list = boost::iequals(cursor.getToken(1), "list");
  const std::size_t name_index = is_list ? 4 : 2;
  PropertyDeclaration property{std::string(cursor.getToken(name_index)), readType(cursor, name_index - 1),
                               is_list ? readType(cursor, 2) : std::uint8_t{}};
  for (std::size_t i = name_index + 1; i < cursor.getTokens().size(); ++i)
    property.name += '_' + std::string(cursor.getToken(i));
  if (element.properties.size() >= kMaxFields)
    cursor.fail(std::format("the property count exceeds the limit of {}", kMaxFields));
  element.properties.push_back(property);
  element.header += replaceControlCharacters(std::string(cursor.getLine())) + '\n';
}

double parseOrZero(std::string_view word) {
  double value = 0;
  return parseNumber(word, value) ? value : 0;
}

PlyHeader readPlyHeader(Cursor& cursor, std::vector<std::string>& comments) {
  if (!cursor.readLine() || cursor.getKeyword() != "ply")
    throw std::runtime_error("the file does not start with 'ply'");
  PlyHeader header;
  while (cursor.readLine()) {
    const std::string keyword = cursor.getKeyword();
    if (keyword == "end_header") {
      if (header.encoding == PlyEncoding::kUnknown) cursor.fail("the header has no format");
      return header;
    }
    if (keyword == "format") {
      header.encoding = readEncoding(cursor);
    } else if (keyword == "element") {
      header.elements.push_back({std::string(cursor.getToken(1)),
                                 cursor.parseCount(2),
                                 {},
                                 replaceControlCharacters(std::string(cursor.getLine())) + '\n'});
    } else if (keyword == "property" && !header.elements.empty()) {
      readProperty(cursor, header.elements.back());
    } else if (keyword == "comment" || keyword == "obj_info") {
      comments.emplace_back(cursor.getLine());
      if (keyword == "obj_info" && cursor.getTokens().size() == 3 &&
          (cursor.getToken(1) == "num_cols" || cursor.getToken(1) == "num_rows"))
        header.camera_values[cursor.getToken(1) == "num_cols" ? "viewportx" : "viewporty"] =
            parseOrZero(cursor.getToken(2));
    } else {
      cursor.fail(quoteExcerpt(cursor.getLine()) + " is not a PLY header line");
    }
  }
  throw std::runtime_error("the file is truncated: it has no end_header line");
}

/// Turns the items of any encoding into little-endian binary.
class ItemReader {
 public:
  ItemReader(Cursor& cursor, PlyEncoding encoding) : cursor_(cursor), encoding_(encoding) {}

  /// Appends one item, and calls `on_list(property, length)` after appending the length of each list.
  template <class OnList>
  void readItem(const ElementDeclaration& element, std::vector<std::uint8_t>& bytes, const OnList& on_list) {
    const bool is_ascii = encoding_ == PlyEncoding::kAscii;
    if (is_ascii && !cursor_.readLine())
      throw std::runtime_error("the file is truncated in the element " + quoteExcerpt(element.name));
    token_index_ = 0;
    for (std::size_t i = 0; i < element.properties.size(); ++i) {
      const PropertyDeclaration& property = element.properties[i];
      std::size_t length = 1;
      if (property.length_type != 0) {
        const double declared = loadAsDouble(appendValue(property.length_type, bytes), property.length_type);
        if (!(declared >= 0 && declared <= UINT32_MAX))
          throw std::runtime_error(
              std::format("a list length must be from 0 to {}, got {}", UINT32_MAX, declared));
        length = static_cast<std::size_t>(declared);
        on_list(i, length);
      }
      if (encoding_ == PlyEncoding::kLittleEndian) {
        const std::string_view values = cursor_.readBytes(length * getFieldSize(property.type));
        bytes.insert(bytes.end(), values.begin(), values.end());
        continue;
      }
      for (; length > 0; --length) appendValue(property.type, bytes);
    }
    if (is_ascii && token_index_ != cursor_.getTokens().size())
      cursor_.fail(std::format("expected {} values, got {}", token_index_, cursor_.getTokens().size()));
  }

 private:
  const std::uint8_t* appendValue(std::uint8_t type, std::vector<std::uint8_t>& bytes) {
    const auto size = static_cast<std::size_t>(getFieldSize(type));
    bytes.resize(bytes.size() + size);
    std::uint8_t* value = &bytes[bytes.size() - size];
    if (encoding_ == PlyEncoding::kAscii)
      cursor_.parseValue(token_index_++, type, value);
    else
      std::memcpy(value, cursor_.readBytes(size).data(), size);
    if (encoding_ == PlyEncoding::kBigEndian) std::reverse(value, value + size);
    return value;
  }

  Cursor& cursor_;
  PlyEncoding encoding_;
  std::size_t token_index_ = 0;
};

void swapByteOrder(PCLPointCloud2& batch) {
  for (std::size_t record = 0; record < batch.data.size(); record += batch.point_step)
    for (const PCLPointField& field : batch.fields) {
      std::uint8_t* value = &batch.data[record + field.offset];
      std::reverse(value, value + getFieldByteCount(field));
    }
}

/// Returns, for each property, the number of its values on every vertex, or zero if that varies.
std::vector<std::size_t> findListLengths(Cursor cursor, PlyEncoding encoding,
                                         const ElementDeclaration& element) {
  std::vector<std::size_t> lengths(element.properties.size(), 1);
  std::vector<std::uint8_t> item;
  ItemReader reader(cursor, encoding);
  for (std::size_t vertex = 0; vertex < element.count; ++vertex) {
    item.clear();
    reader.readItem(element, item, [&](std::size_t property, std::size_t length) {
      lengths[property] = vertex == 0 || lengths[property] == length ? length : 0;
    });
  }
  return lengths;
}

/// A list of one length on every vertex becomes a field of that count, and any other a `ByteRange`.
void readVerticesWithLists(Cursor& cursor, PlyEncoding encoding, const ElementDeclaration& element,
                           PlyMetadata& metadata, CloudFile& file) {
  PCLPointCloud2& cloud = file.cloud;
  const std::vector<std::size_t> lengths = findListLengths(cursor, encoding, element);
  for (const auto& [property, length] : std::views::zip(element.properties, lengths)) {
    if (property.length_type != 0)
      metadata.vertex_lists[cloud.point_step] = {property.length_type, property.type};
    if (length == 0) file.opaque_fields.insert(cloud.point_step);
    declareField(cloud, property.name, length == 0 ? std::uint8_t{PCLPointField::UINT64} : property.type,
                 std::max<std::size_t>(length, 1));
  }
  allocateRecords(cloud, element.count, 1);
  ItemReader reader(cursor, encoding);
  std::vector<std::uint8_t> item;
  std::vector<std::size_t> item_lengths = lengths;
  for (std::size_t vertex = 0; vertex < element.count; ++vertex) {
    item.clear();
    reader.readItem(element, item,
                    [&](std::size_t property, std::size_t length) { item_lengths[property] = length; });
    const std::uint8_t* next = item.data();
    for (std::size_t i = 0; i < lengths.size(); ++i) {
      const PropertyDeclaration& property = element.properties[i];
      const std::size_t prefix_size = property.length_type != 0 ? getFieldSize(property.length_type) : 0;
      const std::size_t size = prefix_size + item_lengths[i] * getFieldSize(property.type);
      std::uint8_t* target = &cloud.data[vertex * cloud.point_step + cloud.fields[i].offset];
      if (lengths[i] != 0) {
        std::memcpy(target, next + prefix_size, size - prefix_size);
      } else {
        if (size > kMaxPointBytes)
          throw std::runtime_error(
              std::format("a vertex list of {} bytes exceeds the limit of {}", size, kMaxPointBytes));
        storeValue(target, ByteRange{metadata.list_data.size(), size});
        metadata.max_list_bytes = std::max(metadata.max_list_bytes, size);
        metadata.list_data.append(reinterpret_cast<const char*>(next), size);
      }
      next += size;
    }
  }
}

void readVertices(Cursor& cursor, PlyEncoding encoding, const ElementDeclaration& element,
                  std::size_t max_memory_bytes, PlyMetadata& metadata, CloudFile& file) {
  PCLPointCloud2& cloud = file.cloud;
  if (std::ranges::any_of(element.properties, &PropertyDeclaration::length_type)) {
    checkMemoryLimit(kMemoryBytesPerListByte * cursor.getRemaining().size(), max_memory_bytes);
    setShape(cloud, element.count, 1, cursor.getRemaining().size(),
             static_cast<double>(element.properties.size()));
    return readVerticesWithLists(cursor, encoding, element, metadata, file);
  }
  for (const PropertyDeclaration& property : element.properties)
    declareField(cloud, property.name, property.type, 1);
  const bool is_ascii = encoding == PlyEncoding::kAscii;
  setShape(cloud, element.count, 1, cursor.getRemaining().size() + (is_ascii ? 1 : 0),
           is_ascii ? kMinBytesPerToken * static_cast<double>(cloud.fields.size()) : cloud.point_step);
  if (!is_ascii) {
    setBatchSource(file, cursor.readBytes(file.size() * cloud.point_step));
    if (encoding == PlyEncoding::kBigEndian) file.editBatches(swapByteOrder);
    return;
  }
  checkMemoryLimit(cursor.getRemaining().size() + file.size() * cloud.point_step, max_memory_bytes);
  cloud.data.reserve(file.size() * cloud.point_step);
  ItemReader reader(cursor, encoding);
  for (std::size_t vertex = 0; vertex < element.count; ++vertex)
    reader.readItem(element, cloud.data, [](std::size_t, std::size_t) {});
}

void readCameraValues(const ElementDeclaration& element, const std::vector<std::uint8_t>& data,
                      PlyHeader& header) {
  std::size_t offset = 0;
  for (const PropertyDeclaration& property : element.properties) {
    if (property.length_type != 0) return;
    header.camera_values[property.name] = loadAsDouble(&data[offset], property.type);
    offset += getFieldSize(property.type);
  }
}

void applyShapeAndPose(std::map<std::string, double>& camera_values, CloudFile& file) {
  const double width = camera_values["viewportx"];
  const double height = camera_values["viewporty"];
  if (width >= 1 && height >= 1 && std::floor(width) * std::floor(height) == file.cloud.width) {
    file.cloud.width = static_cast<uindex_t>(width);
    file.cloud.height = static_cast<uindex_t>(height);
    file.cloud.row_step = file.cloud.width * file.cloud.point_step;
  }
  Eigen::Matrix<double, 4, 3, Eigen::RowMajor> pose;
  for (std::size_t i = 0; i < kCameraProperties.size(); ++i)
    pose.data()[i] = camera_values[std::string(kCameraProperties[i])];
  file.origin = {pose(0, 0), pose(0, 1), pose(0, 2)};
  if (pose.bottomRows<3>().isZero(0)) return;
  const Eigen::Quaterniond rotation(Eigen::Matrix3d(pose.bottomRows<3>()));
  file.orientation = {rotation.w(), rotation.x(), rotation.y(), rotation.z()};
}

class PlyReader final : public CloudReader {
 public:
  std::string_view stripCommentMarker(std::string_view line) const override {
    return line.substr(line.find(' ') + 1);
  }

  CloudFile read(std::string_view bytes, std::size_t max_memory_bytes) const override {
    Cursor cursor(bytes);
    const auto metadata = std::make_shared<PlyMetadata>();
    CloudFile file;
    file.format = FileFormat::kPly;
    PlyHeader header = readPlyHeader(cursor, file.comments);
    for (const ElementDeclaration& element : header.elements) {
      if (boost::iequals(element.name, "vertex") && file.cloud.fields.empty() &&
          !element.properties.empty()) {
        readVertices(cursor, header.encoding, element, max_memory_bytes, *metadata, file);
        continue;
      }
      if (element.count > 1)
        checkMemoryLimit(kMemoryBytesPerListByte * cursor.getRemaining().size(), max_memory_bytes);
      PlyElement& kept = metadata->elements.emplace_back(PlyElement{element.name, element.header, {}});
      ItemReader reader(cursor, header.encoding);
      for (std::size_t item = 0; item < element.count && !element.properties.empty(); ++item)
        reader.readItem(element, kept.data, [](std::size_t, std::size_t) {});
      if (element.name == "camera" && element.count == 1) readCameraValues(element, kept.data, header);
    }
    checkNoTrailingData(cursor.getRemaining());
    applyShapeAndPose(header.camera_values, file);
    metadata->vertex_count = file.size();
    file.metadata = metadata;
    return file;
  }
};

}  // namespace

std::unique_ptr<CloudReader> makePlyReader() { return std::make_unique<PlyReader>(); }

}  // namespace pcl::learned
