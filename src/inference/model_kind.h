#pragma once

#include <string>

#include "model/model_data.h"

namespace pcl::learned {

/// Returns the interface that a model declares, such as `kFilterKind`.
std::string getModelKind(const std::string& name_or_path, const std::string& device);

}  // namespace pcl::learned
