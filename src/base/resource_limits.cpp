#include "base/resource_limits.h"

#include <omp.h>

#include <algorithm>
#include <fstream>

namespace pcl::learned {

ControlGroupLimits::ControlGroupLimits(const std::filesystem::path& root) {
  const auto open_cgroup_file = [&](const std::string& name) {
    return std::ifstream(root / ("sys/fs/cgroup" + name));
  };
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    for (std::filesystem::path path = line.substr(line.rfind(':') + 1); !path.empty();
         path = path.parent_path()) {
      const std::string group = path.string();
      for (const std::string& name : {group + "/memory.max", "/memory" + group + "/memory.limit_in_bytes"})
        if (std::size_t limit = 0; open_cgroup_file(name) >> limit)
          memory_bytes = std::min(memory_bytes, limit);
      long quota = 0;  // microseconds per period; "max" or -1 if there is no limit
      long period = 0;
      const bool has_quota = open_cgroup_file(group + "/cpu.max") >> quota >> period ||
                             (open_cgroup_file("/cpu" + group + "/cpu.cfs_quota_us") >> quota &&
                              open_cgroup_file("/cpu" + group + "/cpu.cfs_period_us") >> period);
      if (has_quota && quota > 0 && period > 0)
        cpu_count = std::min<std::size_t>(cpu_count, (quota + period - 1) / period);
      if (!path.has_relative_path()) break;
    }
  }
}

unsigned getDefaultThreadCount() {
  static const std::size_t kQuota = ControlGroupLimits().cpu_count;
  return static_cast<unsigned>(std::min<std::size_t>(omp_get_max_threads(), kQuota));
}

}  // namespace pcl::learned
