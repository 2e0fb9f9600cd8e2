#pragma once

#include <pcl/learned/processor.h>

#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include "io/cloud_file.h"
#include "jobs.h"

namespace pcl::learned {

/// The argument parsing, file handling and reporting that the processing commands share.
class Command {
 public:
  using ProcessFile = std::function<void(CloudFile&)>;
  using WriteContents = std::function<void(std::ostream&)>;

  /// An alternative to running the jobs in memory.
  class JobExecutor {
   public:
    virtual ~JobExecutor() = default;
    /// Returns whether the inputs form one cloud, so that all jobs run in one call.
    virtual bool areInputsOneCloud() const = 0;
    /// Runs the jobs, or returns false to leave a single job to the command. If it then sets `opened` to the
    /// input, it has already checked the outputs.
    virtual bool tryRunJobs(const std::vector<Job>& jobs, std::optional<CloudFile>& opened) = 0;
  };

  /// `settings` must outlive the command. It is read after the arguments have been parsed.
  Command(const std::string& name, const std::string& description, const Settings& settings);

  CLI::App& getParser() { return app_; }
  /// Adds a flag that names an extra output with this extension. `path` is set for each input.
  void addOutputFlag(const std::string& flag, std::filesystem::path& path, const std::string& extension,
                     const std::string& help);

  /// Parses the arguments, then reads each input and calls `process_file`. An input's outputs are created
  /// only if every step succeeds. Returns the exit status.
  int run(int argc, char** argv, const ProcessFile& process_file, JobExecutor* executor = nullptr);

  /// Throws if a format is unsupported or an output path is not writable.
  void checkOutputs(const Job& job) const;
  /// Resets the state that belongs to one job.
  void beginJob(const Job& job, const CloudFile& file);
  /// Writes the outputs, calls `on_written`, and prints the report. With a `tag` for the names of the
  /// temporary files, which lets a resumed run find them, signals are not deferred.
  void writeOutputs(
      const Job& job, CloudFile& file, const std::string& tag = "",
      const std::function<void()>& on_written = [] {});

  /// Returns `max_move`, minus the rounding error of the current job's output format.
  double getMaxMove() const { return max_move_; }
  /// Returns the parsed `options`, adapted to the current job.
  template <class Options>
  Options makeJobOptions(Options options, const CloudFile& file) const {
    adaptSettings(options, file);
    return options;
  }
  /// Throws the processor's error if it has one, and otherwise stores its report.
  void storeReport(const Processor& processor);
  void storeReport(const Report& report);
  void addToReport(const std::string& key, std::size_t count) { report_[key] = count; }

  /// Returns the viewpoint, or else the file's origin, in the coordinates of the loaded points.
  Eigen::Vector3d getSensorOrigin(const CloudFile& file) const;
  const std::filesystem::path& getPreviewPath() const { return preview_path_; }
  /// `write_contents` is called after the cloud has been written.
  void addPendingOutput(const std::filesystem::path& path, WriteContents write_contents) {
    pending_outputs_.emplace_back(path, std::move(write_contents));
  }

  void logMessage(const std::string& message) const;

 private:
  bool runAndLogErrors(const std::function<void()>& step, const std::string& input = "") const;
  void runJobs(const std::vector<Job>& jobs, const ProcessFile& process_file, JobExecutor* executor);
  void adaptSettings(Settings& settings, const CloudFile& file) const;
  void printReport(const Job& job, const std::vector<std::string>& notes);
  void writePendingOutputs(const std::string& tag);

  CLI::App app_;
  const Settings& settings_;
  std::vector<std::filesystem::path> arguments_;
  std::filesystem::path preview_path_;
  std::vector<std::filesystem::path*> extra_outputs_;
  bool prints_json_ = false;
  bool has_multiple_inputs_ = false;

  // The state of the current job.
  std::size_t input_field_count_ = 0;
  std::size_t input_point_count_ = 0;
  double max_move_ = 0;
  nlohmann::ordered_json report_;
  std::string summary_;
  std::vector<std::string> warnings_;
  std::vector<std::pair<std::filesystem::path, WriteContents>> pending_outputs_;
};

}  // namespace pcl::learned
