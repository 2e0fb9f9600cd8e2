#include "train/optimizer.h"

#include <algorithm>
#include <cmath>

namespace pcl::learned {
namespace {

constexpr double kMuonLearningRate = 0.003;
constexpr double kMuonMomentum = 0.93;
constexpr double kMuonWeightDecay = 0.02;
constexpr double kAdamLearningRate = 0.001;
constexpr double kAdamBeta1 = 0.9;
constexpr double kAdamBeta2 = 0.98;
constexpr double kAdamEpsilon = 1e-8;
constexpr double kMaxGradientNorm = 1;

double computeLearningRateFactor(std::uint64_t step, std::uint64_t step_count) {
  constexpr double kWarmUpSteps = 300;
  constexpr double kInitialFactor = 0.05;
  constexpr double kDecayFraction = 0.75;  // of the run
  constexpr double kDecayEnd = 1.003;  // in runs; above 1, so that the last step still changes the weights
  const auto completed_steps = static_cast<double>(step);
  return std::min({kInitialFactor + completed_steps / kWarmUpSteps, 1.0,
                   (kDecayEnd - completed_steps / static_cast<double>(step_count)) / kDecayFraction});
}

/// Brings every singular value near one by Newton-Schulz steps, with Muon's published coefficients.
torch::Tensor orthogonalize(torch::Tensor x) {
  constexpr int kIterationCount = 5;
  constexpr double kLinearCoefficient = 3.4445;
  constexpr double kCubicCoefficient = 4.775;
  constexpr double kQuinticCoefficient = 2.0315;
  constexpr double kNormEpsilon = 1e-12;
  const bool is_tall = x.size(-2) > x.size(-1);
  if (is_tall) x = x.transpose(-1, -2);
  x = x / (x.square().sum({-2, -1}, true).sqrt() + kNormEpsilon);
  for (int iteration = 0; iteration < kIterationCount; ++iteration) {
    const torch::Tensor gram = x.matmul(x.transpose(-1, -2));
    x = kLinearCoefficient * x +
        (kQuinticCoefficient * gram.matmul(gram) - kCubicCoefficient * gram).matmul(x);
  }
  return is_tall ? x.transpose(-1, -2) : x;
}

}  // namespace

Optimizer::Optimizer(Task& task, double learning_rate_scale) : learning_rate_scale_(learning_rate_scale) {
  for (const auto& parameter : task.getModule().named_parameters()) {
    parameters_.push_back(parameter.value);
    first_moments_.push_back(torch::zeros_like(parameter.value));
    second_moments_.push_back(task.isHiddenMatrix(parameter.name) ? torch::Tensor()
                                                                  : torch::zeros_like(parameter.value));
  }
}

std::vector<torch::Tensor> Optimizer::getState() const {
  std::vector<torch::Tensor> tensors;
  for (const auto* group : {&parameters_, &first_moments_, &second_moments_})
    for (const torch::Tensor& tensor : *group)
      if (tensor.defined()) tensors.push_back(tensor.detach());
  return tensors;
}

void Optimizer::applyGradients(const std::vector<torch::Tensor>& gradients, std::uint64_t step,
                               std::uint64_t step_count) {
  const torch::NoGradGuard no_gradients;
  double squared_norm = 0;
  for (const torch::Tensor& gradient : gradients) squared_norm += gradient.square().sum().item<double>();
  if (!std::isfinite(squared_norm)) return;
  const double clip_scale = kMaxGradientNorm / std::max(kMaxGradientNorm, std::sqrt(squared_norm));
  const double factor = learning_rate_scale_ * computeLearningRateFactor(step, step_count);
  for (std::size_t i = 0; i < parameters_.size(); ++i) {
    const torch::Tensor gradient = clip_scale * gradients[i];
    if (second_moments_[i].defined()) {
      first_moments_[i].lerp_(gradient, 1 - kAdamBeta1);
      second_moments_[i].lerp_(gradient.square(), 1 - kAdamBeta2);
      const auto correct_bias = [&](const torch::Tensor& moment, double momentum) {
        return moment / (1 - std::pow(momentum, step + 1));
      };
      parameters_[i].addcdiv_(correct_bias(first_moments_[i], kAdamBeta1),
                              correct_bias(second_moments_[i], kAdamBeta2).sqrt() + kAdamEpsilon,
                              -kAdamLearningRate * factor);
    } else {
      first_moments_[i].lerp_(gradient, 1 - kMuonMomentum);
      const double aspect_ratio =
          static_cast<double>(gradient.size(-1)) / static_cast<double>(gradient.size(-2));
      parameters_[i].mul_(1 - kMuonWeightDecay * kMuonLearningRate * factor);
      parameters_[i].sub_(orthogonalize(gradient.lerp(first_moments_[i], kMuonMomentum)),
                          kMuonLearningRate * factor * std::sqrt(std::max(1.0, aspect_ratio)));
    }
  }
}

}  // namespace pcl::learned
