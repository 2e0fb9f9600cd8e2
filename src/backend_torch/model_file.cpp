#include "backend_torch/model_file.h"

#include <torch/cuda.h>

#include <boost/algorithm/string/trim.hpp>

#include <algorithm>
#include <format>
#include <fstream>

namespace pcl::learned {
namespace {

torch::jit::Module loadModule(const std::string& path, torch::Device device) {
  const auto make_error = [&](const std::string& cause) {
    return std::runtime_error(std::format("model '{}' {}", path, cause));
  };
  std::ifstream file(path, std::ios::binary);
  if (!file) throw make_error("cannot be opened");
  torch::jit::Module module;
  try {
    module = torch::jit::load(file, device);
  } catch (const std::exception&) {
    throw make_error("is truncated, damaged or not a TorchScript module");
  }
  const torch::IValue version = module.attr("format_version", {});
  if (!version.isInt() || !module.attr("kind", {}).isString())
    throw make_error(
        "is not a pcl_learned model: it needs the attributes 'format_version: int' and 'kind: str'");
  if (version.toInt() < 1 || version.toInt() > kModelFormatVersion)
    throw make_error(std::format("has format version {}, and this release reads versions 1 to {}",
                                 version.toInt(), kModelFormatVersion));
  for (const torch::Tensor& weights : module.parameters())
    if (!weights.isfinite().all().item<bool>()) throw make_error("has weights that are not finite");
  if (module.hasattr("training")) module.eval();
  return module;
}

/// Returns the attributes whose types `AttributeValue` can hold.
std::map<std::string, AttributeValue> readAttributes(const torch::jit::Module& module) {
  std::map<std::string, AttributeValue> attributes;
  for (const auto& [name, value] : module.named_attributes(false)) {
    if (value.isBool()) {
      attributes[name] = value.toBool();
    } else if (value.isInt()) {
      attributes[name] = value.toInt();
    } else if (value.isDouble()) {
      attributes[name] = value.toDouble();
    } else if (value.isString()) {
      attributes[name] = value.toStringRef();
    } else if (value.isIntList()) {
      attributes[name] = value.toIntVector();
    } else if (value.isList() && std::ranges::all_of(value.toListRef(), &torch::IValue::isString)) {
      std::vector<std::string> strings;
      for (const torch::IValue& element : value.toListRef()) strings.push_back(element.toStringRef());
      attributes[name] = strings;
    }
  }
  return attributes;
}

}  // namespace

torch::jit::Module createModule(const std::string& kind, const std::string& architecture) {
  torch::jit::Module module("pcl_learned." + kind);
  module.register_attribute("format_version", c10::IntType::get(), kModelFormatVersion);
  module.register_attribute("kind", c10::StringType::get(), kind);
  module.register_attribute("architecture", c10::StringType::get(), architecture);
  return module;
}

ModelFile::ModelFile(const std::string& path, const std::string& device_name)
    : device(findDevice(device_name)), module(loadModule(path, device)) {
  data.path = path;
  data.attributes = readAttributes(module);
}

void ModelFile::checkMethod(const std::string& signature) const {
  const std::string name = signature.substr(0, signature.find('('));
  const std::size_t argument_count = 2 + std::ranges::count(signature, ',');  // with `self`
  runWithErrorContext(data.path, [&] {
    const auto method = module.find_method(name);
    if (!method) throw std::runtime_error("it has no method '" + name + "'; expected " + signature);
    const auto& arguments = method->function().getSchema().arguments();
    if (arguments.size() < argument_count ||
        (arguments.size() > argument_count && !arguments[argument_count].default_value()))
      throw std::runtime_error("its '" + name + "' has other arguments than " + signature);
  });
}

torch::Tensor ModelFile::callForward(const std::vector<torch::Tensor>& inputs,
                                     at::IntArrayRef expected_shape) const {
  torch::Tensor output;
  runWithErrorContext(data.path, [&] {
    std::vector<torch::IValue> arguments(inputs.size());
    for (std::size_t i = 0; i < inputs.size(); ++i) arguments[i] = inputs[i].to(device);
    const torch::IValue result = module.get_method("forward")(std::move(arguments));
    if (!result.isTensor() ||
        result.toTensor().squeeze().sizes() != torch::empty({}).expand(expected_shape).squeeze().sizes())
      throw std::runtime_error(c10::str("for an input of ", inputs[0].sizes(),
                                        ", 'forward' must return one tensor of ", expected_shape));
    output = result.toTensor().to(torch::kCPU, torch::kFloat).reshape(expected_shape).contiguous();
  });
  return output;
}

torch::Tensor getParameter(const torch::jit::Module& module, const std::string& name, at::IntArrayRef shape) {
  const torch::IValue value = module.attr(name, {});
  if (!value.isTensor() || value.toTensor().sizes() != shape ||
      value.toTensor().scalar_type() != torch::kFloat)
    throw std::runtime_error(c10::str("its parameter '", name, "' must be a float tensor of ", shape));
  return value.toTensor();
}

void runWithErrorContext(const std::string& path, const std::function<void()>& work) {
  std::string cause;
  try {
    return work();
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const c10::Error& error) {
    cause = error.msg().substr(0, error.msg().find('\n'));
  } catch (const std::exception& error) {
    cause = boost::trim_copy(std::string(error.what()));
    cause.erase(0, cause.rfind('\n') + 1);  // the interpreter puts the cause after its trace
  }
  throw makeModelError(path, cause);
}

torch::Device findDevice(const std::string& name) {
  torch::Device device = torch::kCPU;
  try {
    device = torch::Device(name);
  } catch (const c10::Error&) {
    throw std::runtime_error("device '" + name + "' is unknown: use cpu, cuda or cuda:N");
  }
  const int device_index = std::max(0, static_cast<int>(device.index()));
  if (!device.is_cpu() && !(device.is_cuda() && device_index < static_cast<int>(torch::cuda::device_count())))
    throw std::runtime_error("device '" + name + "' is not available");
  return device;
}

}  // namespace pcl::learned
