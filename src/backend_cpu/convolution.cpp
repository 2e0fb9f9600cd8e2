#include "backend_cpu/convolution.h"

#include <stdexcept>
#include <string>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend_cpu/convolution.cpp"
#include <hwy/foreach_target.h>

#include "backend_cpu/products-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pcl::learned::simd::HWY_NAMESPACE {

/// `Pixels` pixels by `Vectors` vectors of outputs, summed in registers. A broadcast costs more than a
/// product, so each input serves all its taps at once.
template <int Step, int Taps, int Pixels, int Vectors>
HWY_INLINE void convolveTile(const RowConvolution& convolution, std::size_t pixel, int first_output,
                             const float* addend, float* output) {
  const IntTag d;
  IntVec sums[Pixels * Vectors];
#pragma GCC unroll 20
  for (int i = 0; i < Pixels * Vectors; ++i) sums[i] = hn::Zero(d);
  const std::size_t tap_stride = std::size_t{Step} * convolution.outputs;
  for (int row = 0; row < convolution.rows; ++row) {
    const ValuePair* input = convolution.input + row * convolution.row_stride + pixel * Step;
    const ValuePair* weights = convolution.weights + tap_stride * Taps * row + first_output;
#pragma GCC unroll 1
    for (const ValuePair* end = input + Step; input != end; ++input, weights += convolution.outputs) {
      IntVec kernel[Taps * Vectors];
#pragma GCC unroll 6
      for (int k = 0; k < Taps * Vectors; ++k)
        kernel[k] = hn::LoadU(d, weights + k / Vectors * tap_stride + k % Vectors * kLanes);
#pragma GCC unroll 22
      for (int x = 0; x < Pixels + Taps - 1; ++x) {
        const IntVec value = hn::Set(d, input[x * Step]);
#pragma GCC unroll 6
        for (int k = 0; k < Taps * Vectors; ++k)
          if (const int i = (x - k / Vectors) * Vectors + k % Vectors; i >= 0 && i < Pixels * Vectors)
            sums[i] = addProducts(kernel[k], value, sums[i]);
      }
    }
  }
#pragma GCC unroll 20
  for (int i = 0; i < Pixels * Vectors; ++i) {
    const std::size_t index =
        (pixel + i / Vectors) * convolution.outputs + first_output + i % Vectors * kLanes;
    const FloatVec initial = addend != nullptr ? hn::LoadU(FloatTag(), addend + index) : splat(0);
    hn::StoreU(hn::MulAdd(hn::ConvertTo(FloatTag(), sums[i]), splat(convolution.scale), initial), FloatTag(),
               output + index);
  }
}

template <int Step, int Taps, int Vectors>
void convolveTiles(const RowConvolution convolution, std::size_t pixels, const float* addend, float* output) {
  constexpr int kPixels = (kLanes == 16 ? 20 : Taps == 3 ? 8 : 10) / Vectors;
  for (int first_output = 0; first_output < convolution.outputs; first_output += Vectors * kLanes) {
    std::size_t pixel = 0;
    for (; pixel + kPixels <= pixels; pixel += kPixels)
      convolveTile<Step, Taps, kPixels, Vectors>(convolution, pixel, first_output, addend, output);
    for (; pixel < pixels; ++pixel)
      convolveTile<Step, Taps, 1, Vectors>(convolution, pixel, first_output, addend, output);
  }
}

/// A step that is known at compile time lets one register address all of a tile's pixels.
template <int Step, int Taps, int... Others>
void convolveWithShape(const RowConvolution& convolution, std::size_t pixels, const float* addend,
                       float* output) {
  if (convolution.step == Step && convolution.taps == Taps) {
    if constexpr (kLanes == 16)
      if (convolution.outputs % 32 != 0)
        return convolveTiles<Step, Taps, 1>(convolution, pixels, addend, output);
    convolveTiles<Step, Taps, 2>(convolution, pixels, addend, output);
  } else if constexpr (sizeof...(Others) > 0) {
    convolveWithShape<Others...>(convolution, pixels, addend, output);
  } else {
    throw std::logic_error("no convolution kernel for step " + std::to_string(convolution.step) +
                           " and taps " + std::to_string(convolution.taps));
  }
}

void convolveRow(const RowConvolution& convolution, std::size_t pixels, const float* addend, float* output) {
  convolveWithShape<6, 2, 8, 1, 8, 3, 16, 1, 16, 3, 24, 1, 24, 3, 32, 1>(convolution, pixels, addend, output);
}

HWY_INLINE void storeQuantized(FloatVec values, FloatVec inverse_step, ValuePair* pairs, std::size_t index) {
  const hn::Rebind<std::uint16_t, FloatTag> narrow;
  const auto bits = hn::BitCast(hn::RebindToUnsigned<IntTag>(), roundToLowBits(values, inverse_step));
  hn::StoreU(hn::TruncateTo(narrow, bits), narrow, reinterpret_cast<std::uint16_t*>(pairs) + index);
}

HWY_INLINE float getMaxLane(FloatVec x) { return hn::GetLane(hn::MaxOfLanes(FloatTag(), x)); }

void applyWinogradInputTransform(const float* const* rows, std::size_t count, float step,
                                 ValuePair* transformed) {
  const float* sources[kWinogradTileSize];
  FloatVec inverse_step[kWinogradTileSize];
  for (int y = 0; y < kWinogradTileSize; ++y)
    sources[y] = rows[y], inverse_step[y] = splat(1 / (kWinogradInputGains[y] * step));
  for (std::size_t i = 0; i < count; i += kLanes) {
    FloatVec r[kWinogradTileSize];
    for (int y = 0; y < kWinogradTileSize; ++y) r[y] = hn::LoadU(FloatTag(), sources[y] + i);
    const FloatVec a = r[4] - splat(4) * r[2], b = r[3] - splat(4) * r[1], c = r[4] - r[2],
                   d = splat(2) * (r[3] - r[1]);
    const FloatVec combinations[] = {splat(4) * (r[0] - r[2]) + c, a + b, a - b, c + d, c - d,
                                     r[5] - r[3] - splat(2) * d};
    for (int y = 0; y < kWinogradTileSize; ++y)
      storeQuantized(combinations[y], inverse_step[y], transformed, y * count + i);
  }
}

float applyWinogradOutputTransform(float* transformed, std::size_t count, const float* bias,
                                   std::size_t channels) {
  FloatVec maximum = splat(0);
  for (std::size_t i = 0, channel = 0; i < count;
       i += kLanes, channel = channel + kLanes == channels ? 0 : channel + kLanes) {
    FloatVec m[kWinogradTileSize];
    for (int y = 0; y < kWinogradTileSize; ++y) m[y] = hn::LoadU(FloatTag(), transformed + y * count + i);
    const FloatVec offset = hn::LoadU(FloatTag(), bias + channel);
    const FloatVec a = m[1] + m[2] + offset, b = m[1] - m[2] + offset, c = m[3] + m[4], d = m[3] - m[4];
    const FloatVec rows[] = {m[0] + a + c, b + splat(2) * d, a + splat(4) * c, b + splat(8) * d + m[5]};
    for (int y = 0; y < kWinogradOutputRowCount; ++y)
      hn::StoreU(relu(rows[y]), FloatTag(), transformed + y * count + i);
    maximum = hn::Max(maximum, hn::Max(hn::Max(rows[0], rows[1]), hn::Max(rows[2], rows[3])));
  }
  return getMaxLane(maximum);
}

float findMaxMagnitude(const float* values, std::size_t count) {
  IntVec maximum = splatInt(0);
  for (std::size_t i = 0; i < count; i += kLanes)
    maximum = hn::Max(maximum, getMagnitudeBits(hn::LoadU(FloatTag(), values + i)));
  return getMaxLane(hn::BitCast(FloatTag(), maximum));
}

void quantizeToPairs(const float* values, std::size_t count, float step, ValuePair* pairs) {
  const FloatVec inverse_step = splat(1 / step);
  for (std::size_t i = 0; i < count; i += kLanes)
    storeQuantized(hn::LoadU(FloatTag(), values + i), inverse_step, pairs, i);
}

void dequantizePairs(const ValuePair* pairs, std::size_t count, float step, float* values) {
  const hn::Rebind<std::int16_t, FloatTag> narrow;
  for (std::size_t i = 0; i < count; i += kLanes) {
    const IntVec quantized =
        hn::PromoteTo(IntTag(), hn::LoadU(narrow, reinterpret_cast<const std::int16_t*>(pairs) + i));
    hn::StoreU(hn::ConvertTo(FloatTag(), quantized) * splat(step), FloatTag(), values + i);
  }
}

void computeDepthFeatures(const float* row, const float* right, const float* below, const float* noise,
                          std::size_t pixels, ValuePair* features) {
  // Differences between neighboring pixels, in standard deviations of the noise.
  constexpr float kMaxDifference = 1e4F;
  constexpr float kMaxSmoothDifference = 9;  // half of such a difference counts as a discontinuity
  constexpr float kHalfSaturationJump = 20;
  const FloatTag d;
  for (std::size_t x = 0; x < pixels; x += kLanes) {
    const FloatVec center = hn::LoadU(d, row + x);
    FloatVec values[2 * kFeaturePairs];
    for (int axis = 0; axis < 2; ++axis) {
      const FloatVec raw = (hn::LoadU(d, (axis == 0 ? right : below) + x) - center) / hn::LoadU(d, noise + x);
      const FloatVec slope = hn::IfThenZeroElse(hn::IsNaN(raw), clamp(raw, kMaxDifference));
      const FloatVec square = slope * slope * splat(1 / (kMaxSmoothDifference * kMaxSmoothDifference));
      const FloatVec smooth_part = slope / hn::MulAdd(square, square, splat(1));
      const FloatVec jump = slope - smooth_part;
      values[axis] = splat(0.5F) * smooth_part,
      values[2 + axis] = splat(kMaxDepthFeature) * jump / (hn::Abs(jump) + splat(kHalfSaturationJump));
    }
    values[4] = hn::IfThenElseZero(hn::IsNaN(center), splat(1)), values[5] = splat(0);
    IntVec pairs[kFeaturePairs];
    quantizePairs<2 * kFeaturePairs>(values, splat(1 / kFeatureStep), pairs);
    const hn::RebindToUnsigned<IntTag> bits;
    hn::StoreInterleaved3(hn::BitCast(bits, pairs[0]), hn::BitCast(bits, pairs[1]),
                          hn::BitCast(bits, pairs[2]), bits,
                          reinterpret_cast<std::uint32_t*>(features + x * kFeaturePairs));
  }
}

}  // namespace pcl::learned::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pcl::learned::simd {

HWY_EXPORT(convolveRow);
HWY_EXPORT(applyWinogradInputTransform);
HWY_EXPORT(applyWinogradOutputTransform);
HWY_EXPORT(findMaxMagnitude);
HWY_EXPORT(quantizeToPairs);
HWY_EXPORT(dequantizePairs);
HWY_EXPORT(computeDepthFeatures);

void convolveRow(const RowConvolution& convolution, std::size_t pixels, const float* addend, float* output) {
  HWY_DYNAMIC_DISPATCH(convolveRow)(convolution, pixels, addend, output);
}

void applyWinogradInputTransform(const float* const* rows, std::size_t count, float step,
                                 ValuePair* transformed) {
  HWY_DYNAMIC_DISPATCH(applyWinogradInputTransform)(rows, count, step, transformed);
}

float applyWinogradOutputTransform(float* transformed, std::size_t count, const float* bias,
                                   std::size_t channels) {
  return HWY_DYNAMIC_DISPATCH(applyWinogradOutputTransform)(transformed, count, bias, channels);
}

float findMaxMagnitude(const float* values, std::size_t count) {
  return HWY_DYNAMIC_DISPATCH(findMaxMagnitude)(values, count);
}

void quantizeToPairs(const float* values, std::size_t count, float step, ValuePair* pairs) {
  HWY_DYNAMIC_DISPATCH(quantizeToPairs)(values, count, step, pairs);
}

void dequantizePairs(const ValuePair* pairs, std::size_t count, float step, float* values) {
  HWY_DYNAMIC_DISPATCH(dequantizePairs)(pairs, count, step, values);
}

void computeDepthFeatures(const float* row, const float* right, const float* below, const float* noise,
                          std::size_t pixels, ValuePair* features) {
  HWY_DYNAMIC_DISPATCH(computeDepthFeatures)(row, right, below, noise, pixels, features);
}

}  // namespace pcl::learned::simd
#endif
