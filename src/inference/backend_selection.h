#pragma once

#include "model/backend.h"

namespace pcl::learned {

/// Reads a model from its tensor file if that is up to date, or else through the LibTorch plugin.
ModelData readModel(const std::string& path, const std::string& device);

/// Reads the TorchScript file itself, through the LibTorch plugin.
ModelData readScriptedModel(const std::string& path, const std::string& device);

/// Returns the fastest backend that runs `model` on `device`. Throws if there is none.
std::unique_ptr<Backend> selectBackend(const ModelData& model, const std::string& device);

}  // namespace pcl::learned
