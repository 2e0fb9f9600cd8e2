#include "model/tensor_file.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <format>
#include <fstream>

#include "base/atomic_file_writer.h"

namespace pcl::learned {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

static_assert(std::endian::native == std::endian::little, "safetensors files are little-endian");

constexpr const char* kTensorFileVersion = "1";
constexpr const char* kMetadataKey = "__metadata__";
constexpr std::uint64_t kMaxHeaderBytes = 1 << 20;

/// Returns the 64-bit FNV-1a hash of a file, in hexadecimal.
std::string hashModelFile(const fs::path& path) {
  constexpr std::uint64_t kOffsetBasis = 0xcbf29ce484222325;
  constexpr std::uint64_t kPrime = 0x100000001b3;
  std::ifstream file(path, std::ios::binary);
  std::uint64_t hash = kOffsetBasis;
  std::array<char, 1 << 14> buffer{};
  while (file.read(buffer.data(), buffer.size()).gcount() > 0)
    for (std::streamsize i = 0; i < file.gcount(); ++i)
      hash = (hash ^ static_cast<unsigned char>(buffer[i])) * kPrime;
  if (!file.eof()) throw std::runtime_error(std::format("'{}' cannot be read", path.string()));
  return std::format("{:016x}", hash);
}

AttributeValue decodeAttribute(const Json& value) {
  if (value.is_boolean()) return value.get<bool>();
  if (value.is_number_integer()) return value.get<std::int64_t>();
  if (value.is_number()) return value.get<double>();
  if (value.is_string()) return value.get<std::string>();
  if (!value.empty() && value.at(0).is_string()) return value.get<std::vector<std::string>>();
  return value.get<IntegerList>();
}

/// Reads a tensor from the data section, which spans `data_size` bytes from `data_offset`.
WeightTensor readTensor(std::istream& file, std::uint64_t data_offset, std::uint64_t data_size,
                        const std::string& name, const Json& entry) {
  const auto make_error = [&](const char* cause) {
    return std::runtime_error(std::format("tensor '{}' {}", name, cause));
  };
  if (entry.at("dtype") != "F32") throw make_error("must have the dtype F32");
  const auto [begin, end] = entry.at("data_offsets").get<std::array<std::uint64_t, 2>>();
  if (begin > end || end > data_size) throw make_error("has data_offsets outside the file");
  WeightTensor tensor{.shape = entry.at("shape").get<IntegerList>(), .values = {}};
  std::uint64_t byte_count = sizeof(float);
  bool is_shape_valid = true;
  for (const std::int64_t extent : tensor.shape)
    is_shape_valid &= extent >= 0 && !__builtin_mul_overflow(byte_count, extent, &byte_count);
  if (!is_shape_valid || byte_count != end - begin)
    throw make_error("has a shape that does not match its data_offsets");
  tensor.values.resize(byte_count / sizeof(float));
  file.seekg(static_cast<std::streamoff>(data_offset + begin));
  if (!file.read(reinterpret_cast<char*>(tensor.values.data()), static_cast<std::streamsize>(byte_count)))
    throw make_error("cannot be read");
  if (!std::ranges::all_of(tensor.values, [](float value) { return std::isfinite(value); }))
    throw make_error("has values that are not finite");
  return tensor;
}

ModelData parseTensorFile(const fs::path& path, const fs::path& model_path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("it cannot be opened");
  const std::uint64_t file_size = fs::file_size(path);
  std::uint64_t header_size = 0;
  if (!file.read(reinterpret_cast<char*>(&header_size), sizeof header_size) ||
      header_size > std::min(kMaxHeaderBytes, file_size - sizeof header_size))
    throw std::runtime_error(std::format("its header size of {} bytes is out of range", header_size));
  std::string header_text(header_size, ' ');
  file.read(header_text.data(), static_cast<std::streamsize>(header_size));
  const Json header = Json::parse(header_text);

  const Json& metadata = header.at(kMetadataKey);
  if (const auto version = metadata.at("version").get<std::string>(); version != kTensorFileVersion)
    throw std::runtime_error(std::format("its version must be {}, got {}", kTensorFileVersion, version));
  if (metadata.at("source_fnv1a") != hashModelFile(model_path))
    throw std::runtime_error("it was exported from another model file");

  ModelData model;
  model.path = model_path.string();
  model.has_reference_script = true;
  const Json attributes = Json::parse(metadata.at("attributes").get<std::string>());
  for (const auto& [name, value] : attributes.items()) model.attributes[name] = decodeAttribute(value);
  if (const auto version = model.getAttribute<std::int64_t>("format_version", 0);
      version < 1 || version > kModelFormatVersion)
    throw std::runtime_error(
        std::format("its format_version must be from 1 to {}, got {}", kModelFormatVersion, version));
  const std::uint64_t data_offset = sizeof header_size + header_size;
  std::uint64_t unread_bytes = file_size - data_offset;  // overlapping tensors could exhaust the memory
  for (const auto& [name, entry] : header.items()) {
    if (name == kMetadataKey) continue;
    const WeightTensor& tensor = model.tensors[name] =
        readTensor(file, data_offset, file_size - data_offset, name, entry);
    if (__builtin_sub_overflow(unread_bytes, tensor.values.size() * sizeof(float), &unread_bytes))
      throw std::runtime_error("its tensors overlap");
  }
  return model;
}

}  // namespace

fs::path getTensorFilePath(const fs::path& model_path) {
  return fs::path(model_path).replace_extension(".safetensors");
}

void writeTensorFile(const ModelData& model) {
  if (!model.has_reference_script)
    throw model.makeError("only the cloud, depth and sharpness scripts can run from a tensor file");
  Json attributes = Json::object();
  for (const auto& [name, value] : model.attributes)
    attributes[name] = std::visit([](const auto& alternative) { return Json(alternative); }, value);
  Json header;
  header[kMetadataKey] = {{"version", kTensorFileVersion},
                          {"source_fnv1a", hashModelFile(model.path)},
                          {"attributes", attributes.dump()}};
  std::string data;
  for (const auto& [name, tensor] : model.tensors) {
    const std::size_t begin = data.size();
    data.append(reinterpret_cast<const char*>(tensor.values.data()), tensor.values.size() * sizeof(float));
    header[name] = {{"dtype", "F32"}, {"shape", tensor.shape}, {"data_offsets", {begin, data.size()}}};
  }
  std::string header_text = header.dump();
  while (header_text.size() % sizeof(std::uint64_t) != 0) header_text += ' ';  // aligns the data
  const std::uint64_t header_size = header_text.size();
  writeFileAtomically(getTensorFilePath(model.path), [&](std::ostream& file) {
    file.write(reinterpret_cast<const char*>(&header_size), sizeof header_size) << header_text << data;
  });
}

std::expected<ModelData, std::string> readTensorFile(const fs::path& model_path) {
  const fs::path path = getTensorFilePath(model_path);
  try {
    return parseTensorFile(path, model_path);
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    return std::unexpected(std::format("'{}' is not usable: {}", path.string(), error.what()));
  }
}

}  // namespace pcl::learned
