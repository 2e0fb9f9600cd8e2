#pragma once

#include <boost/interprocess/mapped_region.hpp>

#include <filesystem>
#include <string>

namespace pcl::learned {

/// Owns the contents of an input file, which records and metadata refer to.
class FileBytes {
 public:
  explicit FileBytes(std::string contents) : contents_(std::move(contents)) {}
  /// Maps the file, so that a header that exceeds a limit is rejected before the rest is read.
  explicit FileBytes(const std::filesystem::path& path);

  std::string_view getView() const;
  /// Frees the resident pages of a mapped file. The view stays valid.
  void releasePages() const;

 private:
  std::string contents_;
  boost::interprocess::mapped_region mapping_;
};

}  // namespace pcl::learned
