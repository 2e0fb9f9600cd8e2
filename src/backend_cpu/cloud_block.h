#pragma once

#include <cstddef>
#include <cstdint>

#include "backend_cpu/pairs.h"
#include "model/row_layout.h"

// The methods of models/cloud.torchscript as fused kernels, for the sizes below.
namespace pcl::learned::simd {

namespace column = row_layout;

constexpr int kMaxKernelNeighborCount = 16;
constexpr int kNeighborGroupSize = 4;  // of neighbors
constexpr int kChannels = 48;
constexpr int kPairWidth = 12;
constexpr int kEdgeWidth = 32;
constexpr int kHeadCount = 4;
constexpr int kHiddenWidth = 96;
constexpr int kNodeInputWidth = kChannels + kEdgeWidth + 15 * kHeadCount + 2;
constexpr int kBlendWidth = 9 * kHeadCount + 1;
constexpr int kRowWidth = column::kFeatures + kChannels;
constexpr int kSharedRowWidth = column::kFeatures + kEdgeWidth;
constexpr int kQuantizedSharedRowWidth = column::kFeatures + kEdgeWidth / 2;
constexpr float kInputLimit = 6;  // geometric features are clamped to this magnitude

/// Matrices are [input][output], except `logits` and `blend`, which are [output][input]. The names are those
/// of the stored tensors.
struct BlockWeights {
  float geometry[kPairWidth * kEdgeWidth];
  float own[kChannels * kEdgeWidth];
  float own_bias[kEdgeWidth];
  float other[kChannels * kEdgeWidth];
  float edge[kEdgeWidth * kEdgeWidth];
  float edge_bias[kEdgeWidth];
  float logits[kHeadCount * kEdgeWidth];
  float reach[kHeadCount];
  float node[kNodeInputWidth * kHiddenWidth];
  float node_bias[kHiddenWidth];
  float update[kHiddenWidth * kChannels];
  float blend[kBlendWidth * kHiddenWidth];
  float blend_bias[kBlendWidth];
};

template <int In, int Out>
struct QuantizedMatrix {
  ValuePair pairs[In / 2 * Out + (4 - Out % 4) % 4];  // outputs are read in fours
  float step;                                         // the value of one integer unit
};

// Each output of the two edge layers is scaled so that no input takes the upper 16 bits of its accumulator
// past `kMaxEdgeActivation`.
constexpr float kMaxEdgeActivation = 32000;
constexpr float kHalfStep = 0x8000;  // half the unit of those bits

/// The same block for 16-bit products. Every matrix is [pair of inputs][output].
struct QuantizedBlock {
  QuantizedMatrix<kPairWidth, kEdgeWidth> geometry;
  QuantizedMatrix<kChannels, kEdgeWidth> own;
  float own_bias[kEdgeWidth];
  QuantizedMatrix<kChannels, kEdgeWidth> other;
  QuantizedMatrix<kEdgeWidth, kEdgeWidth> edge;
  float edge_bias[kEdgeWidth];
  float pooled_step[kEdgeWidth];
  float logits[kEdgeWidth * kHeadCount];
  float reach[kHeadCount];
  QuantizedMatrix<kNodeInputWidth, kHiddenWidth> node;
  float node_bias[kHiddenWidth];
  QuantizedMatrix<kHiddenWidth, kChannels> update;
  QuantizedMatrix<kHiddenWidth, kBlendWidth> blend;
  float blend_bias[kBlendWidth];
};

/// The neighbor data that a range of points reads.
struct BlockSource {
  const float* shared;  // rows of kQuantizedSharedRowWidth, or of kSharedRowWidth in training
  const std::int32_t* index;
  const float* taper_weights;
  std::size_t stride;  // of `index` and `taper_weights`
  int neighbor_count;  // a multiple of kNeighborGroupSize, up to kMaxKernelNeighborCount
};

/// Computes the rows that neighbors read: the geometry, and the projected features.
void computeSharedRows(const QuantizedBlock& weights, const float* rows, std::size_t count, float* shared);

/// Updates `rows` in place.
void runBlock(const QuantizedBlock& weights, const BlockSource& source, float* rows, std::size_t count);

/// The instruction set that the kernels use on this processor.
const char* getInstructionSet();

}  // namespace pcl::learned::simd
