#pragma once

#include "backend_cpu/cloud_block.h"

// The kernels of cloud_block.h for training: on floats, with the backward pass. `d_x` is the loss's gradient
// for `x`.
namespace pcl::learned::simd {

void computeFloatSharedRows(const BlockWeights& weights, const float* rows, std::size_t count, float* shared);
void runFloatBlock(const BlockWeights& weights, const BlockSource& source, float* rows, std::size_t count);

/// `d_rows` holds the gradient for the block's result on entry, and that for `rows` on return.
/// Adds to `d_shared` and `d_weights`.
void backpropagateBlock(const BlockWeights& weights, const BlockSource& source, const float* rows,
                        std::size_t count, float* d_rows, float* d_shared, BlockWeights& d_weights);

/// Writes `d_rows`, and adds to `d_weights`.
void backpropagateSharedRows(const BlockWeights& weights, const float* rows, std::size_t count,
                             const float* d_shared, float* d_rows, BlockWeights& d_weights);

}  // namespace pcl::learned::simd
