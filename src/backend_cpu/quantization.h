#pragma once

#include "backend_cpu/cloud_block.h"
#include "geometry/image.h"

// Weights for the kernels' 16-bit products.
namespace pcl::learned {

/// Quantizes an [input][output] matrix as finely as 32-bit accumulators allow. Returns the quantization step.
float quantizeMatrix(const Image& matrix, float max_input, simd::ValuePair* pairs);

simd::QuantizedBlock quantizeBlock(const simd::BlockWeights& weights);

}  // namespace pcl::learned
