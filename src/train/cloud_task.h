#pragma once

#include "backend_torch/scripted_levels.h"
#include "train/patches.h"
#include "train/scene_task.h"

namespace pcl::learned {

/// Runs `levels` over the patch, and returns the loss of an intermediate result and the final one against the
/// true surface.
torch::Tensor computePatchLoss(const Patch& patch, const Schedule& schedule, ScriptedLevels& levels);

/// Trains the `cloud` network to denoise patches of scenes.
class CloudTask final : public SceneTask<Scene> {
 public:
  CloudTask(const TrainingData& data, std::uint64_t seed, Schedule schedule);

  bool isHiddenMatrix(const std::string& parameter) const override;

 private:
  Scene createScene(const MeshLibrary& library, Random& random) const override;
  ExampleLoss evaluateExamples(const Items& scenes, Random& random) const override;

  Schedule schedule_;
};

}  // namespace pcl::learned
