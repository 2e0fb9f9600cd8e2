// One block of the cloud network on one tile of points. Names follow models/cloud.torchscript.
// Its matrix products are those of a class `Layers`: on 16-bit integers for inference, and on floats for
// training.
#if defined(PCL_LEARNED_CLOUD_BLOCK_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef PCL_LEARNED_CLOUD_BLOCK_INL_H
#undef PCL_LEARNED_CLOUD_BLOCK_INL_H
#else
#define PCL_LEARNED_CLOUD_BLOCK_INL_H
#endif

#include "backend_cpu/cloud_block.h"
#include "backend_cpu/products-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pcl::learned::simd::HWY_NAMESPACE {

// These constants are part of the trained network. Unless stated, lengths are relative to `Tile::scale`.
constexpr float kLogitLimit = 30;
constexpr float kBlendGain = 0.25F;
constexpr float kFeatureNormEpsilon = 1e-2F;   // added to the mean square of the features
constexpr float kMinSquaredScale = 1e-4F;      // relative to the square of `column::kUnit`
constexpr float kRadiusEpsilon = 1e-3F;        // added to a squared tangential distance
constexpr float kMaxSquaredCosine = 1.001F;    // keeps the root of the squared sine differentiable
constexpr float kVarianceRegularizer = 0.02F;  // added to both tangential variances of a plane fit
constexpr float kMinDeterminant = 1e-4F;       // of the tangential covariance
constexpr float kSqrtEpsilon = 1e-4F;          // added to squared residuals and slopes

/// The leading columns of a neighbor's shared row that a tile loads.
constexpr int kNeighborColumnCount = 12;

/// The terms whose weighted means make the plane fits. Each fit has four: z, uz, vz and zz.
enum Term { kOne, kU, kV, kUU, kUV, kVV, kFits, kG = kFits + 8, kTiltU, kTiltV, kTerms };

struct Edge {
  FloatVec cosine;  // between the two normals
  FloatVec r2;      // the squared tangential distance
  FloatVec term[kTerms];
  FloatVec pair[kPairWidth];

  FloatVec logit[kHeadCount];
  FloatVec weight[kHeadCount];
};

struct Head {
  FloatVec mean[kTerms];
  FloatVec inverse_weight_sum;
  FloatVec uu, uv, vv, det;
};

/// Everything that a block computes, which the backward pass reads.
struct Tile {
  FloatVec row[kRowWidth];
  FloatVec tu[3], tv[3];
  FloatVec neighbor_geometry[kMaxKernelNeighborCount]
                            [kNeighborColumnCount];  // positions are relative to the center
  FloatVec taper_weights[kMaxKernelNeighborCount];
  FloatVec inverse_taper_sum;
  FloatVec scale, inverse_scale;  // the RMS distance of the neighbors
  FloatVec center_height;         // of the measured position, over the tangent plane
  FloatVec inverse_norm;

  Head heads[kHeadCount];
  FloatVec heights[5 * kHeadCount], su[4 * kHeadCount], sv[4 * kHeadCount];
  FloatVec node_input[kNodeInputWidth];
  FloatVec gate[kHiddenWidth], hidden[kHiddenWidth];
  FloatVec blend[kBlendWidth];
  FloatVec result[kRowWidth];
  FloatVec inverse_length;
};

/// RMS normalization. Returns the factor applied.
HWY_INLINE FloatVec normalize(const FloatVec* features, FloatVec* out) {
  FloatVec squares = splat(0);
  for (int i = 0; i < kChannels; ++i) squares = hn::MulAdd(features[i], features[i], squares);
  const FloatVec factor = splat(1) / hn::Sqrt(squares * splat(1.F / kChannels) + splat(kFeatureNormEpsilon));
  for (int i = 0; i < kChannels; ++i) out[i] = features[i] * factor;
  return factor;
}

HWY_INLINE void computeTangents(const FloatVec* n, FloatVec* tu, FloatVec* tv) {
  const FloatVec s = hn::IfThenElse(n[2] < splat(0), splat(-1), splat(1));
  const FloatVec a = splat(-1) / (s + n[2]), xy = n[0] * n[1] * a;
  tu[0] = splat(1) + s * n[0] * n[0] * a, tu[1] = s * xy, tu[2] = hn::Neg(s * n[0]);
  tv[0] = xy, tv[1] = s + n[1] * n[1] * a, tv[2] = hn::Neg(n[1]);
}

using NeighborRows = const float* [kMaxKernelNeighborCount][kLanes];

template <std::size_t SharedRow>
HWY_INLINE void loadNeighborhood(const BlockSource& source, std::size_t first, std::size_t lane_count,
                                 NeighborRows& rows, Tile& t) {
  for (std::size_t lane = 0; lane < kLanes; ++lane) {
    const std::int32_t* index = source.index + (first + std::min(lane, lane_count - 1)) * source.stride;
    for (int k = 0; k < source.neighbor_count; ++k) rows[k][lane] = source.shared + SharedRow * index[k];
  }
  for (int k = 0; k < source.neighbor_count; k += kNeighborGroupSize)
    loadTile<kNeighborGroupSize>(source.taper_weights + first * source.stride + k, source.stride, lane_count,
                                 t.taper_weights + k);
  const FloatVec* p = t.row + column::kPosition;
  FloatVec squares = splat(0), total = splat(0);
  for (int k = 0; k < source.neighbor_count; ++k) {
    FloatVec* neighbor_geometry = t.neighbor_geometry[k];
    loadRows<kNeighborColumnCount>(rows[k], 0, neighbor_geometry);
    for (int a = 0; a < 3; ++a)
      neighbor_geometry[column::kPosition + a] -= p[a], neighbor_geometry[column::kMeasured + a] -= p[a];
    squares = hn::MulAdd(t.taper_weights[k], dot(neighbor_geometry, neighbor_geometry), squares);
    total += t.taper_weights[k];
  }
  t.inverse_taper_sum = splat(1) / total;
  t.scale = hn::Sqrt(squares * t.inverse_taper_sum +
                     splat(kMinSquaredScale) * t.row[column::kUnit] * t.row[column::kUnit]);
  t.inverse_scale = splat(1) / t.scale;
  const FloatVec* measured = t.row + column::kMeasured;
  const FloatVec measured_offset[] = {measured[0] - p[0], measured[1] - p[1], measured[2] - p[2]};
  t.center_height = dot(measured_offset, t.row + column::kNormal) * t.inverse_scale;
}

HWY_INLINE void computePairFeatures(const Tile& t, const FloatVec* neighbor_geometry, Edge& e) {
  const FloatVec *n = t.row + column::kNormal, *d = neighbor_geometry + column::kPosition,
                 *nj = neighbor_geometry + column::kNormal;
  const FloatVec u = dot(d, t.tu) * t.inverse_scale, v = dot(d, t.tv) * t.inverse_scale;
  const FloatVec h = dot(d, n) * t.inverse_scale,
                 o = dot(neighbor_geometry + column::kMeasured, n) * t.inverse_scale;
  const FloatVec c = dot(nj, n), g = c * dot(d, nj) * t.inverse_scale, r2 = u * u + v * v;
  const FloatVec pair[] = {r2,
                           hn::Sqrt(r2 + splat(kRadiusEpsilon)),
                           splat(2) * hn::Abs(h),
                           splat(2) * hn::Abs(g),
                           hn::Abs(o),
                           splat(2) * (splat(1) - c * c),
                           hn::Sqrt(splat(kMaxSquaredCosine) - c * c),
                           splat(4) * h * g,
                           splat(2) * h * o,
                           splat(2) * h * t.center_height,
                           splat(2) * g * t.center_height,
                           splat(2) * hn::Abs(h + g)};
  const FloatVec term[] = {splat(1),
                           u,
                           v,
                           u * u,
                           u * v,
                           v * v,
                           h,
                           u * h,
                           v * h,
                           h * h,
                           o,
                           u * o,
                           v * o,
                           o * o,
                           g,
                           c * dot(nj, t.tu),
                           c * dot(nj, t.tv)};
  for (int i = 0; i < kPairWidth; ++i) e.pair[i] = clamp(pair[i], kInputLimit);
  for (int i = 0; i < kTerms; ++i) e.term[i] = term[i];
  e.cosine = c;
  e.r2 = r2;
}

/// Adds the product of the edge features of a group and `weights` to the logits of `edges`.
template <int InStride, int OutStride>
HWY_INLINE void addLogits(const FloatVec* features, const float* weights, Edge* edges) {
  multiply<kEdgeWidth, kHeadCount, kNeighborGroupSize, InStride, OutStride>(
      features, weights, [&](int first, int o, int k) HWY_ATTR { return edges[k].logit[first + o]; },
      [&](int first, int o, const auto& sums) HWY_ATTR {
        for (int k = 0; k < kNeighborGroupSize; ++k) edges[k].logit[first + o] = sums[o][k];
      });
}

/// Adds a group of neighbors to the weighted sums of each head. Each stage runs on the whole group, so that
/// latencies overlap.
template <class Layers>
HWY_INLINE void accumulateGroup(Layers& layers, const NeighborRows& rows, int first, Tile& t, Edge* edges) {
#pragma GCC unroll 1
  for (int k = 0; k < kNeighborGroupSize; ++k) {
    computePairFeatures(t, t.neighbor_geometry[first + k], edges[k]);
    for (int j = 0; j < kHeadCount; ++j) edges[k].logit[j] = splat(-layers.weights.reach[j]) * edges[k].r2;
  }
  FloatVec pooling_weights[kNeighborGroupSize];
  for (int k = 0; k < kNeighborGroupSize; ++k)
    pooling_weights[k] = t.taper_weights[first + k] * t.inverse_taper_sum;
  layers.addEdges(rows, first, pooling_weights, t, edges);
  for (int k = 0; k < kNeighborGroupSize; ++k)
    for (int j = 0; j < kHeadCount; ++j)
      edges[k].weight[j] = t.taper_weights[first + k] * exp(clamp(edges[k].logit[j], kLogitLimit));
  constexpr int kHeadsPerPass = kLanes == 16 ? kHeadCount : 2;  // as many as the registers hold weights for
  for (int j = 0; j < kHeadCount; j += kHeadsPerPass) {
    FloatVec weights[kHeadsPerPass][kNeighborGroupSize];
    for (int i = 0; i < kHeadsPerPass * kNeighborGroupSize; ++i)
      weights[i / kNeighborGroupSize][i % kNeighborGroupSize] =
          edges[i % kNeighborGroupSize].weight[j + i / kNeighborGroupSize];
#pragma GCC unroll 1
    for (int i = 0; i < kTerms; ++i) {
      const FloatVec terms[] = {edges[0].term[i], edges[1].term[i], edges[2].term[i], edges[3].term[i]};
      for (int head = 0; head < kHeadsPerPass; ++head) {
        FloatVec sum = t.heads[j + head].mean[i];
        for (int k = 0; k < kNeighborGroupSize; ++k) sum = hn::MulAdd(weights[head][k], terms[k], sum);
        t.heads[j + head].mean[i] = sum;
      }
    }
  }
}

HWY_INLINE void fitPlanes(Tile& t) {
  FloatVec* fit_features = t.node_input + kChannels + kEdgeWidth;
  const FloatVec center_sign = splat(3) * tanh(splat(4) * t.center_height);
  FloatVec mean_height_sign = splat(0);
  for (int j = 0; j < kHeadCount; ++j) {
    Head& head = t.heads[j];
    FloatVec* m = head.mean;
    head.inverse_weight_sum = splat(1) / m[kOne];
    for (int i = 0; i < kTerms; ++i) m[i] *= head.inverse_weight_sum;
    const FloatVec mu = m[kU], mv = m[kV];
    head.uu = m[kUU] - mu * mu + splat(kVarianceRegularizer), head.uv = m[kUV] - mu * mv,
    head.vv = m[kVV] - mv * mv + splat(kVarianceRegularizer);
    head.det = hn::Max(head.uu * head.vv - head.uv * head.uv, splat(kMinDeterminant));
    for (int fit = 0; fit < 2; ++fit) {
      const FloatVec* z = m + kFits + 4 * fit;
      const FloatVec um = z[1] - mu * z[0], vm = z[2] - mv * z[0];
      const FloatVec gu = (head.vv * um - head.uv * vm) / head.det,
                     gv = (head.uu * vm - head.uv * um) / head.det;
      const FloatVec at_center = z[0] - gu * mu - gv * mv;
      t.heights[fit * kHeadCount + j] = z[0], t.heights[(2 + fit) * kHeadCount + j] = at_center;
      t.su[fit * kHeadCount + j] = hn::Neg(gu), t.sv[fit * kHeadCount + j] = hn::Neg(gv);
      fit_features[(5 + fit) * kHeadCount + j] = splat(3) * hn::Abs(at_center);
      fit_features[(8 + fit) * kHeadCount + j] =
          splat(3) * hn::Sqrt(relu(z[3] - z[0] * z[0] - gu * um - gv * vm) + splat(kSqrtEpsilon));
    }
    t.heights[4 * kHeadCount + j] = m[kG];
    t.su[2 * kHeadCount + j] = m[kTiltU], t.sv[2 * kHeadCount + j] = m[kTiltV];
    t.su[3 * kHeadCount + j] = mu, t.sv[3 * kHeadCount + j] = mv;
    fit_features[7 * kHeadCount + j] = t.heights[3 * kHeadCount + j] * center_sign;
    fit_features[14 * kHeadCount + j] = splat(4) * hn::Sqrt(head.det);
    mean_height_sign += m[kFits];
  }
  mean_height_sign = splat(3) * tanh(mean_height_sign * splat(8.F / kHeadCount));
  for (int i = 0; i < 5 * kHeadCount; ++i) fit_features[i] = t.heights[i] * mean_height_sign;
  for (int i = 0; i < 4 * kHeadCount; ++i)
    fit_features[10 * kHeadCount + i] =
        splat(2) * hn::Sqrt(t.su[i] * t.su[i] + t.sv[i] * t.sv[i] + splat(kSqrtEpsilon));
  fit_features[15 * kHeadCount] = hn::Abs(t.center_height);
  fit_features[15 * kHeadCount + 1] = hn::Log(FloatTag(), t.scale / t.row[column::kUnit]);
  for (int i = 0; i < 15 * kHeadCount + 2; ++i) fit_features[i] = clamp(fit_features[i], kInputLimit);
}

template <class Layers>
HWY_INLINE void blendFits(Layers& layers, Tile& t) {
  broadcast<kHiddenWidth>(layers.weights.node_bias, t.hidden);
  layers.addHidden(t);
  for (int i = 0; i < kHiddenWidth; ++i) t.gate[i] = sigmoid(t.hidden[i]), t.hidden[i] *= t.gate[i];
  for (int i = 0; i < kRowWidth; ++i) t.result[i] = t.row[i];
  for (FloatVec& x : t.blend) x = splat(0);
  layers.addUpdateAndBlend(t);
  for (int i = 0; i < kBlendWidth; ++i)
    t.blend[i] = hn::MulAdd(t.blend[i], splat(kBlendGain), splat(layers.weights.blend_bias[i]));

  FloatVec normal_shift = t.blend[kBlendWidth - 1] * t.center_height, normal_delta[] = {splat(0), splat(0)},
           tangent_shift[] = {splat(0), splat(0)};
  for (int i = 0; i < 5 * kHeadCount; ++i) normal_shift += t.blend[i] * t.heights[i];
  for (int i = 0; i < 4 * kHeadCount; ++i) {
    FloatVec* sum = i < 3 * kHeadCount ? normal_delta : tangent_shift;
    sum[0] += t.blend[5 * kHeadCount + i] * t.su[i], sum[1] += t.blend[5 * kHeadCount + i] * t.sv[i];
  }
  FloatVec *position = t.result + column::kPosition, *normal = t.result + column::kNormal;
  for (int a = 0; a < 3; ++a) {
    position[a] +=
        t.scale * (normal_shift * normal[a] + tangent_shift[0] * t.tu[a] + tangent_shift[1] * t.tv[a]);
    normal[a] += normal_delta[0] * t.tu[a] + normal_delta[1] * t.tv[a];
  }
  t.inverse_length = splat(1) / hn::Sqrt(dot(normal, normal));
  for (int a = 0; a < 3; ++a) normal[a] *= t.inverse_length;
}

/// Computes `t.result` for `lane_count` rows from `first` on. Training keeps all its edges; inference reuses
/// a group.
template <class Layers, int StoredEdgeCount>
HWY_INLINE void runTile(Layers& layers, const BlockSource& source, const float* rows, std::size_t first,
                        std::size_t lane_count, Tile& t, Edge (&edges)[StoredEdgeCount]) {
  loadTile<kRowWidth>(rows + first * kRowWidth, kRowWidth, lane_count, t.row);
  computeTangents(t.row + column::kNormal, t.tu, t.tv);
  NeighborRows neighbor_rows;
  loadNeighborhood<Layers::kSharedWidth>(source, first, lane_count, neighbor_rows, t);
  t.inverse_norm = normalize(t.row + column::kFeatures, t.node_input);
  layers.projectCenterFeatures(t);
  for (int i = 0; i < kEdgeWidth; ++i) t.node_input[kChannels + i] = splat(0);
  for (Head& head : t.heads)
    for (FloatVec& x : head.mean) x = splat(0);
  for (int k = 0; k < source.neighbor_count; k += kNeighborGroupSize)
    accumulateGroup(layers, neighbor_rows, k, t, edges + k % StoredEdgeCount);
  fitPlanes(t);
  blendFits(layers, t);
}

/// A tile is read column by column, a pattern that the hardware prefetcher misses.
HWY_INLINE void prefetchNextTile(const float* rows) {
  constexpr int kFloatsPerCacheLine = 16;
  for (int i = 0; i < kLanes * kRowWidth; i += kFloatsPerCacheLine)
    __builtin_prefetch(rows + kLanes * kRowWidth + i, 0, 2);
}

template <class Layers>
HWY_INLINE void runTiles(Layers layers, const BlockSource& source, float* rows, std::size_t count) {
  Tile tile;
  Edge edges[kNeighborGroupSize];
  for (std::size_t first = 0; first < count; first += kLanes) {
    const std::size_t lane_count = std::min<std::size_t>(kLanes, count - first);
    prefetchNextTile(rows + first * kRowWidth);
    runTile(layers, source, rows, first, lane_count, tile, edges);
    storeTile<kRowWidth>(tile.result, rows + first * kRowWidth, kRowWidth, lane_count);
  }
}

template <class Layers>
HWY_INLINE void computeSharedTiles(const Layers& layers, const float* rows, std::size_t count,
                                   float* shared) {
  constexpr int kSharedWidth = Layers::kSharedWidth;
  for (std::size_t first = 0; first < count; first += kLanes) {
    const std::size_t lane_count = std::min<std::size_t>(kLanes, count - first);
    prefetchNextTile(rows + first * kRowWidth);
    for (std::size_t i = first; i < first + lane_count; ++i)
      hwy::CopyBytes<column::kFeatures * sizeof(float)>(rows + i * kRowWidth, shared + i * kSharedWidth);
    FloatVec features[kChannels];
    loadTile<kChannels>(rows + first * kRowWidth + column::kFeatures, kRowWidth, lane_count, features);
    normalize(features, features);
    layers.storeSharedFeatures(features, shared + first * kSharedWidth, lane_count);
  }
}

}  // namespace pcl::learned::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
