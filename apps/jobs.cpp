#include "jobs.h"

#include <boost/algorithm/string/predicate.hpp>

#include <set>

namespace pcl::learned {
namespace {

namespace fs = std::filesystem;

fs::path resolvePath(const fs::path& path) {
  std::error_code error;  // an inaccessible input fails in its own job
  const fs::path resolved = fs::weakly_canonical(fs::absolute(path), error);
  return error ? path : resolved;
}

}  // namespace

bool hasOutputDirectory(const std::vector<fs::path>& arguments, bool is_survey) {
  return is_survey || arguments.size() > 2 || !arguments.back().has_filename() ||
         fs::is_directory(arguments.back());
}

bool hasCopcName(const fs::path& path) { return boost::iends_with(path.string(), ".copc.laz"); }

std::vector<Job> planJobs(const std::vector<fs::path>& arguments, const std::vector<fs::path>& extra_outputs,
                          bool is_survey) {
  const fs::path& target = arguments.back();
  const bool is_directory_output = hasOutputDirectory(arguments, is_survey);
  if (is_directory_output && !fs::is_directory(target) && (fs::exists(target) || target.has_extension()))
    throw std::runtime_error(
        "with multiple inputs or --survey, the last argument is the output directory, and '" +
        target.string() + "' is not one");

  std::vector<Job> jobs;
  std::set<fs::path> inputs;
  for (auto input = arguments.begin(); input + 1 != arguments.end(); ++input) {
    const fs::path name = hasCopcName(*input) ? input->stem().replace_extension(".laz") : input->filename();
    Job& job = jobs.emplace_back(Job{*input, is_directory_output ? target / name : target, extra_outputs});
    for (fs::path& path : job.extra_outputs)
      if (is_directory_output && !path.empty())
        path = (path.has_parent_path() ? path.parent_path() : target) /
               (input->stem().string() + '.' + path.filename().string());
    inputs.insert(resolvePath(*input));
  }

  std::set<fs::path> outputs;
  const auto register_output = [&](const fs::path& path, bool may_be_input) {
    if (!may_be_input && inputs.contains(resolvePath(path)))
      throw std::runtime_error("'" + path.string() + "' is an input, and would be overwritten");
    if (!outputs.insert(resolvePath(path)).second)
      throw std::runtime_error("'" + path.string() + "' is the path of two different outputs");
  };
  for (const Job& job : jobs) {
    register_output(job.output, !is_directory_output);
    for (const fs::path& path : job.extra_outputs)
      if (!path.empty()) register_output(path, false);
  }
  return jobs;
}

}  // namespace pcl::learned
