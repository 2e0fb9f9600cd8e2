#include "backend_cpu/cpu_backend.h"

#include "backend_cpu/fused_cloud.h"
#include "backend_cpu/fused_depth.h"
#include "backend_cpu/fused_sharpness.h"

namespace pcl::learned {
namespace {

class CpuBackend final : public Backend {
 public:
  std::string getName() const override { return std::string("fused ") + simd::getInstructionSet(); }

  bool supportsModel(const ModelData& model) const override {
    if (!model.has_reference_script) return false;
    const std::string kind = model.getKind();
    if (kind == kFilterKind) return model.hasTensors(getCloudTensorLayouts(readSchedule(model).size()));
    if (kind == kDepthKind) return model.hasTensors(getDepthTensorLayouts());
    return kind == kSharpnessKind && model.hasTensors(getSharpnessTensorLayouts());
  }

  std::unique_ptr<FilterNetwork> loadFilterNetwork(const ModelData& model) const override {
    return std::make_unique<FusedCloud>(model);
  }
  std::unique_ptr<DepthNetwork> loadDepthNetwork(const ModelData& model) const override {
    return std::make_unique<FusedDepth>(model);
  }
  std::unique_ptr<SharpnessNetwork> loadSharpnessNetwork(const ModelData& model) const override {
    return std::make_unique<FusedSharpness>(model);
  }
};

}  // namespace

std::unique_ptr<Backend> createCpuBackend() { return std::make_unique<CpuBackend>(); }

}  // namespace pcl::learned
