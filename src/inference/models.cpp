#include "inference/backend_selection.h"
#include "inference/depth_model.h"
#include "inference/filter_model.h"
#include "inference/model_kind.h"
#include "inference/sharpness_model.h"
#include "model/model_store.h"

namespace pcl::learned {
namespace {

/// Lets `loadOnce` cache a model's kind without its weights.
struct CachedModelKind {
  CachedModelKind(const std::string& path, const std::string& device)
      : kind(readModel(path, device).getKind()) {}

  std::string kind;
};

}  // namespace

std::string getModelKind(const std::string& name_or_path, const std::string& device) {
  return loadOnce<CachedModelKind>(name_or_path, device)->kind;
}

FilterModel::FilterModel(const std::string& path, const std::string& device) {
  const ModelData model = readModel(path, device);
  if (model.getKind() != kPatchKind) checkModelKind(model, kFilterKind);
  const std::unique_ptr<Backend> selected = selectBackend(model, device);
  network_ = selected->loadFilterNetwork(model);
  spec_ = readModelSpec(model);
  backend_name_ = selected->getName();
}

OrientedPoints FilterModel::run(const Pass& pass, const Progress& progress) const {
  PassResult result = network_->run(pass, progress);
  return {std::move(result.positions), std::move(result.normals)};
}

DepthModel::DepthModel(const std::string& path, const std::string& device) {
  const ModelData model = readModel(path, device);
  checkModelKind(model, kDepthKind);
  const std::unique_ptr<Backend> selected = selectBackend(model, device);
  network_ = selected->loadDepthNetwork(model);
  backend_name_ = selected->getName();
}

SharpnessModel::SharpnessModel(const std::string& path, const std::string& device) {
  const ModelData model = readModel(path, device);
  checkModelKind(model, kSharpnessKind);
  const std::unique_ptr<Backend> selected = selectBackend(model, device);
  network_ = selected->loadSharpnessNetwork(model);
  backend_name_ = selected->getName();
}

std::vector<float> SharpnessModel::run(const std::vector<float>& images) const {
  std::vector<float> values = network_->run(images);
  for (float& value : values) value = value > 0 ? std::min(value, 1.F) : 0;  // NaN becomes 0
  return values;
}

}  // namespace pcl::learned
