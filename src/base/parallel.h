#pragma once

#include <omp.h>

#include <algorithm>
#include <cstddef>
#include <exception>

#include "base/resource_limits.h"

namespace pcl::learned {

/// Sets the calling thread's OpenMP limit for a scope, and restores it afterwards. 0 selects the default.
class ThreadLimit {
 public:
  explicit ThreadLimit(unsigned thread_count) {
    // Far more threads than cores gain nothing, and OpenMP aborts when it cannot start them.
    constexpr unsigned kMaxThreadsPerCore = 4;
    const auto core_count = static_cast<unsigned>(omp_get_num_procs());
    omp_set_num_threads(static_cast<int>(std::min(thread_count == 0 ? getDefaultThreadCount() : thread_count,
                                                  kMaxThreadsPerCore * core_count)));
  }
  ~ThreadLimit() { omp_set_num_threads(previous_limit_); }
  ThreadLimit(const ThreadLimit&) = delete;
  ThreadLimit& operator=(const ThreadLimit&) = delete;

 private:
  int previous_limit_ = omp_get_max_threads();
};

/// Calls `work(begin, end)` on ranges of `grain_size` items. The ranges do not depend on the thread count, so
/// neither do results. Rethrows an exception from `work`.
template <class Work>
void parallelForRanges(std::size_t count, std::size_t grain_size, const Work& work) {
  std::exception_ptr exception;
#pragma omp parallel for schedule(dynamic) if (count > grain_size)
  for (std::size_t begin = 0; begin < count; begin += grain_size) {
    try {
      work(begin, std::min(count, begin + grain_size));
    } catch (...) {
#pragma omp critical(pcl_learned_failure)
      exception = std::current_exception();
    }
  }
  if (exception) std::rethrow_exception(exception);
}

template <class Work>
void parallelFor(std::size_t count, const Work& work, std::size_t grain_size = 1024) {
  parallelForRanges(count, grain_size, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) work(i);
  });
}

}  // namespace pcl::learned
