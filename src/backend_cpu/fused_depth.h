#pragma once

#include <array>
#include <vector>

#include "backend_cpu/convolution.h"
#include "base/buffer.h"
#include "model/backend.h"

namespace pcl::learned {

/// Returns the parameters of models/depth.torchscript.
std::vector<TensorLayout> getDepthTensorLayouts();

/// The depth network on the fused kernels, which multiply 16-bit integers.
class FusedDepth final : public DepthNetwork {
 public:
  struct Layer {
    Buffer<simd::ValuePair> pairs;
    int output_count = 0;
    float step = 0;  // of the quantization
  };
  /// A residual block: a 3x3 convolution in Winograd form, a ReLU, and a 1x1 convolution.
  struct Block {
    std::array<Layer, simd::kWinogradTileSize> spatial;
    std::vector<float> bias;
    Layer pointwise;
  };

  explicit FusedDepth(const ModelData& model);

  Image run(const Image& inverse_depth, const Image& noise) const override;

 private:
  std::vector<Layer> down_;
  std::vector<Layer> up_;
  std::vector<Block> blocks_;
};

}  // namespace pcl::learned
