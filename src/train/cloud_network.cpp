#include "train/cloud_network.h"

#include <torch/csrc/autograd/custom_function.h>

#include "backend_cpu/fused_cloud.h"
#include "backend_torch/model_file.h"
#include "backend_torch/script_sources.h"
#include "train/cloud_gradient.h"

namespace pcl::learned {
namespace {

using torch::Tensor;
using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

simd::BlockWeights& viewAsBlockWeights(const Tensor& packed) {
  return *static_cast<simd::BlockWeights*>(packed.data_ptr());
}

simd::BlockSource makeBlockSource(const Tensor& neighbor_features, const Tensor& index,
                                  const Tensor& taper_weights) {
  return {neighbor_features.data_ptr<float>(), index.data_ptr<std::int32_t>(),
          taper_weights.data_ptr<float>(), static_cast<std::size_t>(index.size(1)),
          static_cast<int>(index.size(1))};
}

struct FusedBlock : torch::autograd::Function<FusedBlock> {
  static Tensor forward(AutogradContext* context, const Tensor& weights, const Tensor& target,
                        const Tensor& source, const Tensor& index, const Tensor& taper_weights) {
    const Tensor neighbor_features = torch::empty({source.size(0), simd::kSharedRowWidth});
    simd::computeFloatSharedRows(viewAsBlockWeights(weights), source.data_ptr<float>(), source.size(0),
                                 neighbor_features.data_ptr<float>());
    Tensor result = target.clone();
    simd::runFloatBlock(viewAsBlockWeights(weights), makeBlockSource(neighbor_features, index, taper_weights),
                        result.data_ptr<float>(), result.size(0));
    context->save_for_backward({weights, target, source, neighbor_features, index, taper_weights});
    return result;
  }

  static variable_list backward(AutogradContext* context, const variable_list& d_result) {
    const variable_list saved = context->get_saved_variables();
    const Tensor &weights = saved[0], &target = saved[1], &source = saved[2], &neighbor_features = saved[3];
    const Tensor d_weights = torch::zeros_like(weights);
    const Tensor d_target = d_result[0].clone(torch::MemoryFormat::Contiguous);
    const Tensor d_neighbor_features = torch::zeros_like(neighbor_features);
    const Tensor d_source = torch::empty_like(source);
    simd::backpropagateBlock(viewAsBlockWeights(weights),
                             makeBlockSource(neighbor_features, saved[4], saved[5]), target.data_ptr<float>(),
                             target.size(0), d_target.data_ptr<float>(),
                             d_neighbor_features.data_ptr<float>(), viewAsBlockWeights(d_weights));
    simd::backpropagateSharedRows(viewAsBlockWeights(weights), source.data_ptr<float>(), source.size(0),
                                  d_neighbor_features.data_ptr<float>(), d_source.data_ptr<float>(),
                                  viewAsBlockWeights(d_weights));
    return {d_weights, d_target, d_source, Tensor(), Tensor()};
  }
};

Tensor initializeCloudParameter(const TensorLayout& layout, Random& random) {
  constexpr double kInitialPlaneFitWeight = 0.08;  // each block starts as a weak plane fit
  const auto& [name, shape] = layout;
  if (name.starts_with("first")) return generateInitialWeights(shape, 3, random);
  if (name == "reach") return torch::tensor({0.F, 0.5F, 1.F, 2.F}).repeat({shape[0], 1});
  if (name == "blend") return torch::zeros(shape);
  if (name == "blend_bias") {
    Tensor bias = torch::zeros(shape);
    for (const int first_row : {2 * simd::kHeadCount, 5 * simd::kHeadCount})
      bias.narrow(1, first_row, simd::kHeadCount).fill_(kInitialPlaneFitWeight);
    return bias;
  }
  return generateInitialWeights(shape, name == "logits" ? simd::kEdgeWidth : shape[1], random);
}

/// Returns one `simd::BlockWeights` in each row. Gradients flow through it.
Tensor packBlockWeights(const torch::jit::Module& module, std::size_t block_count) {
  std::vector<Tensor> parts;
  for (const auto& [name, shape] : getBlockTensorLayouts(block_count))
    parts.push_back(getParameter(module, name, shape).flatten(1));
  Tensor packed = torch::cat(parts, 1);
  TORCH_CHECK(packed.nbytes() == block_count * sizeof(simd::BlockWeights));
  return packed;
}

}  // namespace

Tensor generateInitialWeights(at::IntArrayRef shape, std::int64_t input_count, Random& random) {
  Tensor weights = torch::empty(shape);
  const float limit = 1 / std::sqrt(static_cast<float>(input_count));
  std::generate_n(weights.data_ptr<float>(), weights.numel(), [&] { return random.uniform(-limit, limit); });
  return weights;
}

Schedule getDefaultSchedule() {
  return {{0, 0, true},  {1, 0, true},     {1, 1, true},  {2, 1, true}, {2, 2, true},
          {2, 2, false}, {2, 2, true},     {2, 2, false}, {1, 2, true}, {1, 1, true},
          {1, 1, false}, {0, 1, true, 12}, {0, 0, true}};
}

torch::jit::Module createCloudNetwork(const Schedule& schedule, Random& random) {
  torch::jit::Module module = createModule(kFilterKind, "cloud-1");
  for (const auto& [name, integers] : encodeSchedule(schedule))
    module.register_attribute(name, c10::ListType::ofInts(), integers);
  for (const TensorLayout& layout : getCloudTensorLayouts(schedule.size()))
    module.register_parameter(layout.name, initializeCloudParameter(layout, random).requires_grad_(), false);
  module.define(kCloudSource);
  return module;
}

TrainingLevels::TrainingLevels(const torch::jit::Module& module, std::size_t block_count)
    : ScriptedLevels(module, torch::kCPU), weights_(packBlockWeights(module, block_count).unbind()) {}

Tensor TrainingLevels::computeBlock(std::int64_t block_index, const Tensor& target, const Tensor& source,
                                    const Tensor& index, const Tensor& taper_weights) {
  return FusedBlock::apply(weights_[block_index], target.contiguous(), source.contiguous(), index,
                           taper_weights);
}

}  // namespace pcl::learned
