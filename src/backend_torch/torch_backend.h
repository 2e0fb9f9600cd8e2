#pragma once

#include "model/backend.h"

namespace pcl::learned {

/// Returns the backend that interprets any model's TorchScript on `device`.
std::unique_ptr<Backend> createTorchBackend(const std::string& device);

/// Reads a TorchScript file. It stays loaded on `device` for the backend.
ModelData readTorchModel(const std::string& path, const std::string& device);

}  // namespace pcl::learned
