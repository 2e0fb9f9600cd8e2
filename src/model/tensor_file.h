#pragma once

#include <expected>
#include <filesystem>

#include "model/model_data.h"

// A safetensors file beside a TorchScript file holds its attributes and weights, so that the model loads
// without LibTorch. docs/model_format.md describes it.
namespace pcl::learned {

std::filesystem::path getTensorFilePath(const std::filesystem::path& model_path);

/// Writes the tensor file of `model.path`. Throws unless `model.has_reference_script`.
void writeTensorFile(const ModelData& model);

/// Returns the contents of the tensor file of `model_path`, or why it is unusable: it is missing, damaged, of
/// another version, or was exported from other bytes than `model_path` now holds.
std::expected<ModelData, std::string> readTensorFile(const std::filesystem::path& model_path);

}  // namespace pcl::learned
