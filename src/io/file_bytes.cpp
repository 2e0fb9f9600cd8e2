#include "io/file_bytes.h"

#include <sys/mman.h>

#include <boost/interprocess/file_mapping.hpp>

namespace pcl::learned {

FileBytes::FileBytes(const std::filesystem::path& path) {
  namespace ipc = boost::interprocess;
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error) throw std::runtime_error(error.message());
  if (size == 0) throw std::runtime_error("the file is empty");
  mapping_ = ipc::mapped_region(ipc::file_mapping(path.c_str(), ipc::read_only), ipc::read_only);
}

std::string_view FileBytes::getView() const {
  if (mapping_.get_size() == 0) return contents_;
  return {static_cast<const char*>(mapping_.get_address()), mapping_.get_size()};
}

void FileBytes::releasePages() const {
  if (mapping_.get_size() != 0) madvise(mapping_.get_address(), mapping_.get_size(), MADV_DONTNEED);
}

}  // namespace pcl::learned
