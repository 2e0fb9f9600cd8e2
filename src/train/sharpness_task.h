#pragma once

#include "inference/filter_model.h"
#include "train/scene_task.h"

namespace pcl::learned {

/// Trains the `sharpness` network to predict the proximity of a crease in parts that the `cloud` model has
/// denoised.
class SharpnessTask final : public SceneTask<Scene> {
 public:
  SharpnessTask(const TrainingData& data, std::uint64_t seed);

  bool isHiddenMatrix(const std::string& parameter) const override;

 private:
  Scene createScene(const MeshLibrary& library, Random& random) const override;
  ExampleLoss evaluateExamples(const Items& scenes, Random& random) const override;

  std::shared_ptr<const FilterModel> filter_;
};

}  // namespace pcl::learned
