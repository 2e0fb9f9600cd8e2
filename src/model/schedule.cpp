#include "model/schedule.h"

#include <algorithm>
#include <format>

namespace pcl::learned {
namespace {

constexpr std::size_t kIntegersPerStep = 3;
constexpr std::int64_t kNeighborCountMultiple = 4;

IntegerList readNeighborCounts(const ModelData& model, std::size_t block_count) {
  IntegerList counts = model.getAttribute("neighbours", IntegerList(block_count, kMaxBlockNeighborCount));
  const auto is_valid = [](std::int64_t count) {
    return count > 0 && count <= std::int64_t{kMaxBlockNeighborCount} && count % kNeighborCountMultiple == 0;
  };
  if (counts.size() != block_count || !std::ranges::all_of(counts, is_valid))
    throw model.makeError(
        std::format("its 'neighbours' must give 4, 8, 12 or 16 for each of {} blocks", block_count));
  return counts;
}

}  // namespace

Schedule readSchedule(const ModelData& model) {
  const auto* integers = model.findAttribute<IntegerList>("schedule");
  if (integers == nullptr || integers->empty() || integers->size() % kIntegersPerStep != 0)
    throw model.makeError("it needs a 'schedule' of three integers for each block");
  Schedule schedule;
  std::size_t top_level = 0;
  for (const std::int64_t count : readNeighborCounts(model, integers->size() / kIntegersPerStep)) {
    const std::int64_t* fields = &(*integers)[kIntegersPerStep * schedule.size()];
    const ScheduleStep step{.target_level = static_cast<std::size_t>(fields[0]),
                            .source_level = static_cast<std::size_t>(fields[1]),
                            .searches = fields[2] != 0,
                            .neighbor_count = static_cast<std::size_t>(count)};
    const bool can_reuse_neighbors = !schedule.empty() && schedule.back().target_level == step.target_level &&
                                     schedule.back().source_level == step.source_level &&
                                     schedule.back().neighbor_count == step.neighbor_count;
    if (step.source_level > top_level || step.target_level > step.source_level + 1 ||
        step.target_level >= kMaxLevelCount || !(step.searches || can_reuse_neighbors))
      throw model.makeError(
          std::format("step {} of its schedule reads a level or neighbors that no earlier step produces",
                      schedule.size()));
    top_level = std::max(top_level, step.target_level);
    schedule.push_back(step);
  }
  return schedule;
}

std::map<std::string, IntegerList> encodeSchedule(const Schedule& schedule) {
  IntegerList integers;
  IntegerList neighbor_counts;
  for (const ScheduleStep& step : schedule) {
    for (const std::size_t field : {step.target_level, step.source_level, std::size_t{step.searches}})
      integers.push_back(static_cast<std::int64_t>(field));
    neighbor_counts.push_back(static_cast<std::int64_t>(step.neighbor_count));
  }
  return {{"schedule", integers}, {"neighbours", neighbor_counts}};
}

}  // namespace pcl::learned
