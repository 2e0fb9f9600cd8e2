#pragma once

#include <cstddef>

#include "backend_cpu/pairs.h"

// Kernels for images that keep each pixel's channels together.
namespace pcl::learned::simd {

/// One output row of a convolution. Each pixel reads a window of `taps` steps from each of `rows` rows.
struct RowConvolution {
  const ValuePair* input;  // the first pair that the first pixel reads
  int rows;
  std::size_t row_stride;
  int taps;
  int step;                  // pairs from one pixel's window to the next
  const ValuePair* weights;  // [rows][taps][step][outputs]
  int outputs;               // a multiple of 16
  float scale;               // the value of one accumulator unit
};

/// `addend` is null, or a row to add the result to. It may be the output.
void convolveRow(const RowConvolution& convolution, std::size_t pixels, const float* addend, float* output);

// Winograd's F(4, 3) down the columns: four rows of a three-by-three convolution come from six linear
// combinations of the input's rows, each convolved with one of the kernel's. That halves the products.
constexpr int kWinogradTileSize = 6;
constexpr int kWinogradOutputRowCount = 4;
constexpr float kWinogradKernelTransform[kWinogradTileSize][3] = {{1.F / 4, 0, 0},
                                                                  {-1.F / 6, -1.F / 6, -1.F / 6},
                                                                  {-1.F / 6, 1.F / 6, -1.F / 6},
                                                                  {1.F / 24, 1.F / 12, 1.F / 6},
                                                                  {1.F / 24, -1.F / 12, 1.F / 6},
                                                                  {0, 0, 1}};

/// No transformed row exceeds the maximum magnitude of the input rows by more than its factor here.
constexpr float kWinogradInputGains[kWinogradTileSize] = {10, 10, 10, 6, 6, 10};

/// Writes six rows of `count` values, a multiple of 16, one after another. Each is quantized with its gain
/// times `step`.
void applyWinogradInputTransform(const float* const* rows, std::size_t count, float step,
                                 ValuePair* transformed);

/// Turns six such rows, convolved, into the ReLU of four rows plus `bias`, in place. Returns the maximum.
float applyWinogradOutputTransform(float* transformed, std::size_t count, const float* bias,
                                   std::size_t channels);

float findMaxMagnitude(const float* values, std::size_t count);

/// Quantizes `count` values, a multiple of 16, to 16 bits.
void quantizeToPairs(const float* values, std::size_t count, float step, ValuePair* pairs);
void dequantizePairs(const ValuePair* pairs, std::size_t count, float step, float* values);

constexpr int kFeaturePairs = 3;
constexpr float kMaxDepthFeature = 3;  // the magnitude that no input channel exceeds
constexpr float kFeatureStep = kMaxDepthFeature / kMaxQuantizedValue;

/// The five input channels of models/depth.torchscript and a zero, for a row of a multiple of 16 pixels.
/// `right` and `below` hold each pixel's neighbors.
void computeDepthFeatures(const float* row, const float* right, const float* below, const float* noise,
                          std::size_t pixels, ValuePair* features);

}  // namespace pcl::learned::simd
