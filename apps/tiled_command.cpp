#include "tiled_command.h"

#include <malloc.h>

#include <format>
#include <thread>

#include "cloud/blob.h"
#include "io/conversion.h"
#include "io/field_statistics.h"
#include "preview/close_up.h"
#include "progress_bar.h"
#include "tiling/tiling_policy.h"

namespace pcl::learned {
namespace {

class FileRecordSource final : public RecordSource {
 public:
  FileRecordSource(CloudFile file, const Command& command)
      : file_(std::move(file)), sensor_origin_(command.getSensorOrigin(file_)) {}

  const PCLPointCloud2& getLayout() const override { return file_.cloud; }
  Eigen::Vector3d getSensorOrigin() const override { return sensor_origin_; }
  void forEachBatch(const std::function<void(const Records&)>& visit) const override {
    file_.forEachBatch(visit);
  }
  Records loadRecords() override {
    file_.load();
    return recordsOf(file_.cloud);
  }

  /// Loaded records stay at their address.
  CloudFile releaseFile() { return std::move(file_); }

 private:
  CloudFile file_;
  Eigen::Vector3d sensor_origin_;
};

/// Names an output's temporary files alike in every run, so that a resumed run finds them.
std::string hashOutputPath(const std::filesystem::path& output) {
  return std::to_string(std::hash<std::string>()(
      std::filesystem::weakly_canonical(std::filesystem::absolute(output)).string()));
}

}  // namespace

TiledCommand::TiledCommand(Command& command, FilterOptions& options, const Ranks& ranks)
    : command_(command), options_(options), ranks_(ranks) {
  CLI::App& app = command.getParser();
  app.add_option(
         "--memory", memory_bytes_,
         "Limit for the whole process, such as 512M or 2G. A larger cloud is\nprocessed in tiles on disk. "
         "Default: three quarters of the machine's")
      ->transform(CLI::AsSizeValue(false).description(""))
      ->check(CLI::PositiveNumber.description(""))
      ->type_name("SIZE");
  if (ranks.getLocalRankCount() > 1)  // each rank may see cores that the others use too
    app.get_option("--threads")
        ->default_val(std::clamp<std::size_t>(std::thread::hardware_concurrency() / ranks.getLocalRankCount(),
                                              1, getDefaultThreadCount()));
  app.add_flag("--survey", is_survey_,
               "Denoise the inputs as one cloud, without seams. Each has its own output");
  app.add_option("--scratch", scratch_parent_, "Directory for the tiles. Default: that of the output")
      ->check(CLI::ExistingDirectory.description(""))
      ->type_name("DIRECTORY");
}

MemoryBudget TiledCommand::getBudget() const {
  return MemoryBudget(memory_bytes_ != 0 ? memory_bytes_
                                         : MemoryBudget::getDefaultBytes(ranks_.getLocalRankCount()));
}

CloudFile TiledCommand::openInput(const Job& job) {
  // A text file's memory use is only estimated, which is no reason to reject it unless the user set a limit.
  CloudFile file =
      memory_bytes_ != 0 ? openCloud(job.input, getBudget().getMaxFileBytes()) : openCloud(job.input);
  checkCanWrite(file, getFileFormat(job.output));
  if (options_.remove_outliers) checkPointsCanBeDropped(file, getFileFormat(job.output));
  frame_.addFile(file, job.input);
  return file;
}

std::filesystem::path TiledCommand::getScratchPath(const Job& job) const {
  return (scratch_parent_.empty() ? std::filesystem::absolute(job.output).parent_path() : scratch_parent_) /
         std::format(".pcl_learned-{}.tiles", hashOutputPath(job.output));
}

bool TiledCommand::needsTiles(const Job& job, std::optional<CloudFile>& opened) {
  FileRecordSource source(openInput(job), command_);
  try {
    ExecutionPlan plan = planExecution(source, options_, getBudget(), ranks_.getRankCount(),
                                       std::filesystem::exists(getScratchPath(job)));
    analysis_ = std::move(plan.analysis);
    opened = source.releaseFile();
    return plan.uses_tiles;
  } catch (const std::length_error& error) {
    throw std::runtime_error(std::format("cannot use '{}': {}", job.input.string(), error.what()));
  }
}

void TiledCommand::writeMergedOutput(const Job& job, std::size_t index, ResultMerger& merger, Report report) {
  constexpr std::size_t kResultsPerPreviewPoint = 16;  // keeps the preview's memory below the merger's
  CloudFile file = openInput(job);
  command_.beginJob(job, file);
  std::optional<CloseUp> close_up;
  if (!command_.getPreviewPath().empty())
    close_up.emplace(file.size(), merger.getWindowSize() / kResultsPerPreviewPoint,
                     [&](std::size_t count) { return samplePositions(file, count); });

  const std::size_t record_count = file.size();
  const bool keeps_shape = file.cloud.height > 1;
  ResultMerger::PointObserver observer;
  file.addBatchStage([&](BatchStream read_batches) -> BatchStream {
    merger.beginSource(index, record_count, command_.getMaxMove(), keeps_shape);
    for (PCLPointCloud2& batch : read_batches) {
      merger.mergeBatch(batch, observer);
      co_yield batch;
    }
    merger.fillReport(report);
  });
  if (options_.compute_normals)
    for (const PCLPointField& field : getMissingNormalFields(file.cloud.fields))
      appendField(file.cloud, field.name, field.datatype);
  if (options_.remove_outliers && !keeps_shape) {  // the header needs the count first
    file.forEachBatch([](const Records&) {});
    file.cloud.width = report.points;
  }

  if (close_up) {
    observer = [&](const auto& before, const auto& after) { close_up->addPoint(before, after); };
    // This is called after the cloud has been written.
    command_.addPendingOutput(command_.getPreviewPath(),
                              [&, origin = command_.getSensorOrigin(file)](std::ostream& out) {
                                close_up->draw(origin).writePng(out);
                              });
  }
  command_.writeOutputs(job, file, hashOutputPath(job.output), [&] {
    command_.storeReport(report);
    command_.addToReport("tiles", merger.getTileCount());
  });
}

bool TiledCommand::tryRunJobs(const std::vector<Job>& jobs, std::optional<CloudFile>& opened) {
  frame_ = {};
  analysis_.reset();
  // By default, the allocator keeps freed blocks of up to 32 MiB.
  constexpr int kMmapThresholdBytes = 1 << 20;
  if (memory_bytes_ != 0) mallopt(M_MMAP_THRESHOLD, kMmapThresholdBytes);
  const bool uses_tiles = ranks_.evaluateOnRoot([&] {
    validateOptions(options_);
    getBudget();  // throws if the limit is too low
    for (const Job& job : jobs) command_.checkOutputs(job);
    return jobs.size() > 1 || needsTiles(jobs.front(), opened);
  });
  if (!uses_tiles) return ranks_.getRank() != 0;

  TiledJob tiled_job;
  for (const Job& job : jobs) tiled_job.input_paths.push_back(job.input);
  tiled_job.scratch_path = getScratchPath(jobs.front());
  if (opened) tiled_job.first_input = std::make_unique<FileRecordSource>(std::move(*opened), command_);
  opened.reset();
  tiled_job.open_input = [&](std::size_t index) {
    return std::make_unique<FileRecordSource>(openInput(jobs[index]), command_);
  };
  tiled_job.write_outputs = [&](ResultMerger& merger, const Report& report) {
    for (std::size_t index = 0; index < jobs.size(); ++index)
      writeMergedOutput(jobs[index], index, merger, report);
  };
  tiled_job.log_message = [&](const std::string& message) { command_.logMessage(message); };
  if (ranks_.getRank() == 0) options_.progress = ProgressBar();
  runTiledJob(std::move(tiled_job), options_, getBudget(), ranks_);
  return true;
}

}  // namespace pcl::learned
