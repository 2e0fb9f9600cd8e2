#pragma once

#include "backend_torch/scripted_levels.h"
#include "synthetic/random.h"

namespace pcl::learned {

/// Returns weights uniform within 1 / sqrt(`input_count`), drawn from `random` rather than Torch's global
/// state.
torch::Tensor generateInitialWeights(at::IntArrayRef shape, std::int64_t input_count, Random& random);

/// Returns the blocks of a network that is trained from random weights.
Schedule getDefaultSchedule();

/// Returns models/cloud.torchscript with random weights.
torch::jit::Module createCloudNetwork(const Schedule& schedule, Random& random);

/// The cloud network with each block, forward and backward, on the fused kernels.
class TrainingLevels final : public ScriptedLevels {
 public:
  TrainingLevels(const torch::jit::Module& module, std::size_t block_count);

 protected:
  torch::Tensor computeBlock(std::int64_t block_index, const torch::Tensor& target,
                             const torch::Tensor& source, const torch::Tensor& index,
                             const torch::Tensor& taper_weights) override;

 private:
  std::vector<torch::Tensor> weights_;
};

}  // namespace pcl::learned
