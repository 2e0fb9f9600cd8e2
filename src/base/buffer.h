#pragma once

#include <sys/mman.h>

#include <boost/core/noinit_adaptor.hpp>

#include <cstddef>
#include <new>
#include <vector>

namespace pcl::learned {

/// Aligns to cache lines, and requests huge pages for large blocks: page faults on small pages can cost as
/// much as the arithmetic.
template <class T>
struct PageAllocator {
  using value_type = T;

  PageAllocator() = default;
  template <class Other>
  PageAllocator(const PageAllocator<Other>& /*other*/) {}

  T* allocate(std::size_t count) {
    void* block = ::operator new(count * sizeof(T), getAlignment(count));
    if (usesHugePages(count)) madvise(block, count * sizeof(T), MADV_HUGEPAGE);
    return static_cast<T*>(block);
  }
  void deallocate(T* block, std::size_t count) { ::operator delete(block, getAlignment(count)); }

 private:
  static constexpr std::size_t kHugePageBytes = std::size_t{2} << 20;
  static constexpr std::size_t kCacheLineBytes = 64;

  static bool usesHugePages(std::size_t count) { return count * sizeof(T) >= kHugePageBytes; }
  static std::align_val_t getAlignment(std::size_t count) {
    return std::align_val_t{usesHugePages(count) ? kHugePageBytes : kCacheLineBytes};
  }
};

/// A vector that leaves new elements uninitialized, so that the threads that fill it take the page faults.
template <class T>
using Buffer = std::vector<T, boost::noinit_adaptor<PageAllocator<T>>>;

}  // namespace pcl::learned
