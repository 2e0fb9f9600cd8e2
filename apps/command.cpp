#include "command.h"

#include <pcl/console/print.h>

#include <csignal>
#include <cstring>
#include <format>
#include <iostream>
#include <list>

#include "base/atomic_file_writer.h"
#include "base/control_characters.h"
#include "base/parallel.h"
#include "deferred_interrupts.h"
#include "io/conversion.h"
#include "io/metric_frame.h"
#include "launch.h"
#include "option_flags.h"
#include "progress_bar.h"

namespace pcl::learned {

namespace fs = std::filesystem;

Command::Command(const std::string& name, const std::string& description, const Settings& settings)
    : app_(description, name), settings_(settings) {
  app_.set_version_flag("--version", PCL_LEARNED_VERSION);
  app_.add_option("FILES", arguments_,
                  "An input and an output, or any number of inputs and a directory.\n"
                  "Formats: .pcd, .ply, .las, .laz, .xyz, .txt, .csv, .pts, .ptx, .asc.\n"
                  "An output is replaced only on success")
      ->required()
      ->expected(2, -1)
      ->type_name("IN... OUT");
  addOutputFlag("--preview", preview_path_, ".png", "Also render the result");
  app_.add_flag("--json", prints_json_, "Print a report on standard output, one line for each input");
}

void Command::addOutputFlag(const std::string& flag, fs::path& path, const std::string& extension,
                            const std::string& help) {
  addFileFlag(app_, flag, path, extension, help);
  extra_outputs_.push_back(&path);
}

int Command::run(int argc, char** argv, const ProcessFile& process_file, JobExecutor* executor) {
  app_.failure_message([](const CLI::App* app, const CLI::Error& error) {
    return app->get_name() + ": " + replaceControlCharacters(error.what()) +
           "\nRun with --help for more information.\n";
  });
  CLI11_PARSE(app_, argc, argv);

  console::setVerbosityLevel(console::L_ALWAYS);  // the command prints the library's errors itself
  std::signal(SIGXFSZ, SIG_IGN);                  // a limit on file size becomes an ordinary write error
  const ThreadLimit limit(settings_.threads);
  const bool is_survey = executor != nullptr && executor->areInputsOneCloud();
  std::vector<Job> jobs;
  const bool is_planned = runAndLogErrors([&] {
    std::vector<fs::path> extra_outputs;
    extra_outputs.reserve(extra_outputs_.size());
    for (const fs::path* path : extra_outputs_) extra_outputs.push_back(*path);
    jobs = planJobs(arguments_, extra_outputs, is_survey);
    if (hasOutputDirectory(arguments_, is_survey)) fs::create_directories(arguments_.back());
  });
  if (!is_planned) return 1;
  has_multiple_inputs_ = jobs.size() > 1;
  if (is_survey && has_multiple_inputs_)
    return runAndLogErrors([&] { runJobs(jobs, process_file, executor); }) ? 0 : 1;

  std::size_t failure_count = 0;
  for (const Job& job : jobs)
    if (!runAndLogErrors([&] { runJobs({job}, process_file, executor); }, job.input.string()))
      ++failure_count;
  if (failure_count > 0 && has_multiple_inputs_)
    logMessage(std::format("{} of {} inputs failed", failure_count, jobs.size()));
  return failure_count == 0 ? 0 : 1;
}

bool Command::runAndLogErrors(const std::function<void()>& step, const std::string& input) const {
  std::string message;
  try {
    step();
    return true;
  } catch (const OtherRankFailed&) {
    return true;  // that rank logs the error, and the launcher returns its exit status
  } catch (const std::bad_alloc&) {
    message = "out of memory";
  } catch (const std::exception& error) {
    message = error.what();
  }
  logMessage(input.empty() || message.contains("'" + input + "'") ? message : input + ": " + message);
  return false;
}

void Command::runJobs(const std::vector<Job>& jobs, const ProcessFile& process_file, JobExecutor* executor) {
  std::optional<CloudFile> file;
  if (executor != nullptr && executor->tryRunJobs(jobs, file)) return;
  const Job& job = jobs.front();
  if (!file) {
    checkOutputs(job);
    file = openCloud(job.input);
    SharedFrame().addFile(*file, job.input);
    checkCanWrite(*file, getFileFormat(job.output));
  }
  beginJob(job, *file);
  file->load();
  process_file(*file);
  writeOutputs(job, *file);
}

void Command::checkOutputs(const Job& job) const {
  getFileFormat(job.input);
  getFileFormat(job.output);
  if (hasCopcName(job.output))
    throw std::runtime_error(
        "cannot write '" + job.output.string() +
        "': COPC is not supported as output; write plain .laz, and index that with PDAL");
  // Each writer creates its temporary file, and removes it again.
  const AtomicFileWriter output_probe(job.output);
  for (const fs::path& path : job.extra_outputs)
    if (!path.empty()) const AtomicFileWriter extra_output_probe(path);
}

void Command::beginJob(const Job& job, const CloudFile& file) {
  const FileFormat format = getFileFormat(job.output);
  warnings_.clear();
  pending_outputs_.clear();
  for (std::size_t i = 0; i < extra_outputs_.size(); ++i) *extra_outputs_[i] = job.extra_outputs[i];
  report_ = {{"input", job.input.string()}};
  input_field_count_ = file.cloud.fields.size();
  input_point_count_ = file.size();
  max_move_ = settings_.max_move > 0 ? std::max(0.0, settings_.max_move - getMaxRoundingError(file, format))
                                     : settings_.max_move;
}

void Command::writeOutputs(const Job& job, CloudFile& file, const std::string& tag,
                           const std::function<void()>& on_written) {
  const FileFormat format = getFileFormat(job.output);
  std::vector<std::string> notes = prepareResult(file, input_field_count_, input_point_count_, format);
  pending_outputs_.emplace(pending_outputs_.begin(), job.output,
                           [&](std::ostream& out) { notes.append_range(writeCloud(file, format, out)); });
  writePendingOutputs(tag);
  on_written();
  if (const fs::path index = fs::path(job.output).replace_extension(".lax");
      isLas(format) && fs::exists(index))
    notes.push_back("the index '" + index.string() + "' is now stale; build it again, or delete it");
  printReport(job, notes);
}

void Command::printReport(const Job& job, const std::vector<std::string>& notes) {
  const std::string prefix = has_multiple_inputs_ ? job.input.string() + ": " : "";
  logMessage(prefix + summary_);
  for (const std::string& warning : warnings_) logMessage(std::format("{}warning: {}", prefix, warning));
  for (const std::string& note : notes) logMessage(prefix + note);
  if (!prints_json_) return;
  warnings_.append_range(notes);
  report_["warnings"] = warnings_;
  if (!(std::cout << report_.dump(-1, ' ', true, nlohmann::json::error_handler_t::replace) << '\n'
                  << std::flush))
    throw std::runtime_error("wrote '" + job.output.string() +
                             "', but cannot write the report to standard output: " + std::strerror(errno));
}

void Command::writePendingOutputs(const std::string& tag) {
  std::optional<DeferredInterrupts> interrupts;
  if (tag.empty()) interrupts.emplace();
  std::list<AtomicFileWriter> writers;
  for (const auto& [path, write_contents] : pending_outputs_)
    writers.emplace_back(path, tag.empty() ? tag : tag + '-' + std::to_string(writers.size()))
        .write(write_contents);
  if (interrupts && interrupts->hasPendingSignal()) return;
  for (AtomicFileWriter& writer : writers) writer.commit();
}

void Command::adaptSettings(Settings& settings, const CloudFile& file) const {
  settings.max_move = max_move_;
  if (settings.viewpoint) settings.viewpoint = getSensorOrigin(file);
  settings.progress = ProgressBar();
}

void Command::storeReport(const Processor& processor) {
  if (!processor.getError().empty()) throw std::runtime_error(processor.getError());
  storeReport(processor.getReport());
}

void Command::storeReport(const Report& report) {
  report_.update({{"points", report.points},
                  {"seconds", report.seconds},
                  {"model", report.model},
                  {"backend", report.backend},
                  {"along_rays", report.along_rays},
                  {"noise", report.noise},
                  {"rms_move", report.rms_move},
                  {"largest_move", report.largest_move},
                  {"left_alone", report.left_alone},
                  {"removed", report.removed}});
  summary_ =
      std::format("{} points in {:.2f} s ({}, {}); noise {:.3g}, maximum displacement {:.3g}, {} unmodified",
                  report.points, report.seconds, report.model, report.backend, report.noise,
                  report.largest_move, report.left_alone);
  if (report.removed > 0) summary_ += std::format(", {} removed", report.removed);
  if (!report.warning.empty()) warnings_.push_back(report.warning);
}

Eigen::Vector3d Command::getSensorOrigin(const CloudFile& file) const {
  if (!settings_.viewpoint) return Eigen::Vector3d(file.origin.data());
  return file.metric_frame ? file.metric_frame->toMetric(*settings_.viewpoint) : *settings_.viewpoint;
}

void Command::logMessage(const std::string& message) const {
  // One write: Open MPI 5 can forward an incomplete line to standard output.
  std::cerr << app_.get_name() + ": " + replaceControlCharacters(message) + '\n';
}

}  // namespace pcl::learned
