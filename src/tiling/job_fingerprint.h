#pragma once

#include <pcl/learned/options.h>

#include <filesystem>
#include <span>
#include <string>

namespace pcl::learned {

/// Returns a text that changes with anything that the tiles' results depend on: the program and its loaded
/// plugins, the model, the options and the inputs. A run resumes only from files with the same fingerprint.
std::string computeJobFingerprint(std::span<const std::filesystem::path> input_paths,
                                  const FilterOptions& options);

}  // namespace pcl::learned
