#pragma once

#include "train/task.h"

namespace pcl::learned {

/// Muon for the hidden matrices and Adam for the rest, with a warm-up and a linear decay.
class Optimizer {
 public:
  /// `learning_rate_scale` scales the learning rates.
  Optimizer(Task& task, double learning_rate_scale);

  const std::vector<torch::Tensor>& getParameters() const { return parameters_; }
  /// Returns every tensor that a checkpoint must hold. Writing to them restores the run.
  std::vector<torch::Tensor> getState() const;
  /// Skips a step whose gradients are not finite.
  void applyGradients(const std::vector<torch::Tensor>& gradients, std::uint64_t step,
                      std::uint64_t step_count);

 private:
  double learning_rate_scale_;
  std::vector<torch::Tensor> parameters_;
  std::vector<torch::Tensor> first_moments_;
  std::vector<torch::Tensor> second_moments_;  // undefined for Muon's parameters
};

}  // namespace pcl::learned
