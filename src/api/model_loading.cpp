#include <pcl/learned/model_loading.h>

#include "denoise/model_selection.h"
#include "inference/depth_model.h"
#include "inference/sharpness_model.h"
#include "model/model_store.h"

namespace pcl::learned {
namespace {

void loadDenoisingModels(const Settings& settings) {
  const bool is_depth_only = isDepthModelRequested(settings);
  if (!is_depth_only) loadCloudModel(settings);
  if (is_depth_only || isModelAutomatic(settings))
    loadOnce<DepthModel>(resolveModelName(settings, /*is_depth_frame=*/true), settings.device);
}

}  // namespace

void loadModels(const FilterOptions& options) { loadDenoisingModels(options); }

void loadModels(const SurfaceOptions& options) {
  loadDenoisingModels(options);
  loadOnce<SharpnessModel>(options.sharpness_model, options.device);
}

}  // namespace pcl::learned
