#include "backend_cpu/fused_sharpness.h"

namespace pcl::learned {

std::vector<TensorLayout> getSharpnessTensorLayouts() {
  std::vector<TensorLayout> layouts;
  for (const auto& [name, output_count, input_count] : simd::SharpnessWeights::kLayers) {
    layouts.push_back({name, {output_count, input_count}});
    layouts.push_back({std::string(name) + "_bias", {output_count}});
  }
  return layouts;
}

FusedSharpness::FusedSharpness(const ModelData& model) {
  const std::vector<TensorLayout> layouts = getSharpnessTensorLayouts();
  for (std::size_t layer = 0; layer < weights_.matrices.size(); ++layer) {
    weights_.matrices[layer] = model.tensors.at(layouts[2 * layer].name).values;
    weights_.biases[layer] = model.tensors.at(layouts[2 * layer + 1].name).values;
  }
}

std::vector<float> FusedSharpness::run(const std::vector<float>& images) const {
  std::vector<float> values(images.size() / SharpnessImageLayout::kImageSize);
  simd::predictSharpness(weights_, images.data(), values.size(), values.data());
  return values;
}

}  // namespace pcl::learned
