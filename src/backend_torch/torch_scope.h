#pragma once

#include <ATen/Parallel.h>
#include <omp.h>
#include <torch/script.h>

namespace pcl::learned {

/// Configures LibTorch for a scope on one thread, and leaves the host's settings as they were.
class TorchScope {
 public:
  explicit TorchScope(bool enable_gradients = false) : gradients_(enable_gradients) {
    // LibTorch overwrites the OpenMP limit on its first use in a thread, which this call triggers.
    const int limit = omp_get_max_threads();
    at::get_num_threads();
    omp_set_num_threads(limit);
  }

 private:
  torch::AutoGradMode gradients_;
  // The optimizer recompiles for each new shape, which takes longer than it saves.
  torch::jit::GraphOptimizerEnabledGuard optimizer_{false};
};

}  // namespace pcl::learned
