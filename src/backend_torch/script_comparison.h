#pragma once

#include <torch/script.h>

namespace pcl::learned {

/// Returns whether `module` has every method of the script in models/ for `kind`, and each computes the same
/// expression. Variable names, statement order, weights and further methods do not matter. Only the kinds
/// that have fused kernels can match.
bool hasReferenceScript(const torch::jit::Module& module, const std::string& kind);

}  // namespace pcl::learned
