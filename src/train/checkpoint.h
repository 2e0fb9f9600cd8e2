#pragma once

#include <filesystem>

#include "backend_torch/model_file.h"
#include "train/optimizer.h"

namespace pcl::learned {

/// `run_description` lists the settings that determine the examples. A checkpoint resumes only the same run.
void saveCheckpoint(const std::filesystem::path& path, const std::string& run_description, std::uint64_t step,
                    const torch::jit::Module& network, const Optimizer& optimizer);

/// Throws unless `path` holds a checkpoint of the run `run_description`.
ModelFile openCheckpoint(const std::filesystem::path& path, const std::string& run_description);

/// Restores the weights and the optimizer's moments, and returns the number of completed steps.
std::uint64_t restoreCheckpoint(const ModelFile& checkpoint, Optimizer& optimizer);

}  // namespace pcl::learned
