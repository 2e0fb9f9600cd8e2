#include "train/cloud_gradient.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "train/cloud_gradient.cpp"
#include <hwy/foreach_target.h>

#include "backend_cpu/cloud_block-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pcl::learned::simd::HWY_NAMESPACE {

template <int In, int Out, int InStride, int OutStride>
HWY_INLINE void addProduct(const FloatVec* in, const float* weights, FloatVec* out) {
  multiply<In, Out, 1, InStride, OutStride>(
      in, weights, [&](int first, int o, int) HWY_ATTR { return out[first + o]; },
      [&](int first, int o, const auto& sums) HWY_ATTR { out[first + o] = sums[o][0]; });
}

/// Adds `in` times a matrix stored as [In][Out].
template <int In, int Out>
HWY_INLINE void addDense(const FloatVec* in, const float* weights, FloatVec* out) {
  addProduct<In, Out, Out, 1>(in, weights, out);
}

/// Adds `in` times a matrix stored as [Out][In].
template <int In, int Out>
HWY_INLINE void addDenseTransposed(const FloatVec* in, const float* weights, FloatVec* out) {
  addProduct<In, Out, 1, In>(in, weights, out);
}

template <int StoredGroupCount>
struct FloatLayers {
  static constexpr int kSharedWidth = kSharedRowWidth;

  HWY_INLINE explicit FloatLayers(const BlockWeights& block) : weights(block) {}

  HWY_INLINE void storeSharedFeatures(const FloatVec* features, float* shared, std::size_t lane_count) const {
    FloatVec other[kEdgeWidth];
    for (FloatVec& x : other) x = splat(0);
    addDense<kChannels, kEdgeWidth>(features, weights.other, other);
    storeTile<kEdgeWidth>(other, shared + column::kFeatures, kSharedWidth, lane_count);
  }

  HWY_INLINE void projectCenterFeatures(const Tile& t) {
    broadcast<kEdgeWidth>(weights.own_bias, center_projection);
    addDense<kChannels, kEdgeWidth>(t.node_input, weights.own, center_projection);
  }

  HWY_INLINE void addEdges(const NeighborRows& rows, int group, const FloatVec* pooling_weights, Tile& t,
                           Edge* edges) {
    FloatVec neighbor_features[kNeighborGroupSize][kEdgeWidth], pairs[kPairWidth * kNeighborGroupSize];
    FloatVec *first_activations = first_layer[group / kNeighborGroupSize % StoredGroupCount],
             *second_activations = second_layer[group / kNeighborGroupSize % StoredGroupCount];
#pragma GCC unroll 1
    for (int k = 0; k < kNeighborGroupSize; ++k) {
      loadRows<kEdgeWidth>(rows[group + k], column::kFeatures, neighbor_features[k]);
      for (int i = 0; i < kPairWidth; ++i) pairs[i * kNeighborGroupSize + k] = edges[k].pair[i];
    }
    multiply<kPairWidth, kEdgeWidth, kNeighborGroupSize>(
        pairs, weights.geometry,
        [&](int first, int o, int k)
            HWY_ATTR { return neighbor_features[k][first + o] + center_projection[first + o]; },
        [&](int first, int o, const auto& sums) HWY_ATTR {
          for (int k = 0; k < kNeighborGroupSize; ++k)
            first_activations[(first + o) * kNeighborGroupSize + k] = relu(sums[o][k]);
        });
    multiply<kEdgeWidth, kEdgeWidth, kNeighborGroupSize>(
        first_activations, weights.edge,
        [&](int first, int o, int) HWY_ATTR { return splat(weights.edge_bias[first + o]); },
        [&](int first, int o, const auto& sums) HWY_ATTR {
          for (int k = 0; k < kNeighborGroupSize; ++k)
            t.node_input[kChannels + first + o] +=
                pooling_weights[k] *
                (second_activations[(first + o) * kNeighborGroupSize + k] = relu(sums[o][k]));
        });
    addLogits<1, kEdgeWidth>(second_activations, weights.logits, edges);
  }

  HWY_INLINE void addHidden(Tile& t) const {
    addDense<kNodeInputWidth, kHiddenWidth>(t.node_input, weights.node, t.hidden);
  }

  HWY_INLINE void addUpdateAndBlend(Tile& t) const {
    addDense<kHiddenWidth, kChannels>(t.hidden, weights.update, t.result + column::kFeatures);
    addDenseTransposed<kHiddenWidth, kBlendWidth>(t.hidden, weights.blend, t.blend);
  }

  const BlockWeights& weights;
  FloatVec center_projection[kEdgeWidth];
  FloatVec first_layer[StoredGroupCount][kEdgeWidth * kNeighborGroupSize],
      second_layer[StoredGroupCount][kEdgeWidth * kNeighborGroupSize];
};

struct TileGradient {
  FloatVec row[kRowWidth];
  FloatVec heights[5 * kHeadCount], su[4 * kHeadCount], sv[4 * kHeadCount];
  FloatVec node_input[kChannels + kEdgeWidth];
  FloatVec mean[kHeadCount][kTerms];
  FloatVec center_projection[kEdgeWidth], edge_bias[kEdgeWidth], reach[kHeadCount];
};

/// `matrix[r][c] += sum over the lanes of left[r] * right[c]`.
template <int Rows, int Columns>
HWY_INLINE void addOuterProduct(const FloatVec* left, const FloatVec* right, float* matrix) {
  constexpr int kVectors = Columns / kLanes;
  HWY_ALIGN float by_lane[kLanes * Columns];
  storeTile<Columns>(right, by_lane, Columns, kLanes);
  for (int c = 0; c < kVectors; ++c) {
    FloatVec column[kLanes];
    for (int lane = 0; lane < kLanes; ++lane)
      column[lane] = hn::Load(FloatTag(), by_lane + lane * Columns + c * kLanes);
    for (int r = 0; r < Rows; ++r) {
      const auto* scalars = reinterpret_cast<const float*>(left + r);
      float* target = matrix + r * Columns + c * kLanes;
      FloatVec sums[] = {hn::LoadU(FloatTag(), target), splat(0)};
#pragma GCC unroll 16
      for (int lane = 0; lane < kLanes; ++lane)
        sums[lane % 2] = hn::MulAdd(column[lane], splat(scalars[lane]), sums[lane % 2]);
      hn::StoreU(sums[0] + sums[1], FloatTag(), target);
    }
  }
}

template <int Count>
HWY_INLINE void addLaneSums(const FloatVec* values, float* sums) {
  for (int i = 0; i < Count; ++i) sums[i] += hn::GetLane(hn::SumOfLanes(FloatTag(), values[i]));
}

template <int Count>
HWY_INLINE void loadGradient(const float* first, std::size_t stride, std::size_t lane_count, FloatVec* out) {
  loadTile<Count>(first, stride, lane_count, out);
  for (int i = 0; i < Count; ++i) out[i] = hn::IfThenElseZero(hn::FirstN(FloatTag(), lane_count), out[i]);
}

HWY_INLINE void addNormalizeGradient(const FloatVec* normalized, FloatVec factor,
                                     const FloatVec* d_normalized, FloatVec* d_features) {
  FloatVec projection = splat(0);
  for (int i = 0; i < kChannels; ++i) projection = hn::MulAdd(normalized[i], d_normalized[i], projection);
  projection *= splat(1.F / kChannels);
  for (int i = 0; i < kChannels; ++i)
    d_features[i] += factor * (d_normalized[i] - normalized[i] * projection);
}

HWY_INLINE void backpropagateBlend(const BlockWeights& w, const Tile& t, TileGradient& d, BlockWeights& d_w) {
  const FloatVec *n = t.row + column::kNormal, *new_normal = t.result + column::kNormal;
  FloatVec *d_position = d.row + column::kPosition, *d_normal = d.row + column::kNormal;
  const FloatVec projection = dot(new_normal, d_normal);
  for (int a = 0; a < 3; ++a) d_normal[a] = (d_normal[a] - new_normal[a] * projection) * t.inverse_length;
  const FloatVec d_normal_delta[] = {dot(d_normal, t.tu), dot(d_normal, t.tv)};
  const FloatVec d_tangent_shift[] = {t.scale * dot(d_position, t.tu), t.scale * dot(d_position, t.tv)};
  const FloatVec d_normal_shift = t.scale * dot(d_position, n);
  FloatVec d_blend[kBlendWidth];
  for (int i = 0; i < 5 * kHeadCount; ++i)
    d_blend[i] = d_normal_shift * t.heights[i], d.heights[i] = d_normal_shift * t.blend[i];
  for (int i = 0; i < 4 * kHeadCount; ++i) {
    const FloatVec* d_sum = i < 3 * kHeadCount ? d_normal_delta : d_tangent_shift;
    d_blend[5 * kHeadCount + i] = d_sum[0] * t.su[i] + d_sum[1] * t.sv[i];
    d.su[i] = d_sum[0] * t.blend[5 * kHeadCount + i], d.sv[i] = d_sum[1] * t.blend[5 * kHeadCount + i];
  }
  d_blend[kBlendWidth - 1] = d_normal_shift * t.center_height;
  const FloatVec d_center_height = d_normal_shift * t.blend[kBlendWidth - 1] * t.inverse_scale;
  for (int a = 0; a < 3; ++a)
    d.row[column::kMeasured + a] += d_center_height * n[a], d_position[a] -= d_center_height * n[a];

  addLaneSums<kBlendWidth>(d_blend, d_w.blend_bias);
  for (FloatVec& x : d_blend) x *= splat(kBlendGain);
  addOuterProduct<kBlendWidth, kHiddenWidth>(d_blend, t.hidden, d_w.blend);
  addOuterProduct<kHiddenWidth, kChannels>(t.hidden, d.row + column::kFeatures, d_w.update);
  FloatVec d_hidden[kHiddenWidth];
  for (FloatVec& x : d_hidden) x = splat(0);
  addDense<kBlendWidth, kHiddenWidth>(d_blend, w.blend, d_hidden);
  addDenseTransposed<kChannels, kHiddenWidth>(d.row + column::kFeatures, w.update, d_hidden);
  for (int i = 0; i < kHiddenWidth; ++i) d_hidden[i] *= t.gate[i] + t.hidden[i] * (splat(1) - t.gate[i]);
  addLaneSums<kHiddenWidth>(d_hidden, d_w.node_bias);
  addOuterProduct<kNodeInputWidth, kHiddenWidth>(t.node_input, d_hidden, d_w.node);
  addDenseTransposed<kHiddenWidth, kChannels + kEdgeWidth>(d_hidden, w.node, d.node_input);
}

HWY_INLINE void backpropagatePlaneFit(const Tile& t, int j, TileGradient& d) {
  const Head& head = t.heads[j];
  const FloatVec mu = head.mean[kU], mv = head.mean[kV];
  FloatVec* d_m = d.mean[j];
  d_m[kU] = d.su[3 * kHeadCount + j], d_m[kV] = d.sv[3 * kHeadCount + j];
  d_m[kG] = d.heights[4 * kHeadCount + j], d_m[kTiltU] = d.su[2 * kHeadCount + j],
  d_m[kTiltV] = d.sv[2 * kHeadCount + j];
  for (int fit = 0; fit < 2; ++fit) {
    const int fit_index = fit * kHeadCount + j;
    const FloatVec gu = hn::Neg(t.su[fit_index]), gv = hn::Neg(t.sv[fit_index]),
                   d_center = d.heights[2 * kHeadCount + fit_index];
    const FloatVec d_gu = hn::Neg(d.su[fit_index] + d_center * mu),
                   d_gv = hn::Neg(d.sv[fit_index] + d_center * mv);
    const FloatVec d_um = (head.vv * d_gu - head.uv * d_gv) / head.det,
                   d_vm = (head.uu * d_gv - head.uv * d_gu) / head.det;
    FloatVec* d_z = d_m + kFits + 4 * fit;
    d_z[0] = d.heights[fit_index] + d_center - d_um * mu - d_vm * mv, d_z[1] = d_um, d_z[2] = d_vm;
    d_m[kU] -= d_center * gu + d_um * t.heights[fit_index],
        d_m[kV] -= d_center * gv + d_vm * t.heights[fit_index];
    d_m[kUU] -= d_um * gu, d_m[kUV] -= d_um * gv + d_vm * gu, d_m[kVV] -= d_vm * gv;
  }
  d_m[kU] -= splat(2) * mu * d_m[kUU] + mv * d_m[kUV], d_m[kV] -= splat(2) * mv * d_m[kVV] + mu * d_m[kUV];
  // From means to weighted sums: raising the total weight lowers every mean.
  for (int i = 1; i < kTerms; ++i) d_m[i] *= head.inverse_weight_sum, d_m[kOne] -= d_m[i] * head.mean[i];
}

/// Writes the gradient for the neighbor's shared row.
HWY_INLINE void backpropagateEdge(const FloatLayers<kMaxKernelNeighborCount / kNeighborGroupSize>& layers,
                                  const Tile& t, int k, const Edge& e, TileGradient& d, FloatVec* d_shared,
                                  BlockWeights& d_w) {
  const BlockWeights& w = layers.weights;
  FloatVec first[kEdgeWidth], second[kEdgeWidth];
  for (int i = 0; i < kEdgeWidth; ++i) {
    first[i] = layers.first_layer[k / kNeighborGroupSize][i * kNeighborGroupSize + k % kNeighborGroupSize];
    second[i] = layers.second_layer[k / kNeighborGroupSize][i * kNeighborGroupSize + k % kNeighborGroupSize];
  }
  FloatVec d_logit[kHeadCount], d_term[kTerms];
  for (FloatVec& x : d_term) x = splat(0);
  for (int j = 0; j < kHeadCount; ++j) {
    FloatVec d_edge_weight = splat(0);
    for (int i = 0; i < kTerms; ++i)
      d_edge_weight += d.mean[j][i] * e.term[i], d_term[i] += d.mean[j][i] * e.weight[j];
    d_logit[j] = hn::IfThenElseZero(hn::Abs(e.logit[j]) < splat(kLogitLimit), d_edge_weight * e.weight[j]);
    d.reach[j] -= d_logit[j] * e.r2;
  }
  FloatVec d_second[kEdgeWidth];
  FloatVec* d_first = d_shared + column::kFeatures;
  for (int i = 0; i < kSharedRowWidth; ++i) d_shared[i] = splat(0);
  for (int i = 0; i < kEdgeWidth; ++i)
    d_second[i] = d.node_input[kChannels + i] * (t.taper_weights[k] * t.inverse_taper_sum);
  addDense<kHeadCount, kEdgeWidth>(d_logit, w.logits, d_second);
  for (int i = 0; i < kEdgeWidth; ++i)
    d.edge_bias[i] += d_second[i] = hn::IfThenElseZero(second[i] > splat(0), d_second[i]);
  addDenseTransposed<kEdgeWidth, kEdgeWidth>(d_second, w.edge, d_first);
  for (int i = 0; i < kEdgeWidth; ++i)
    d.center_projection[i] += d_first[i] = hn::IfThenElseZero(first[i] > splat(0), d_first[i]);
  addOuterProduct<kHeadCount, kEdgeWidth>(d_logit, second, d_w.logits);
  addOuterProduct<kEdgeWidth, kEdgeWidth>(first, d_second, d_w.edge);
  addOuterProduct<kPairWidth, kEdgeWidth>(e.pair, d_first, d_w.geometry);

  FloatVec d_height[2];
  for (int fit = 0; fit < 2; ++fit) d_height[fit] = dot(d_term + kFits + 4 * fit, e.term) * t.inverse_scale;
  const FloatVec *n = t.row + column::kNormal, *nj = t.neighbor_geometry[k] + column::kNormal;
  for (int a = 0; a < 3; ++a) {
    d_shared[column::kPosition + a] = d_height[0] * n[a] + d_term[kG] * e.cosine * t.inverse_scale * nj[a];
    d_shared[column::kNormal + a] = e.cosine * (d_term[kTiltU] * t.tu[a] + d_term[kTiltV] * t.tv[a]);
    d_shared[column::kMeasured + a] = d_height[1] * n[a];
    d.row[column::kPosition + a] -= d_shared[column::kPosition + a] + d_shared[column::kMeasured + a];
  }
}

void computeFloatSharedRows(const BlockWeights& weights, const float* rows, std::size_t count,
                            float* shared) {
  computeSharedTiles(FloatLayers<1>(weights), rows, count, shared);
}

void runFloatBlock(const BlockWeights& weights, const BlockSource& source, float* rows, std::size_t count) {
  runTiles(FloatLayers<1>(weights), source, rows, count);
}

void backpropagateBlock(const BlockWeights& weights, const BlockSource& source, const float* rows,
                        std::size_t count, float* d_rows, float* d_shared, BlockWeights& d_weights) {
  FloatLayers<kMaxKernelNeighborCount / kNeighborGroupSize> layers(weights);
  Tile t;
  Edge edges[kMaxKernelNeighborCount];
  for (std::size_t first = 0; first < count; first += kLanes) {
    const std::size_t lane_count = std::min<std::size_t>(kLanes, count - first);
    runTile(layers, source, rows, first, lane_count, t, edges);
    TileGradient d{};
    loadGradient<kRowWidth>(d_rows + first * kRowWidth, kRowWidth, lane_count, d.row);
    backpropagateBlend(weights, t, d, d_weights);
    for (int j = 0; j < kHeadCount; ++j) backpropagatePlaneFit(t, j, d);
    for (int k = 0; k < source.neighbor_count; ++k) {
      FloatVec d_neighbor[kSharedRowWidth];
      backpropagateEdge(layers, t, k, edges[k], d, d_neighbor, d_weights);
      HWY_ALIGN float by_lane[kLanes * kSharedRowWidth];
      storeTile<kSharedRowWidth>(d_neighbor, by_lane, kSharedRowWidth, kLanes);
      for (std::size_t lane = 0; lane < lane_count; ++lane) {
        float* target =
            d_shared + std::size_t{kSharedRowWidth} * source.index[(first + lane) * source.stride + k];
        for (int c = 0; c < kSharedRowWidth; c += kLanes)
          hn::StoreU(
              hn::LoadU(FloatTag(), target + c) + hn::Load(FloatTag(), by_lane + lane * kSharedRowWidth + c),
              FloatTag(), target + c);
      }
    }
    addLaneSums<kHeadCount>(d.reach, d_weights.reach);
    addLaneSums<kEdgeWidth>(d.edge_bias, d_weights.edge_bias);
    addLaneSums<kEdgeWidth>(d.center_projection, d_weights.own_bias);
    addOuterProduct<kChannels, kEdgeWidth>(t.node_input, d.center_projection, d_weights.own);
    addDenseTransposed<kEdgeWidth, kChannels>(d.center_projection, weights.own, d.node_input);
    addNormalizeGradient(t.node_input, t.inverse_norm, d.node_input, d.row + column::kFeatures);
    storeTile<kRowWidth>(d.row, d_rows + first * kRowWidth, kRowWidth, lane_count);
  }
}

void backpropagateSharedRows(const BlockWeights& weights, const float* rows, std::size_t count,
                             const float* d_shared, float* d_rows, BlockWeights& d_weights) {
  for (std::size_t first = 0; first < count; first += kLanes) {
    const std::size_t lane_count = std::min<std::size_t>(kLanes, count - first);
    FloatVec features[kChannels], d_other[kEdgeWidth], d_normalized[kChannels] = {}, d_row[kRowWidth] = {};
    loadTile<kChannels>(rows + first * kRowWidth + column::kFeatures, kRowWidth, lane_count, features);
    const FloatVec factor = normalize(features, features);
    loadGradient<column::kFeatures>(d_shared + first * kSharedRowWidth, kSharedRowWidth, lane_count, d_row);
    loadGradient<kEdgeWidth>(d_shared + first * kSharedRowWidth + column::kFeatures, kSharedRowWidth,
                             lane_count, d_other);
    addOuterProduct<kChannels, kEdgeWidth>(features, d_other, d_weights.other);
    addDenseTransposed<kEdgeWidth, kChannels>(d_other, weights.other, d_normalized);
    addNormalizeGradient(features, factor, d_normalized, d_row + column::kFeatures);
    storeTile<kRowWidth>(d_row, d_rows + first * kRowWidth, kRowWidth, lane_count);
  }
}

}  // namespace pcl::learned::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pcl::learned::simd {

HWY_EXPORT(computeFloatSharedRows);
HWY_EXPORT(runFloatBlock);
HWY_EXPORT(backpropagateBlock);
HWY_EXPORT(backpropagateSharedRows);

void computeFloatSharedRows(const BlockWeights& weights, const float* rows, std::size_t count,
                            float* shared) {
  HWY_DYNAMIC_DISPATCH(computeFloatSharedRows)(weights, rows, count, shared);
}

void runFloatBlock(const BlockWeights& weights, const BlockSource& source, float* rows, std::size_t count) {
  HWY_DYNAMIC_DISPATCH(runFloatBlock)(weights, source, rows, count);
}

void backpropagateBlock(const BlockWeights& weights, const BlockSource& source, const float* rows,
                        std::size_t count, float* d_rows, float* d_shared, BlockWeights& d_weights) {
  HWY_DYNAMIC_DISPATCH(backpropagateBlock)(weights, source, rows, count, d_rows, d_shared, d_weights);
}

void backpropagateSharedRows(const BlockWeights& weights, const float* rows, std::size_t count,
                             const float* d_shared, float* d_rows, BlockWeights& d_weights) {
  HWY_DYNAMIC_DISPATCH(backpropagateSharedRows)(weights, rows, count, d_shared, d_rows, d_weights);
}

}  // namespace pcl::learned::simd
#endif
