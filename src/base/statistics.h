#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace pcl::learned {

/// Returns the value below which `fraction` of `values` lie, or zero if `values` is empty.
template <class T>
T quantile(std::vector<T> values, double fraction) {
  if (values.empty()) return 0;
  const auto rank =
      std::min(values.size() - 1, static_cast<std::size_t>(fraction * static_cast<double>(values.size())));
  std::nth_element(values.begin(), values.begin() + static_cast<std::ptrdiff_t>(rank), values.end());
  return values[rank];
}

template <class T>
T median(std::vector<T> values) {
  return quantile(std::move(values), 0.5);
}

/// Returns at most `max_count` ascending indices below `count`. The sample is stratified and jittered, so it
/// does not alias with image rows.
inline std::vector<std::uint32_t> selectScatteredSample(std::size_t count, std::size_t max_count) {
  const std::size_t stride = count / (max_count + 1) + 1;
  std::vector<std::uint32_t> indices;
  for (std::size_t first = 0; first + stride <= count; first += stride)
    indices.push_back(first + (first * 0x9E3779B97F4A7C15U >> 40) % stride);
  return indices;
}

/// A bijective hash: distinct ids never tie.
inline std::uint32_t hashIndex(std::uint32_t id) {
  id *= 0x9E3779B1U;
  return (id ^ (id >> 15)) * 0x2C1B3C6DU;
}

/// The clamped linear ramp from 0 at `from` to 1 at `to`. Unlike a threshold, it is continuous under rounding
/// errors.
inline float ramp(float value, float from, float to) {
  return std::clamp((value - from) / (to - from), 0.F, 1.F);
}

/// The standard deviation of Gaussian noise divided by its median magnitude.
constexpr float kSigmaPerMedianMagnitude = 1.4826F;
/// The upper quartile of the magnitude of Gaussian noise, in standard deviations.
constexpr float kUpperQuartileMagnitudeInSigmas = 1.15F;

}  // namespace pcl::learned
