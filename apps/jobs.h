#pragma once

#include <filesystem>
#include <vector>

namespace pcl::learned {

/// One input, and the files to write for it.
struct Job {
  std::filesystem::path input;
  std::filesystem::path output;
  std::vector<std::filesystem::path> extra_outputs;  // an empty path is not requested
};

/// Returns whether the arguments are inputs and a directory, rather than one input and its output.
bool hasOutputDirectory(const std::vector<std::filesystem::path>& arguments, bool is_survey);

/// Returns whether the name is that of a cloud-optimized LAZ file, which cannot be written.
bool hasCopcName(const std::filesystem::path& path);

/// In a directory, each output has its input's name without `.copc`, and an extra output NAME becomes
/// STEM.NAME. Throws if one file would be written twice, or over an input that was not named as the output.
std::vector<Job> planJobs(const std::vector<std::filesystem::path>& arguments,
                          const std::vector<std::filesystem::path>& extra_outputs, bool is_survey);

}  // namespace pcl::learned
