#pragma once

#include <pcl/learned/options.h>

#include "denoise/cloud_analysis.h"
#include "tiling/memory_budget.h"
#include "tiling/record_source.h"

namespace pcl::learned {

struct ExecutionPlan {
  bool uses_tiles = false;
  /// For a run in memory: what the decision has computed already. It refers to the source's records.
  std::optional<CloudAnalysis> analysis;
};

/// Returns how many of `rank_count` ranks can share a cloud with profit; at least one.
std::size_t countUsefulRanks(std::size_t record_count, const ModelSpec& spec, std::size_t rank_count);

/// Chooses tiles if the cloud exceeds `budget`, if several ranks can share it, if an interrupted run left a
/// checkpoint, or if it is too wide for floats around one origin. It may load the source's records. Throws
/// std::length_error for a depth frame that exceeds `budget`, since a frame cannot be tiled.
ExecutionPlan planExecution(RecordSource& source, const Settings& settings, const MemoryBudget& budget,
                            std::size_t rank_count, bool has_checkpoint);

}  // namespace pcl::learned
