#include "tiling/tiled_filter.h"

#include <malloc.h>

#include <chrono>
#include <format>

#include "denoise/filter_stages.h"
#include "denoise/model_selection.h"
#include "tiling/job_fingerprint.h"
#include "tiling/on_disk_executor.h"
#include "tiling/planner.h"
#include "tiling/tiling_policy.h"

namespace pcl::learned {
namespace {

void planTiles(TiledJob& job, const ScratchDirectory& directory, const ModelSpec& spec,
               const MemoryBudget& budget, std::size_t rank_count) {
  std::unique_ptr<RecordSource> source = job.first_input ? std::move(job.first_input) : job.open_input(0);
  Planner planner(directory, source->getSensorOrigin());
  for (std::size_t i = 0; i < job.input_paths.size(); ++i) {
    try {
      if (!source) source = job.open_input(i);
      planner.addSource(*source);
    } catch (const std::invalid_argument& error) {
      throw std::runtime_error(std::format("cannot use '{}': {}", job.input_paths[i].string(), error.what()));
    }
    source.reset();
  }
  const TileSize size = budget.computeTileSize(planner.getRecordCount(), spec);
  planner.writeTiles(spec.is_local ? size.without_halo : size.with_halo,
                     countUsefulRanks(planner.getRecordCount(), spec, rank_count));
}

}  // namespace

Report filterTiles(const ScratchDirectory& directory, const FilterOptions& options, const Ranks& ranks,
                   std::size_t max_partition_size) {
  const auto start_time = std::chrono::steady_clock::now();
  std::shared_ptr<const FilterModel> model;
  std::unique_ptr<const Tiles> tiles;
  std::unique_ptr<OnDiskExecutor> executor;
  ranks.runCollective([&] {
    model = loadCloudModel(options);
    tiles = std::make_unique<const Tiles>(directory);
    if (!model->getSpec().is_local && tiles->getTileCount() > 1)
      throw std::runtime_error(
          std::format("model '{}' needs the whole cloud at once, and cannot work in tiles", options.model));
    executor = std::make_unique<OnDiskExecutor>(directory, *tiles, ranks, max_partition_size);
  });
  const StageSummary summary = runFilterStages(
      *executor, *model, options, makeDenoiseOptions(options, model->getSpec().default_iterations));

  Report report;
  report.model = resolveModelName(options, false);
  report.backend = model->getBackendName();
  report.noise = summary.noise;
  report.along_rays = summary.is_ray_constrained;
  for (const std::string_view warning : summary.warnings) addWarning(report, warning);
  report.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start_time).count();
  return report;
}

void runTiledJob(TiledJob job, const FilterOptions& options, const MemoryBudget& budget, const Ranks& ranks) {
  constexpr std::size_t kResultsPerPartitionPoint = 4;  // in memory while the outputs are written
  ScratchDirectory directory(job.scratch_path);
  try {
    ranks.runOnRoot([&] {
      const auto model = loadCloudModel(options);  // first, so that the fingerprint covers its plugin
      directory.acquireLock(computeJobFingerprint(job.input_paths, options));
      if (directory.hasFile(scratch_file::kPlan))
        job.log_message(std::format("resuming from '{}'", job.scratch_path.string()));
      else
        planTiles(job, directory, model->getSpec(), budget, ranks.getRankCount());
      job.first_input.reset();
      malloc_trim(0);
    });
    std::size_t max_partition_size = 0;
    ranks.runCollective([&] {
      max_partition_size =
          budget.computeTileSize(Tiles(directory).getPointCount(), loadCloudModel(options)->getSpec())
              .with_halo;
    });
    const Report report = filterTiles(directory, options, ranks, max_partition_size);
    malloc_trim(0);
    ranks.runOnRoot([&] {
      ResultMerger merger(directory, options, kResultsPerPartitionPoint * max_partition_size);
      job.write_outputs(merger, report);
    });
  } catch (...) {
    if (directory.isLocked() && OnDiskExecutor::hasEstimates(directory))
      job.log_message(std::format("the work so far is kept in '{}'; the same command resumes it",
                                  job.scratch_path.string()));
    else
      directory.removeDirectory();
    throw;
  }
  directory.removeDirectory();
}

}  // namespace pcl::learned
