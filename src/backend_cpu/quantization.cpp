#include "backend_cpu/quantization.h"

#include <algorithm>
#include <array>
#include <cstring>

namespace pcl::learned {
namespace {

using WeightRow = Eigen::Array<float, 1, Eigen::Dynamic>;
using namespace simd;

constexpr float kMaxQuantizedWeight = 32000;  // in steps, below 2^15
constexpr float kMaxAccumulatorValue = 2e9F;  // below 2^31
// These keep the steps of all-zero weights above zero.
constexpr float kMinAccumulatorStep = 1e-20F;
constexpr float kMinWeightStep = 1e-30F;
constexpr float kSumsPerStep = 2 * kHalfStep;

void storePairs(const Image& steps, ValuePair* pairs) {
  for (Eigen::Index input = 0; input < steps.rows(); input += 2) {
    for (Eigen::Index output = 0; output < steps.cols(); ++output) {
      const std::array<std::int16_t, 2> pair = {
          static_cast<std::int16_t>(std::lrint(steps(input, output))),
          static_cast<std::int16_t>(std::lrint(steps(input + 1, output)))};
      std::memcpy(pairs++, pair.data(), sizeof pair);
    }
  }
}

template <int In, int Out>
void quantizeInto(QuantizedMatrix<In, Out>& quantized, const Image& matrix) {
  quantized.step = quantizeMatrix(matrix, kMaxQuantizedValue, quantized.pairs);
}

/// Returns the quantization step of each accumulator of an edge layer, whose outputs stay within
/// `output_bounds`.
WeightRow computeAccumulatorStep(const Image& per_input_step, const WeightRow& output_bounds) {
  return (output_bounds / (kMaxEdgeActivation * kSumsPerStep))
      .max(per_input_step.abs().colwise().maxCoeff() / kMaxQuantizedWeight)
      .max(kMinAccumulatorStep);
}

}  // namespace

float quantizeMatrix(const Image& matrix, float max_input, ValuePair* pairs) {
  const float step = std::max({matrix.abs().colwise().sum().maxCoeff() * max_input / kMaxAccumulatorValue,
                               matrix.abs().maxCoeff() / kMaxQuantizedWeight, kMinWeightStep});
  storePairs(matrix / step, pairs);
  return step;
}

QuantizedBlock quantizeBlock(const BlockWeights& weights) {
  QuantizedBlock block{};
  const Image geometry =
      Image::Map(weights.geometry, kPairWidth, kEdgeWidth) * (kInputLimit / kMaxEdgeActivation);
  const Image own = Image::Map(weights.own, kChannels, kEdgeWidth);
  const Image other = Image::Map(weights.other, kChannels, kEdgeWidth);
  const WeightRow own_bias = WeightRow::Map(weights.own_bias, kEdgeWidth);
  const WeightRow first_step = computeAccumulatorStep(
      geometry, kMaxEdgeActivation * geometry.abs().colwise().sum() + own_bias.abs() +
                    std::sqrt(float{kChannels}) *
                        (own.matrix().colwise().norm() + other.matrix().colwise().norm()).array());
  storePairs(geometry.rowwise() / first_step, block.geometry.pairs);
  quantizeInto(block.own, own.rowwise() / first_step);
  quantizeInto(block.other, other.rowwise() / first_step);
  WeightRow::Map(block.own_bias, kEdgeWidth) = own_bias / first_step;

  const Image edge =
      Image::Map(weights.edge, kEdgeWidth, kEdgeWidth).colwise() * (kSumsPerStep * first_step.transpose());
  const WeightRow edge_bias = WeightRow::Map(weights.edge_bias, kEdgeWidth);
  const WeightRow second_step = computeAccumulatorStep(
      edge,
      kMaxEdgeActivation * edge.max(0).colwise().sum().max(-edge.min(0).colwise().sum()) + edge_bias.abs());
  storePairs(edge.rowwise() / second_step, block.edge.pairs);
  WeightRow::Map(block.edge_bias, kEdgeWidth) = edge_bias / second_step;
  WeightRow::Map(block.pooled_step, kEdgeWidth) = second_step;
  Image::Map(block.logits, kEdgeWidth, kHeadCount) =
      (Image::Map(weights.logits, kHeadCount, kEdgeWidth).rowwise() * second_step).transpose();

  quantizeInto(block.node, Image::Map(weights.node, kNodeInputWidth, kHiddenWidth));
  quantizeInto(block.update, Image::Map(weights.update, kHiddenWidth, kChannels));
  quantizeInto(block.blend, Image::Map(weights.blend, kBlendWidth, kHiddenWidth).transpose());
  std::copy_n(weights.reach, kHeadCount, block.reach);
  std::copy_n(weights.node_bias, kHiddenWidth, block.node_bias);
  std::copy_n(weights.blend_bias, kBlendWidth, block.blend_bias);
  return block;
}

}  // namespace pcl::learned
