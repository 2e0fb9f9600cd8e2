#include "denoise/model_selection.h"

#include "inference/model_kind.h"
#include "model/model_store.h"

namespace pcl::learned {

bool isModelAutomatic(const Settings& settings) { return settings.model == "auto"; }

bool isDepthModelRequested(const Settings& settings) {
  return !isModelAutomatic(settings) && getModelKind(settings.model, settings.device) == kDepthKind;
}

std::string resolveModelName(const Settings& settings, bool is_depth_frame) {
  if (!isModelAutomatic(settings)) return settings.model;
  return is_depth_frame ? "depth" : "cloud";
}

std::shared_ptr<const FilterModel> loadCloudModel(const Settings& settings) {
  return loadOnce<FilterModel>(resolveModelName(settings, false), settings.device);
}

}  // namespace pcl::learned
