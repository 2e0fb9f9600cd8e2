#include "backend_cpu/cloud_block.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend_cpu/cloud_block.cpp"
#include <hwy/foreach_target.h>

#include "backend_cpu/cloud_block-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pcl::learned::simd::HWY_NAMESPACE {

/// The values of each point, quantized with that point's own step.
template <int Count>
struct QuantizedValues {
  HWY_INLINE explicit QuantizedValues(const FloatVec* values) {
    constexpr float kMinMagnitude = 1e-20F;  // keeps the inverse of `step` finite
    IntVec max_magnitude = hn::BitCast(IntTag(), splat(kMinMagnitude));
#pragma GCC unroll 4
    for (int i = 0; i < Count; ++i) max_magnitude = hn::Max(max_magnitude, getMagnitudeBits(values[i]));
    step = hn::BitCast(FloatTag(), max_magnitude) * splat(1 / kMaxQuantizedValue);
    quantizePairs<Count>(values, splat(1) / step, pairs);
  }

  IntVec pairs[Count / 2];
  FloatVec step;
};

#if HWY_TARGET == HWY_SCALAR
template <int In, int Out>
HWY_INLINE void addDense(const QuantizedValues<In>& in, const QuantizedMatrix<In, Out>& matrix,
                         FloatVec* out) {
  for (int o = 0; o < Out; ++o) {
    IntVec sum = splatInt(0);
    for (int i = 0; i < In / 2; ++i) sum = addProducts(in.pairs[i], splatInt(matrix.pairs[i * Out + o]), sum);
    out[o] += hn::ConvertTo(FloatTag(), sum) * in.step * splat(matrix.step);
  }
}
#else
/// One load of weights for each product would leave the multipliers half idle. So each quad of lanes takes
/// four outputs, of one of its points at a time, and the sums are transposed at the end.
template <int In, int Out, int First = 0>
HWY_INLINE void addDense(const QuantizedValues<In>& in, const QuantizedMatrix<In, Out>& matrix,
                         FloatVec* out) {
  constexpr int kRemaining = (Out - First + 3) / 4, kMaxQuads = kLanes == 16 ? 6 : 3;
  constexpr int kQuads = kRemaining / ((kRemaining + kMaxQuads - 1) / kMaxQuads);
  IntVec sums[kQuads][4];
#pragma GCC unroll 24
  for (int s = 0; s < 4 * kQuads; ++s) sums[s / 4][s % 4] = splatInt(0);
#pragma GCC unroll 1
  for (int i = 0; i < In / 2; ++i) {
    const IntVec pairs = in.pairs[i];
    const IntVec points[] = {hn::Broadcast<0>(pairs), hn::Broadcast<1>(pairs), hn::Broadcast<2>(pairs),
                             hn::Broadcast<3>(pairs)};
#pragma GCC unroll 24
    for (int s = 0; s < 4 * kQuads; ++s) {
      const int point = s / kQuads, quad = s % kQuads;
      sums[quad][point] =
          addProducts(points[point], hn::LoadDup128(IntTag(), matrix.pairs + i * Out + First + 4 * quad),
                      sums[quad][point]);
    }
  }
  const FloatVec step = in.step * splat(matrix.step);
#pragma GCC unroll 6
  for (int quad = 0; quad < kQuads; ++quad) {
    FloatVec by_point[4], by_output[4];
    for (int i = 0; i < 4; ++i) by_point[i] = hn::ConvertTo(FloatTag(), sums[quad][i]);
    transposeQuads(by_point, by_output);
    for (int i = 0, o = First + 4 * quad; i < 4 && o < Out; ++i, ++o)
      out[o] = hn::MulAdd(by_output[i], step, out[o]);
  }
  if constexpr (kQuads < kRemaining) addDense<In, Out, First + 4 * kQuads>(in, matrix, out);
}
#endif

HWY_INLINE IntVec relu(IntVec x) { return hn::Max(x, splatInt(0)); }

// The edge layers' accumulators are scaled for the worst possible input, and typical values use 11 of the
// upper 16 bits. The network amplifies rounding errors up to a thousandfold near creases, so each point or
// edge shifts its values to the full range before they are cut to 16 bits (block floating point).
constexpr int kMaxShift = 14;  // bits

/// Holds the shift of a point's shared features, in place of a geometry value that neighbors do not read.
constexpr int kShiftColumn = kNeighborColumnCount - 1;

/// Returns the largest shift in [0, kMaxShift] that keeps the upper half of `magnitude` within
/// `kMaxEdgeActivation`.
HWY_INLINE IntVec computeShift(FloatVec magnitude) {
  const FloatVec headroom = splat(kMaxEdgeActivation * 2 * kHalfStep) / hn::Max(magnitude, splat(1));
  const IntVec exponent =
      hn::ShiftRight<kMantissaBits>(hn::BitCast(IntTag(), headroom)) - splatInt(kExponentBias);
  return hn::Min(relu(exponent), splatInt(kMaxShift));
}

HWY_INLINE FloatVec computePowerOfTwo(IntVec exponent) {
  return hn::BitCast(FloatTag(), hn::ShiftLeft<kMantissaBits>(exponent + splatInt(kExponentBias)));
}

/// Packs the ReLU of one edge's `sums` into `pairs`, both with a stride of `kNeighborGroupSize`. Returns the
/// scale of `pairs`.
HWY_INLINE FloatVec packActivations(const IntVec* sums, IntVec* pairs) {
  IntVec max_sum = splatInt(0);
#pragma GCC unroll 8
  for (int i = 0; i < kEdgeWidth; ++i) max_sum = hn::Max(max_sum, sums[i * kNeighborGroupSize]);
  const IntVec shift = computeShift(hn::ConvertTo(FloatTag(), max_sum));
  const hn::RebindToUnsigned<IntTag> bits;
  const auto even_shift = hn::BitCast(bits, splatInt(16) - shift);
#pragma GCC unroll 4
  for (int i = 0; i < kEdgeWidth; i += 2) {
    const IntVec even =
        hn::BitCast(IntTag(), hn::BitCast(bits, relu(sums[i * kNeighborGroupSize])) >> even_shift);
    pairs[i / 2 * kNeighborGroupSize] =
        hn::Or(even, maskHighHalf(relu(sums[(i + 1) * kNeighborGroupSize]) << shift));
  }
  return computePowerOfTwo(hn::Neg(shift));
}

struct QuantizedLayers {
  static constexpr int kSharedWidth = kQuantizedSharedRowWidth;

  HWY_INLINE explicit QuantizedLayers(const QuantizedBlock& block) : weights(block) {}

  /// The low half of each word is the quantized even output. Its high half makes the whole word nearest to
  /// the odd output.
  HWY_INLINE void storeSharedFeatures(const FloatVec* features, float* shared, std::size_t lane_count) const {
    FloatVec other[kEdgeWidth], words[kEdgeWidth / 2];
    for (FloatVec& x : other) x = splat(0);
    addDense(QuantizedValues<kChannels>(features), weights.other, other);
    IntVec max_magnitude = splatInt(0);
    for (const FloatVec& x : other) max_magnitude = hn::Max(max_magnitude, getMagnitudeBits(x));
    const IntVec shift = computeShift(hn::BitCast(FloatTag(), max_magnitude));
    for (FloatVec& x : other) x = hn::MulAdd(x, computePowerOfTwo(shift), splat(kHalfStep));
    for (int i = 0; i < kEdgeWidth; i += 2) {
      const IntVec even = extractHighHalf(hn::ConvertTo(IntTag(), other[i]));
      words[i / 2] =
          hn::BitCast(FloatTag(), hn::Or(even, maskHighHalf(hn::ConvertTo(IntTag(), other[i + 1]) - even)));
    }
    storeTile<kEdgeWidth / 2>(words, shared + column::kFeatures, kSharedWidth, lane_count);
    storeColumn(FloatTag(), hn::BitCast(FloatTag(), shift), shared + kShiftColumn, kSharedWidth, lane_count);
  }

  HWY_INLINE void projectCenterFeatures(const Tile& t) {
    FloatVec sums[kEdgeWidth];
    for (int i = 0; i < kEdgeWidth; ++i) sums[i] = splat(weights.own_bias[i]);
    addDense(QuantizedValues<kChannels>(t.node_input), weights.own, sums);
    for (int i = 0; i < kEdgeWidth; ++i) center_projection[i] = hn::ConvertTo(IntTag(), sums[i]);
  }

  HWY_INLINE void addEdges(const NeighborRows& rows, int group, const FloatVec* pooling_weights, Tile& t,
                           Edge* edges) const {
    FloatVec neighbor_features[kNeighborGroupSize][kEdgeWidth / 2], scales[kNeighborGroupSize],
        second_activations[kEdgeWidth * kNeighborGroupSize];
    IntVec pairs[kPairWidth / 2 * kNeighborGroupSize], first_sums[kEdgeWidth * kNeighborGroupSize],
        first_activations[kEdgeWidth / 2 * kNeighborGroupSize];
#pragma GCC unroll 1
    for (int k = 0; k < kNeighborGroupSize; ++k) {
      loadRows<kEdgeWidth / 2>(rows[group + k], column::kFeatures, neighbor_features[k]);
      quantizePairs<kPairWidth, kNeighborGroupSize>(edges[k].pair, splat(kMaxEdgeActivation / kInputLimit),
                                                    pairs + k);
    }
    multiply<kPairWidth / 2, kEdgeWidth, kNeighborGroupSize>(
        pairs, weights.geometry.pairs,
        [&](int first, int o, int k) HWY_ATTR {
          const IntVec other = hn::BitCast(IntTag(), neighbor_features[k][first / 2 + o / 2]);
          const IntVec shift = hn::BitCast(IntTag(), t.neighbor_geometry[group + k][kShiftColumn]);
          return center_projection[first + o] + ((o % 2 == 0 ? hn::ShiftLeft<16>(other) : other) >> shift);
        },
        [&](int first, int o, const auto& sums) HWY_ATTR {
          for (int k = 0; k < kNeighborGroupSize; ++k)
            first_sums[(first + o) * kNeighborGroupSize + k] = sums[o][k];
        });
    for (int k = 0; k < kNeighborGroupSize; ++k)
      scales[k] = packActivations(first_sums + k, first_activations + k);
    multiply<kEdgeWidth / 2, kEdgeWidth, kNeighborGroupSize>(
        first_activations, weights.edge.pairs, [](int, int, int) HWY_ATTR { return splatInt(0); },
        [&](int first, int o, const auto& sums) HWY_ATTR {
          FloatVec pooled = t.node_input[kChannels + first + o];
          for (int k = 0; k < kNeighborGroupSize; ++k) {
            const FloatVec value = relu(hn::MulAdd(hn::ConvertTo(FloatTag(), sums[o][k]), scales[k],
                                                   splat(weights.edge_bias[first + o])));
            second_activations[(first + o) * kNeighborGroupSize + k] = value;
            pooled = hn::MulAdd(value, pooling_weights[k], pooled);
          }
          t.node_input[kChannels + first + o] = pooled;
        });
    addLogits<kHeadCount, 1>(second_activations, weights.logits, edges);
  }

  HWY_INLINE void addHidden(Tile& t) const {
    for (int i = 0; i < kEdgeWidth; ++i) t.node_input[kChannels + i] *= splat(weights.pooled_step[i]);
    addDense(QuantizedValues<kNodeInputWidth>(t.node_input), weights.node, t.hidden);
  }

  HWY_INLINE void addUpdateAndBlend(Tile& t) const {
    const QuantizedValues<kHiddenWidth> hidden(t.hidden);
    addDense(hidden, weights.update, t.result + column::kFeatures);
    addDense(hidden, weights.blend, t.blend);
  }

  const QuantizedBlock& weights;
  IntVec center_projection[kEdgeWidth];
};

void computeSharedRows(const QuantizedBlock& weights, const float* rows, std::size_t count, float* shared) {
  computeSharedTiles(QuantizedLayers(weights), rows, count, shared);
}

void runBlock(const QuantizedBlock& weights, const BlockSource& source, float* rows, std::size_t count) {
  runTiles(QuantizedLayers(weights), source, rows, count);
}

const char* getInstructionSet() { return HWY_TARGET <= HWY_AVX3 ? "AVX-512" : hwy::TargetName(HWY_TARGET); }

}  // namespace pcl::learned::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pcl::learned::simd {

HWY_EXPORT(computeSharedRows);
HWY_EXPORT(runBlock);
HWY_EXPORT(getInstructionSet);

void computeSharedRows(const QuantizedBlock& weights, const float* rows, std::size_t count, float* shared) {
  HWY_DYNAMIC_DISPATCH(computeSharedRows)(weights, rows, count, shared);
}

void runBlock(const QuantizedBlock& weights, const BlockSource& source, float* rows, std::size_t count) {
  HWY_DYNAMIC_DISPATCH(runBlock)(weights, source, rows, count);
}

const char* getInstructionSet() { return HWY_DYNAMIC_DISPATCH(getInstructionSet)(); }

}  // namespace pcl::learned::simd
#endif
