#pragma once

#include <cstddef>
#include <filesystem>
#include <limits>

namespace pcl::learned {

/// The lowest limits among this process's control group and its ancestors, in cgroup v1 or v2.
struct ControlGroupLimits {
  /// `root` is the directory that contains `proc` and `sys`.
  explicit ControlGroupLimits(const std::filesystem::path& root = "/");

  std::size_t memory_bytes = std::numeric_limits<std::size_t>::max();
  std::size_t cpu_count = std::numeric_limits<std::size_t>::max();  // the CPU quota, rounded up
};

/// The calling thread's OpenMP limit, which OMP_NUM_THREADS sets, within the control group's CPU quota.
unsigned getDefaultThreadCount();

}  // namespace pcl::learned
