#pragma once

#include <filesystem>
#include <memory>

#include "io/format_interfaces.h"

namespace pcl::learned {

enum class FileFormat { kPcd, kPly, kCsv, kPts, kText, kPtx, kLas, kLaz };

inline bool isLas(FileFormat format) { return format == FileFormat::kLas || format == FileFormat::kLaz; }

struct FormatCapabilities {
  bool is_text = false;           // stores strings, any number of digits, and field names with spaces
  bool is_compressed = false;     // the file size does not bound the point count
  bool is_loaded_by_pcl = false;  // fields need the names and types of PCL's point types
  bool stores_comments = false;   // of another format
  bool stores_pose_and_shape = false;
  bool stores_classification_flags = false;
  bool packs_color = false;  // into one 32-bit field
  std::string_view normal_prefix = "n";
};

struct FormatInfo {
  FileFormat format;
  std::vector<std::string_view> extensions;  // lowercase
  FormatCapabilities capabilities;
  std::unique_ptr<const CloudReader> reader;
  std::unique_ptr<const CloudWriter> writer;
  std::string_view unavailable_reason = {};  // set if this build lacks a library that the format needs
};

bool isFormatAvailable(FileFormat format);

/// Throws if the format is not available in this build.
const FormatInfo& getFormatInfo(FileFormat format);

/// Selects the format by extension, ignoring case. Throws if it is unknown or not available in this build.
FileFormat getFileFormat(const std::filesystem::path& path);

}  // namespace pcl::learned
