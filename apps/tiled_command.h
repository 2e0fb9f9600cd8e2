#pragma once

#include <pcl/filters/sdf_learned_filter.h>

#include "command.h"
#include "denoise/cloud_analysis.h"
#include "io/metric_frame.h"
#include "tiling/tiled_filter.h"

namespace pcl::learned {

/// Runs the filter's jobs over tiles on disk, if the memory limit, --survey or several ranks require it.
class TiledCommand final : public Command::JobExecutor {
 public:
  /// Adds its options to `command`. `options` is read only when a job runs.
  TiledCommand(Command& command, FilterOptions& options, const Ranks& ranks);

  bool areInputsOneCloud() const override { return is_survey_; }
  bool tryRunJobs(const std::vector<Job>& jobs, std::optional<CloudFile>& opened) override;

  /// For the job that was just left to run in memory; null if nothing was analyzed.
  CloudAnalysis* getInputAnalysis() { return analysis_ ? &*analysis_ : nullptr; }

 private:
  MemoryBudget getBudget() const;
  CloudFile openInput(const Job& job);
  std::filesystem::path getScratchPath(const Job& job) const;
  bool needsTiles(const Job& job, std::optional<CloudFile>& opened);
  void writeMergedOutput(const Job& job, std::size_t index, ResultMerger& merger, Report report);

  Command& command_;
  FilterOptions& options_;
  const Ranks& ranks_;
  SharedFrame frame_;  // of the jobs in progress
  std::optional<CloudAnalysis> analysis_;
  std::size_t memory_bytes_ = 0;  // zero for the default
  bool is_survey_ = false;
  std::filesystem::path scratch_parent_;
};

/// The filter for a job in memory. It reuses what the decision against tiles has computed.
class InMemoryFilter final : public SDFLearnedFilter<PCLPointCloud2> {
 public:
  explicit InMemoryFilter(TiledCommand& command) { setInputAnalysis(command.getInputAnalysis()); }
};

}  // namespace pcl::learned
