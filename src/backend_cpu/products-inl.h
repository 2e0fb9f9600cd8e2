// Sums of products, of floats and of pairs of 16-bit integers.
#if defined(PCL_LEARNED_PRODUCTS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef PCL_LEARNED_PRODUCTS_INL_H
#undef PCL_LEARNED_PRODUCTS_INL_H
#else
#define PCL_LEARNED_PRODUCTS_INL_H
#endif

#include "backend_cpu/pairs.h"
#include "simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pcl::learned::simd::HWY_NAMESPACE {

HWY_INLINE FloatVec addProducts(FloatVec a, FloatVec b, FloatVec sum) { return hn::MulAdd(a, b, sum); }

HWY_INLINE IntVec addProducts(IntVec a, IntVec b, IntVec sum) {
#if HWY_TARGET == HWY_SCALAR
  const auto low = [](IntVec x) { return hn::ShiftRight<16>(hn::ShiftLeft<16>(x)); };
  return sum + low(a) * low(b) + hn::ShiftRight<16>(a) * hn::ShiftRight<16>(b);
#elif HWY_TARGET <= HWY_AVX3_DL
  // Highway 1.0 checks the processor for this instruction, but neither wraps it nor enables its intrinsic.
  asm("vpdpwssd %2, %1, %0" : "+v"(sum.raw) : "v"(a.raw), "v"(b.raw));
  return sum;
#else
  const hn::Repartition<std::int16_t, IntTag> halves;
  IntVec odd = splatInt(0);
  const IntVec even = hn::ReorderWidenMulAccumulate(IntTag(), hn::BitCast(halves, a), hn::BitCast(halves, b),
                                                    splatInt(0), odd);
  sum += hn::RearrangeToOddPlusEven(even, odd);
#if HWY_TARGET <= HWY_AVX2
  asm("" : "+v"(sum.raw));  // otherwise GCC duplicates every accumulator and spills registers
#endif
  return sum;
#endif
}

HWY_INLINE IntVec maskHighHalf(IntVec x) { return hn::And(x, splatInt(-0x10000)); }
HWY_INLINE IntVec extractHighHalf(IntVec x) {
  return hn::BitCast(IntTag(), hn::ShiftRight<16>(hn::BitCast(hn::RebindToUnsigned<IntTag>(), x)));
}

/// Quantizes `values` times `factor`, which must fit 16 bits.
template <int Count, int Stride = 1>
HWY_INLINE void quantizePairs(const FloatVec* values, FloatVec factor, IntVec* pairs) {
  for (int i = 0; i < Count; i += 2)
    pairs[i / 2 * Stride] = hn::Or(hn::And(roundToLowBits(values[i], factor), splatInt(0xFFFF)),
                                   hn::ShiftLeft<16>(roundToLowBits(values[i + 1], factor)));
}

/// Multiplies `Rows` interleaved inputs by a matrix, whose entries are at `input * InStride + output *
/// OutStride`. Several rows share each weight, whose broadcast costs as much as a product. For the output
/// `first + o`, `begin(first, o, row)` gives the sum to start from, and `finish(first, o, sums)` stores
/// `sums[o][row]`.
template <int In, int Out, int Rows = 1, int InStride = Out, int OutStride = 1, int First = 0, class Vector,
          class Begin, class Finish>
HWY_INLINE void multiply(const Vector* in, const hn::TFromV<Vector>* weights, const Begin& begin,
                         const Finish& finish) {
  constexpr int kMaxStep = (kLanes == 16 ? 16 : 8) / Rows;  // outputs in registers
  constexpr int kRemaining = Out - First;
  constexpr int kStep = std::min(kRemaining, kMaxStep);
  constexpr int kEnd = First + kRemaining / kStep * kStep;
#pragma GCC unroll 1
  for (int first = First; first < kEnd; first += kStep) {
    Vector sums[kStep][Rows];
#pragma GCC unroll 16
    for (int s = 0; s < kStep * Rows; ++s) sums[s / Rows][s % Rows] = begin(first, s / Rows, s % Rows);
#if HWY_TARGET <= HWY_AVX3
#pragma GCC unroll 1  // otherwise GCC copies every sum in each iteration
#else
#pragma GCC unroll 2
#endif
    for (int i = 0; i < In; ++i) {
#pragma GCC unroll 16
      for (int s = 0; s < kStep * Rows; ++s) {
        const Vector weight =
            hn::Set(hn::DFromV<Vector>(), weights[i * InStride + (first + s / Rows) * OutStride]);
        sums[s / Rows][s % Rows] = addProducts(in[i * Rows + s % Rows], weight, sums[s / Rows][s % Rows]);
      }
    }
#pragma GCC unroll 16
    for (int o = 0; o < kStep; ++o) finish(first, o, sums);
  }
  if constexpr (kEnd < Out) multiply<In, Out, Rows, InStride, OutStride, kEnd>(in, weights, begin, finish);
}

}  // namespace pcl::learned::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
