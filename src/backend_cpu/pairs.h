#pragma once

#include <cstdint>

namespace pcl::learned::simd {

/// Two 16-bit values of consecutive channels. Their products run up to twice as fast as those of floats.
using ValuePair = std::int32_t;

/// The integer that the maximum magnitude of a quantized range maps to.
constexpr float kMaxQuantizedValue = 16383;

}  // namespace pcl::learned::simd
