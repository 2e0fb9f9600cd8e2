#include "inference/backend_selection.h"

#include <dlfcn.h>

#include <format>

#include "backend_cpu/cpu_backend.h"
#include "model/model_store.h"
#include "model/tensor_file.h"

namespace pcl::learned {
namespace {

/// Loading LibTorch takes half a second, so the plugin is opened on first use. It is never closed. `reason`
/// says why the model at `path` needs it.
const BackendPlugin& openTorchPlugin(const std::string& path, const std::string& reason) {
  void* library = dlopen((getLibraryDirectory() / PCL_LEARNED_TORCH_LIBRARY).c_str(), RTLD_LAZY);
  void* entry_point = library != nullptr ? dlsym(library, "pclLearnedGetBackendPlugin") : nullptr;
  if (entry_point == nullptr)
    throw std::runtime_error(
        std::format("model '{}' needs the LibTorch plugin, which PCL_LEARNED_TORCH=ON builds ({}): {}", path,
                    reason, dlerror()));
  return *reinterpret_cast<decltype(&pclLearnedGetBackendPlugin)>(entry_point)();
}

}  // namespace

ModelData readModel(const std::string& path, const std::string& device) {
  auto model = readTensorFile(path);
  return model ? std::move(*model) : openTorchPlugin(path, model.error()).read_model(path, device);
}

ModelData readScriptedModel(const std::string& path, const std::string& device) {
  return openTorchPlugin(path, "it is a TorchScript file").read_model(path, device);
}

std::unique_ptr<Backend> selectBackend(const ModelData& model, const std::string& device) {
  const bool is_cpu = device == "cpu" || device == "cpu:0";
  if (auto backend = createCpuBackend(); is_cpu && backend->supportsModel(model)) return backend;
  const std::string reason =
      is_cpu ? "the fused kernels do not support it" : std::format("the device is '{}'", device);
  return openTorchPlugin(model.path, reason).create_backend(device);
}

}  // namespace pcl::learned
