// Arithmetic on vectors that hold one value for each of `kLanes` points.
// Highway includes this file once for each instruction set, so its guard toggles.
#if defined(PCL_LEARNED_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef PCL_LEARNED_LANES_INL_H
#undef PCL_LEARNED_LANES_INL_H
#else
#define PCL_LEARNED_LANES_INL_H
#endif

#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

#include <algorithm>
#include <cstdint>
#include <numbers>

HWY_BEFORE_NAMESPACE();
namespace pcl::learned::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using FloatTag = hn::ScalableTag<float>;
using FloatVec = hn::Vec<FloatTag>;
using IntTag = hn::RebindToSigned<FloatTag>;
using IntVec = hn::Vec<IntTag>;
constexpr int kLanes = sizeof(FloatVec) / sizeof(float);

HWY_INLINE FloatVec splat(float x) { return hn::Set(FloatTag(), x); }
HWY_INLINE IntVec splatInt(std::int32_t x) { return hn::Set(IntTag(), x); }
HWY_INLINE FloatVec relu(FloatVec x) { return hn::Max(x, splat(0)); }
HWY_INLINE FloatVec clamp(FloatVec x, float limit) {
  return hn::Min(hn::Max(x, splat(-limit)), splat(limit));
}
HWY_INLINE FloatVec dot(const FloatVec* a, const FloatVec* b) {
  return hn::MulAdd(a[2], b[2], hn::MulAdd(a[1], b[1], a[0] * b[0]));
}

/// The bits of |x| have the same order as |x|, and integers compare in a quarter of the time.
HWY_INLINE IntVec getMagnitudeBits(FloatVec x) { return hn::BitCast(IntTag(), hn::Abs(x)); }

constexpr int kMantissaBits = 23;
constexpr int kExponentBias = 127;

/// Adding this to a float of magnitude below 2^22 leaves the nearest integer in its low bits.
constexpr float kRoundingOffset = 0x1.8p23F;
HWY_INLINE IntVec roundToLowBits(FloatVec x, FloatVec factor) {
  return hn::BitCast(IntTag(), hn::MulAdd(x, factor, splat(kRoundingOffset)));
}

/// Accurate to five digits for `x` in [-80, 80], in under half the time of Highway's.
HWY_INLINE FloatVec exp(FloatVec x) {
  const IntVec power = roundToLowBits(x, splat(std::numbers::log2e_v<float>));
  const FloatVec remainder = hn::NegMulAdd(hn::BitCast(FloatTag(), power) - splat(kRoundingOffset),
                                           splat(std::numbers::ln2_v<float>), x);
  FloatVec series = splat(1.F / 120);
  for (const float factor : {1.F / 24, 1.F / 6, 0.5F, 1.F, 1.F})
    series = hn::MulAdd(series, remainder, splat(factor));
  return hn::BitCast(FloatTag(), hn::BitCast(IntTag(), series) + hn::ShiftLeft<kMantissaBits>(power));
}

HWY_INLINE FloatVec sigmoid(FloatVec x) {
  constexpr float kMaxArgument = 60;  // within the domain of `exp`
  return splat(1) / (splat(1) + exp(hn::Neg(clamp(x, kMaxArgument))));
}

HWY_INLINE FloatVec tanh(FloatVec x) { return splat(2) * sigmoid(x + x) - splat(1); }

template <int Count>
HWY_INLINE void broadcast(const float* values, FloatVec* out) {
  for (int i = 0; i < Count; ++i) out[i] = splat(values[i]);
}

/// Lanes past `lane_count` repeat the last value.
HWY_INLINE FloatVec loadColumn(const float* first, std::size_t stride, std::size_t lane_count) {
  HWY_ALIGN float values[kLanes];
  for (std::size_t lane = 0; lane < kLanes; ++lane)
    values[lane] = first[std::min(lane, lane_count - 1) * stride];
  return hn::Load(FloatTag(), values);
}

template <class D>
HWY_INLINE void storeColumn(D d, hn::Vec<D> column, hn::TFromD<D>* first, std::size_t stride,
                            std::size_t lane_count) {
  HWY_ALIGN hn::TFromD<D> values[kLanes];
  hn::Store(column, d, values);
  for (std::size_t lane = 0; lane < lane_count; ++lane) first[lane * stride] = values[lane];
}

// Gather instructions are slow, so rows are moved to lanes by 4 x 4 transposes.
#if HWY_TARGET != HWY_SCALAR
template <class D>
HWY_INLINE hn::Vec<D> loadQuads(D d, const float* const* rows, int column) {
  if constexpr (sizeof(hn::Vec<D>) == 16) {
    return hn::LoadU(d, rows[0] + column);
  } else {
    const hn::Half<D> half;
    return hn::Combine(d, loadQuads(half, rows + hn::MaxLanes(d) / 2, column), loadQuads(half, rows, column));
  }
}

template <class D>
HWY_INLINE void storeQuads(D d, hn::Vec<D> quads, float* const* rows, int column) {
  if constexpr (sizeof(hn::Vec<D>) == 16) {
    hn::StoreU(quads, d, rows[0] + column);
  } else {
    const hn::Half<D> half;
    storeQuads(half, hn::LowerHalf(half, quads), rows, column);
    storeQuads(half, hn::UpperHalf(half, quads), rows + hn::MaxLanes(d) / 2, column);
  }
}

HWY_INLINE void transposeQuads(const FloatVec* in, FloatVec* out) {
  const FloatTag d;
  const FloatVec low_even = hn::InterleaveLower(d, in[0], in[2]),
                 high_even = hn::InterleaveUpper(d, in[0], in[2]);
  const FloatVec low_odd = hn::InterleaveLower(d, in[1], in[3]),
                 high_odd = hn::InterleaveUpper(d, in[1], in[3]);
  out[0] = hn::InterleaveLower(d, low_even, low_odd);
  out[1] = hn::InterleaveUpper(d, low_even, low_odd);
  out[2] = hn::InterleaveLower(d, high_even, high_odd);
  out[3] = hn::InterleaveUpper(d, high_even, high_odd);
}
#endif

/// Reads `Count` columns, a multiple of four, from one row for each lane.
template <int Count>
HWY_INLINE void loadRows(const float* const* rows, int first_column, FloatVec* out) {
#if HWY_TARGET == HWY_SCALAR
  broadcast<Count>(rows[0] + first_column, out);
#else
  for (int c = 0; c < Count; c += 4) {
    FloatVec quads[4];
    for (int i = 0; i < 4; ++i) quads[i] = loadQuads(FloatTag(), rows + i, first_column + c);
    transposeQuads(quads, out + c);
  }
#endif
}

template <int Count>
HWY_INLINE void storeRows(const FloatVec* in, float* const* rows, int first_column) {
#if HWY_TARGET == HWY_SCALAR
  for (int c = 0; c < Count; ++c) rows[0][first_column + c] = hn::GetLane(in[c]);
#else
  for (int c = 0; c < Count; c += 4) {
    FloatVec quads[4];
    transposeQuads(in + c, quads);
    for (int i = 0; i < 4; ++i) storeQuads(FloatTag(), quads[i], rows + i, first_column + c);
  }
#endif
}

/// As `loadRows`, for `lane_count` consecutive rows. The remaining lanes repeat the last row.
template <int Count>
HWY_INLINE void loadTile(const float* first, std::size_t stride, std::size_t lane_count, FloatVec* out) {
  const float* rows[kLanes];
  for (std::size_t lane = 0; lane < kLanes; ++lane)
    rows[lane] = first + std::min(lane, lane_count - 1) * stride;
  loadRows<Count>(rows, 0, out);
}

template <int Count>
HWY_INLINE void storeTile(const FloatVec* in, float* first, std::size_t stride, std::size_t lane_count) {
  float discarded_row[Count];
  float* rows[kLanes];
  for (std::size_t lane = 0; lane < kLanes; ++lane)
    rows[lane] = lane < lane_count ? first + lane * stride : discarded_row;
  storeRows<Count>(in, rows, 0);
}

}  // namespace pcl::learned::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
