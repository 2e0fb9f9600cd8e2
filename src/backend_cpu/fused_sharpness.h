#pragma once

#include "backend_cpu/sharpness.h"
#include "model/backend.h"

namespace pcl::learned {

/// Returns the parameters of models/sharpness.torchscript: each layer's matrix, then its bias.
std::vector<TensorLayout> getSharpnessTensorLayouts();

/// The sharpness network on its fused kernel.
class FusedSharpness final : public SharpnessNetwork {
 public:
  explicit FusedSharpness(const ModelData& model);

  std::vector<float> run(const std::vector<float>& images) const override;

 private:
  simd::SharpnessWeights weights_;
};

}  // namespace pcl::learned
