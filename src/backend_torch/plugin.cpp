#include "backend_torch/torch_backend.h"

const pcl::learned::BackendPlugin* pclLearnedGetBackendPlugin() {
  using namespace pcl::learned;
  static constexpr BackendPlugin kPlugin{.create_backend = createTorchBackend, .read_model = readTorchModel};
  return &kPlugin;
}
