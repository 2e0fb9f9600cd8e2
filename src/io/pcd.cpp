#include "io/pcd.h"

extern "C" {
#include <lzf.h>
}

#include <boost/algorithm/string/case_conv.hpp>

#include <format>
#include <map>

#include "io/conversion.h"
#include "io/cursor.h"
#include "io/output_fields.h"
#include "io/record_reading.h"

namespace pcl::learned {
namespace {

constexpr std::string_view kPcdSignature = "# .PCD v0.7 - Point Cloud Data file format";

/// Each line of the header, by its keyword.
using HeaderLines = std::map<std::string, Cursor>;

HeaderLines readPcdHeader(Cursor& cursor, std::vector<std::string>& comments) {
  constexpr std::array kKeywords = {"version", "fields", "size",      "type",   "count",
                                    "width",   "height", "viewpoint", "points", "data"};
  HeaderLines header;
  while (!header.contains("data")) {
    if (!cursor.readLine()) throw std::runtime_error("the file is truncated or not PCD: it has no DATA line");
    const std::string keyword = cursor.getKeyword() == "columns" ? "fields" : cursor.getKeyword();
    if (keyword.front() == '#') {
      if (!cursor.getLine().starts_with("# .PCD v") || !cursor.getLine().ends_with("file format"))
        comments.emplace_back(cursor.getLine());
      continue;
    }
    if (!std::ranges::contains(kKeywords, keyword))
      cursor.fail(quoteExcerpt(cursor.getLine()) + " is not a PCD header line");
    if (!header.emplace(keyword, cursor).second)
      cursor.fail(quoteExcerpt(cursor.getToken(0)) + " appears twice");
  }
  for (const std::string required : {"fields", "size", "type"})
    if (!header.contains(required))
      throw std::runtime_error(std::format("the header has no {} line", boost::to_upper_copy(required)));
  return header;
}

void declareFields(const HeaderLines& header, PCLPointCloud2& cloud) {
  const Tokens& names = header.at("fields").getTokens();
  for (const char* keyword : {"size", "type", "count"})
    if (header.contains(keyword) && header.at(keyword).getTokens().size() != names.size())
      header.at(keyword).fail(std::format("expected one value for each of the {} FIELDS", names.size() - 1));
  constexpr std::uint32_t kInvalidSize = 16;  // bytes
  for (std::size_t i = 1; i < names.size(); ++i) {
    const std::string_view letter = header.at("type").getToken(i);
    const std::uint32_t size = header.at("size").parseCount(i);
    const int type = getFieldType(static_cast<int>(std::min(size, kInvalidSize)), letter.front());
    if (type < 0 || letter.size() != 1 || getFieldSize(type) != static_cast<int>(size))
      header.at("type").fail("the field " + quoteExcerpt(names[i]) + " has an unknown TYPE and SIZE");
    declareField(cloud, names[i], type, header.contains("count") ? header.at("count").parseCount(i) : 1);
  }
  if (cloud.fields.empty()) header.at("fields").fail("there are no fields");
}

std::pair<std::size_t, std::size_t> readShape(const HeaderLines& header) {
  const auto read_count = [&](const char* keyword, std::size_t default_value) {
    return header.contains(keyword) ? header.at(keyword).parseCount(1) : default_value;
  };
  if (!header.contains("width") && !header.contains("points"))
    throw std::runtime_error("the header has no WIDTH or POINTS line");
  const std::size_t width = read_count("width", read_count("points", 0));
  const std::size_t height = read_count("height", 1);
  if (read_count("points", width * height) != width * height)
    header.at("points").fail(std::format("POINTS must be WIDTH times HEIGHT, {}, got {}", width * height,
                                         read_count("points", 0)));
  return {width, height};
}

void readAscii(Cursor& cursor, std::size_t width, std::size_t height, PCLPointCloud2& cloud) {
  std::size_t value_count = 0;
  for (const PCLPointField& field : cloud.fields) value_count += field.count;
  allocateRecords(cloud, width, height, cursor.getRemaining().size() + 1,
                  kMinBytesPerToken * static_cast<double>(value_count));
  for (std::size_t point = 0; point < width * height; ++point) {
    if (!cursor.readLine())
      throw std::runtime_error(std::format("the file is truncated after {} points", point));
    if (cursor.getTokens().size() != value_count)
      cursor.fail(std::format("expected {} values separated by whitespace, got {}", value_count,
                              quoteExcerpt(cursor.getLine())));
    std::size_t token_index = 0;
    for (const PCLPointField& field : cloud.fields)
      for (std::size_t i = 0; i < field.count; ++i)
        cursor.parseValue(
            token_index++, field.datatype,
            &cloud.data[point * cloud.point_step + field.offset + i * getFieldSize(field.datatype)]);
  }
}

void readCompressed(Cursor& cursor, std::size_t width, std::size_t height, PCLPointCloud2& cloud) {
  constexpr double kMaxCompressionRatio = 88;  // LZF turns 3 bytes into at most 264
  if (width * height == 0 && cursor.getRemaining().empty()) return allocateRecords(cloud, width, height);
  using Sizes = std::array<std::uint32_t, 2>;
  const auto [compressed_size, uncompressed_size] = loadValue<Sizes>(cursor.readBytes(sizeof(Sizes)).data());
  const std::string_view compressed = cursor.readBytes(compressed_size);
  // PCL compresses field after field, and leaves padding out.
  Fields stored = cloud.fields;
  std::erase_if(stored, isPadding);
  std::size_t point_bytes = 0;
  for (const PCLPointField& field : stored) point_bytes += getFieldByteCount(field);
  if (point_bytes == 0 || uncompressed_size != point_bytes * width * height)
    throw std::runtime_error(std::format("the header declares {} bytes of points, and the compressed data {}",
                                         point_bytes * width * height, uncompressed_size));
  cloud = {};
  for (const PCLPointField& field : stored) appendField(cloud, field.name, field.datatype, field.count);
  allocateRecords(cloud, width, height, compressed.size(),
                  static_cast<double>(point_bytes) / kMaxCompressionRatio);
  std::vector<std::uint8_t> columns(uncompressed_size);
  if (!columns.empty() && lzf_decompress(compressed.data(), compressed_size, columns.data(),
                                         uncompressed_size) != uncompressed_size)
    throw std::runtime_error("the compressed data is corrupt");
  const std::uint8_t* next = columns.data();
  for (const PCLPointField& field : cloud.fields) {
    const std::size_t bytes = getFieldByteCount(field);
    for (std::size_t point = 0; point < width * height; ++point, next += bytes)
      std::memcpy(&cloud.data[point * cloud.point_step + field.offset], next, bytes);
  }
}

class PcdReader final : public CloudReader {
 public:
  std::string_view stripCommentMarker(std::string_view line) const override {
    return line.substr(std::min(line.find_first_not_of("# \t"), line.size()));
  }

  CloudFile read(std::string_view bytes, std::size_t max_memory_bytes) const override {
    Cursor cursor(bytes);
    CloudFile file;
    const HeaderLines header = readPcdHeader(cursor, file.comments);
    declareFields(header, file.cloud);
    if (header.contains("viewpoint")) {
      for (std::size_t i = 0; i < 3; ++i) file.origin[i] = header.at("viewpoint").parseDouble(1 + i);
      for (std::size_t i = 0; i < 4; ++i) file.orientation[i] = header.at("viewpoint").parseDouble(4 + i);
    }
    const auto [width, height] = readShape(header);
    const std::string encoding = boost::to_lower_copy(std::string(cursor.getToken(1)));
    if (encoding != "binary")  // decompression needs two copies of the records
      checkMemoryLimit(cursor.getRemaining().size() + 2 * width * height * file.cloud.point_step,
                       max_memory_bytes);
    if (encoding == "ascii") {
      readAscii(cursor, width, height, file.cloud);
    } else if (encoding == "binary") {
      setShape(file.cloud, width, height, cursor.getRemaining().size(), file.cloud.point_step);
      setBatchSource(file, cursor.readBytes(file.size() * file.cloud.point_step));
    } else if (encoding == "binary_compressed") {
      readCompressed(cursor, width, height, file.cloud);
    } else {
      cursor.fail(quoteExcerpt(encoding) + " is not ascii, binary or binary_compressed");
    }
    checkNoTrailingData(cursor.getRemaining());
    return file;
  }
};

class PcdWriter final : public CloudWriter {
 public:
  void write(const CloudFile& file, std::ostream& out, std::vector<std::string>& /*notes*/) const override {
    std::array<std::string, 4> lines = {"FIELDS", "SIZE", "TYPE", "COUNT"};
    std::vector<RecordSegment> segments;
    for (const OutputField& field : makeOutputFields(file, FileFormat::kPcd)) {
      lines[0] += ' ' + field.name;
      lines[1] += std::format(" {}", getFieldSize(field.type));
      lines[2] += std::format(" {}", getFieldType(field.type));
      lines[3] += std::format(" {}", field.count);
      segments.append_range(field.segments);
    }
    std::print(out, "{}\n{}VERSION 0.7\n", kPcdSignature, formatComments(file, FileFormat::kPcd, "# "));
    for (const std::string& line : lines) out << line << '\n';
    std::print(out, "WIDTH {}\nHEIGHT {}\nVIEWPOINT", file.cloud.width, file.cloud.height);
    for (const double value : file.origin) std::print(out, " {}", value);
    for (const double value : file.orientation) std::print(out, " {}", value);
    std::print(out, "\nPOINTS {}\nDATA binary\n", file.size());
    writeBinaryRecords(file, segments, out);
  }
};

}  // namespace

std::unique_ptr<CloudReader> makePcdReader() { return std::make_unique<PcdReader>(); }
std::unique_ptr<CloudWriter> makePcdWriter() { return std::make_unique<PcdWriter>(); }

}  // namespace pcl::learned
