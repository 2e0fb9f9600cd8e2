#pragma once

#include <pcl/learned/options.h>

#include <memory>

#include "inference/filter_model.h"

namespace pcl::learned {

/// Returns whether the input decides between the depth model and the cloud model.
bool isModelAutomatic(const Settings& settings);

/// Returns whether `settings.model` names a model for depth frames. It may read the model's file.
bool isDepthModelRequested(const Settings& settings);

/// Returns `settings.model`, with "auto" replaced by the shipped model for this kind of input.
std::string resolveModelName(const Settings& settings, bool is_depth_frame);

/// Returns the model for an input that is not a depth frame.
std::shared_ptr<const FilterModel> loadCloudModel(const Settings& settings);

}  // namespace pcl::learned
