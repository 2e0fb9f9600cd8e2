#pragma once

#include <pcl/learned/options.h>
#include <pcl/learned/report.h>

#include <filesystem>
#include <memory>

#include "tiling/memory_budget.h"
#include "tiling/ranks.h"
#include "tiling/record_source.h"
#include "tiling/result_merger.h"

namespace pcl::learned {

/// Runs the filter's stages over the tiles that a `Planner` left in `directory`. It is a collective call. The
/// report lacks the counts and displacements, which a `ResultMerger` adds.
Report filterTiles(const ScratchDirectory& directory, const FilterOptions& options, const Ranks& ranks,
                   std::size_t max_partition_size);

/// One or more inputs that are filtered as one cloud. The callbacks run only on rank 0.
struct TiledJob {
  std::vector<std::filesystem::path> input_paths;
  std::filesystem::path scratch_path;
  /// The first input, if it is already open. It is closed as soon as possible, to free its memory.
  std::unique_ptr<RecordSource> first_input;
  std::function<std::unique_ptr<RecordSource>(std::size_t index)> open_input;
  /// Gets the results and the report of `filterTiles`.
  std::function<void(ResultMerger&, const Report&)> write_outputs;
  std::function<void(const std::string&)> log_message;
};

/// Plans the tiles, filters them and writes the outputs, in a collective call. After a failure the scratch
/// directory stays if it holds results, and the same job then resumes from it.
void runTiledJob(TiledJob job, const FilterOptions& options, const MemoryBudget& budget, const Ranks& ranks);

}  // namespace pcl::learned
