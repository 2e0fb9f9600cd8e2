#pragma once

#include <torch/script.h>

#include <functional>
#include <string>

#include "model/model_data.h"

// What all TorchScript model files have in common. docs/model_format.md describes the format.
namespace pcl::learned {

/// Returns an empty module with the attributes of a model file. `kind` names its interface, and
/// `architecture` is a label for people.
torch::jit::Module createModule(const std::string& kind, const std::string& architecture);

/// A loaded file of any kind.
struct ModelFile {
  /// Throws a one-line error that names the file, unless it holds a model of a known format version.
  ModelFile(const std::string& path, const std::string& device_name);

  /// Throws unless the module has a method that matches `signature`, such as "share(step, rows)".
  void checkMethod(const std::string& signature) const;
  /// Calls `forward` with `inputs` on the device, and returns the result on the CPU. Throws unless that has
  /// `expected_shape`.
  torch::Tensor callForward(const std::vector<torch::Tensor>& inputs, at::IntArrayRef expected_shape) const;

  torch::Device device;
  torch::jit::Module module;
  ModelData data;  // the path and the attributes
};

/// Throws unless the module has the parameter `name`, as floats of `shape`.
torch::Tensor getParameter(const torch::jit::Module& module, const std::string& name, at::IntArrayRef shape);

/// Runs `work`, and reduces its errors, which LibTorch fills with stack traces, to one line that names
/// `path`.
void runWithErrorContext(const std::string& path, const std::function<void()>& work);

/// Throws a one-line error that names the device, unless it is present.
torch::Device findDevice(const std::string& name);

}  // namespace pcl::learned
