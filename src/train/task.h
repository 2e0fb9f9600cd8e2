#pragma once

#include <torch/script.h>

#include "train/training.h"

namespace pcl::learned {

/// The loss and the errors of a network on some examples.
struct ExampleLoss {
  torch::Tensor loss;
  // Sums of squared errors, of the input and of the result. They are needed only while gradients are off.
  double input_error = 0;
  double output_error = 0;
};

/// What the training loop needs to know about one kind of model. Examples depend only on the seed, the step
/// and the slot, so a resumed run continues exactly, on any number of threads.
class Task {
 public:
  virtual ~Task() = default;

  torch::jit::Module& getModule() { return module_; }
  /// Whether a parameter is a hidden matrix, or a stack of them, for Muon.
  virtual bool isHiddenMatrix(const std::string& parameter) const = 0;
  /// A slot is the part of a batch that one thread computes.
  virtual std::size_t getSlotCount() const = 0;
  /// Called before the losses of each step.
  virtual void prepareStep(std::uint64_t step) = 0;
  /// Called from several threads at once.
  virtual torch::Tensor computeLoss(std::uint64_t step, std::size_t slot) const = 0;
  /// Called before the module is saved, to compute the state that it holds besides its weights.
  virtual void updateBuffers(std::uint64_t /*step*/) {}
  /// Evaluates fixed examples that are never trained on.
  virtual Validation validate(std::uint64_t example_count) = 0;

 protected:
  torch::Device getDevice() const { return (*module_.parameters().begin()).device(); }

  torch::jit::Module module_;
};

}  // namespace pcl::learned
