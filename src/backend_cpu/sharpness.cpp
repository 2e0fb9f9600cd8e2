#include "backend_cpu/sharpness.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend_cpu/sharpness.cpp"
#include <hwy/foreach_target.h>

#include "backend_cpu/products-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pcl::learned::simd::HWY_NAMESPACE {

/// `store(output, sums)` gets a sum for each of `Rows` interleaved inputs.
template <int Layer, int Rows = 1, class Store>
HWY_INLINE void applyLayer(const SharpnessWeights& weights, const FloatVec* in, const Store& store) {
  constexpr SharpnessWeights::Shape kShape = SharpnessWeights::kLayers[Layer];
  const float* bias = weights.biases[Layer].data();
  multiply<kShape.inputs, kShape.outputs, Rows, 1, kShape.inputs>(
      in, weights.matrices[Layer].data(),
      [&](int first, int o, int) HWY_ATTR { return splat(bias[first + o]); },
      [&](int first, int o, const auto& sums) HWY_ATTR { store(first + o, sums[o]); });
}

/// A convolution of three by three and its ReLU, on maps of [channel][row][column]. It computes two by two
/// pixels at a time, and keeps only their maximum if `HasMaxPool`.
template <int Layer, int Rows, int Columns, bool HasMaxPool>
void convolve(const SharpnessWeights& weights, const FloatVec* in, FloatVec* out) {
  constexpr int kInputs = SharpnessWeights::kLayers[Layer].inputs;
  constexpr int kPixels = Rows * Columns;
  for (int y = 0; y < Rows; y += 2) {
    for (int x = 0; x < Columns; x += 2) {
      FloatVec windows[kInputs * 4];
      for (int index = 0; index < 9 * 4; ++index) {
        const int row = y - 1 + index / 12 + index % 4 / 2, column = x - 1 + index / 4 % 3 + index % 2;
        const bool is_inside = row >= 0 && row < Rows && column >= 0 && column < Columns;
        for (int c = 0; c < kInputs / 9; ++c)
          windows[c * 9 * 4 + index] = is_inside ? in[c * kPixels + row * Columns + column] : splat(0);
      }
      applyLayer<Layer, 4>(weights, windows, [&](int c, const FloatVec* sums) HWY_ATTR {
        if constexpr (HasMaxPool)
          out[(c * kPixels + y * Columns + 2 * x) / 4] =
              relu(hn::Max(hn::Max(sums[0], sums[1]), hn::Max(sums[2], sums[3])));
        else
          for (int i = 0; i < 4; ++i) out[c * kPixels + (y + i / 2) * Columns + x + i % 2] = relu(sums[i]);
      });
    }
  }
}

void predictSharpness(const SharpnessWeights& weights, const float* images, std::size_t count,
                      float* values) {
  constexpr int kRows = SharpnessImage::kRows, kColumns = SharpnessImage::kColumns;
  constexpr int kSize = SharpnessImage::kImageSize;
  FloatVec small[kSize],
      large[SharpnessWeights::kLayers[0].outputs * kRows * kColumns];  // alternately input and output
  for (std::size_t first = 0; first < count; first += kLanes) {
    const std::size_t lane_count = std::min<std::size_t>(kLanes, count - first);
    loadTile<kSize>(images + first * kSize, kSize, lane_count, small);
    convolve<0, kRows, kColumns, false>(weights, small, large);
    convolve<1, kRows, kColumns, true>(weights, large, small);
    convolve<2, kRows / 2, kColumns / 2, true>(weights, small, large);
    applyLayer<3>(weights, large, [&](int i, const FloatVec* sum) HWY_ATTR { small[i] = relu(*sum); });
    applyLayer<4>(weights, small, [&](int, const FloatVec* sum) HWY_ATTR {
      storeColumn(FloatTag(), *sum, values + first, 1, lane_count);
    });
  }
}

}  // namespace pcl::learned::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pcl::learned::simd {

HWY_EXPORT(predictSharpness);

void predictSharpness(const SharpnessWeights& weights, const float* images, std::size_t count,
                      float* values) {
  HWY_DYNAMIC_DISPATCH(predictSharpness)(weights, images, count, values);
}

}  // namespace pcl::learned::simd
#endif
