#pragma once

#include "backend_cpu/cloud_block.h"
#include "model/backend.h"
#include "model/schedule.h"

namespace pcl::learned {

/// Returns the parameters that stack `block_count` blocks along their first axis, in the order of
/// `simd::BlockWeights`.
std::vector<TensorLayout> getBlockTensorLayouts(std::size_t block_count);

/// Returns all parameters of models/cloud.torchscript: the input layer's, then those of the blocks.
std::vector<TensorLayout> getCloudTensorLayouts(std::size_t block_count);

/// The cloud network on the fused kernels, which multiply 16-bit integers.
class FusedCloud final : public FilterNetwork {
 public:
  struct Weights {
    std::vector<float> input_matrix;  // [3][channels]
    std::vector<float> input_bias;
    std::vector<simd::QuantizedBlock> blocks;
  };

  explicit FusedCloud(const ModelData& model);

  PassResult run(const Pass& pass, const Progress& progress) const override;

 private:
  Schedule schedule_;
  Weights weights_;
};

}  // namespace pcl::learned
