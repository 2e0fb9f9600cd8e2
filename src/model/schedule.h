#pragma once

#include "model/model_data.h"

// This header is C++17, so that any backend can include it.
namespace pcl::learned {

constexpr std::size_t kMaxLevelCount = 8;
constexpr std::size_t kMaxBlockNeighborCount = 16;

/// One block of a network. Level 0 is the cloud, and each further level holds about a quarter of the last.
struct ScheduleStep {
  std::size_t target_level;
  std::size_t source_level;
  bool searches;  // false: reuse the neighbors of the previous step
  std::size_t neighbor_count = kMaxBlockNeighborCount;
};
using Schedule = std::vector<ScheduleStep>;

/// Reads the attributes `schedule` and `neighbours`. Throws unless every step reads only levels and neighbors
/// that earlier steps have produced.
Schedule readSchedule(const ModelData& model);

/// Returns the attributes that `readSchedule` reads.
std::map<std::string, IntegerList> encodeSchedule(const Schedule& schedule);

}  // namespace pcl::learned
