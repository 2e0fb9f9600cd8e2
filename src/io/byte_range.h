#pragma once

#include <cstdint>
#include <string_view>

namespace pcl::learned {

/// The value of a field that refers to variable-length data outside its record.
struct ByteRange {
  static constexpr std::size_t kSizeBits = 24;

  std::string_view getBytes(std::string_view buffer) const { return buffer.substr(offset, size); }

  std::uint64_t offset : 64 - kSizeBits;
  std::uint64_t size : kSizeBits;
};

}  // namespace pcl::learned
