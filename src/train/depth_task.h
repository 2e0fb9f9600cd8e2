#pragma once

#include "train/scene_task.h"

namespace pcl::learned {

/// Trains the `depth` network to denoise crops of frames: a user's own, or simulated ones of furnished rooms.
class DepthTask final : public SceneTask<Scene> {
 public:
  DepthTask(const TrainingData& data, std::uint64_t seed);

  bool isHiddenMatrix(const std::string& parameter) const override;

 private:
  Scene createScene(const MeshLibrary& library, Random& random) const override;
  ExampleLoss evaluateExamples(const Items& scenes, Random& random) const override;
};

}  // namespace pcl::learned
