#pragma once

#include "geometry/oriented_points.h"
#include "geometry/patch_sampler.h"
#include "train/scene_task.h"

namespace pcl::learned {

/// A whole noisy cloud with its ground truth, since the paper's network samples all of it.
struct NoisyCloud {
  NoisyCloud(Scene scene, Random& random);
  NoisyCloud(const NoisyCloud&) = delete;
  NoisyCloud& operator=(const NoisyCloud&) = delete;

  std::shared_ptr<const Surface> surface;
  Points noisy;
  IndexList ids;
  OrientedPoints clean;
  std::optional<PatchSampler> sampler;
};

/// Returns the width and the two ablations of a `paper` model. Other settings are the defaults.
PaperSettings readPaperSettings(const torch::jit::Module& module);

/// Trains the `paper` network with the loss of its Equation 17.
class PaperTask final : public SceneTask<NoisyCloud> {
 public:
  PaperTask(const TrainingData& data, std::uint64_t seed, const PaperSettings& settings);

  bool isHiddenMatrix(const std::string& parameter) const override;
  void updateBuffers(std::uint64_t step) override;

 private:
  Scene createScene(const MeshLibrary& library, Random& random) const override;
  ExampleLoss evaluateExamples(const Items& clouds, Random& random) const override;

  PaperSettings settings_;
};

}  // namespace pcl::learned
