#include "backend_torch/torch_backend.h"

#include "backend_torch/patch_network.h"
#include "backend_torch/script_comparison.h"
#include "backend_torch/scripted_levels.h"
#include "backend_torch/tensor_conversion.h"
#include "backend_torch/torch_scope.h"
#include "base/parallel.h"
#include "model/model_store.h"

namespace pcl::learned {
namespace {

class ScriptedFilter final : public FilterNetwork {
 public:
  explicit ScriptedFilter(std::shared_ptr<const ModelFile> file) : file_(std::move(file)) {
    for (const char* signature :
         {"start(geometry)", "share(step, rows)", "block(step, rows, shared, index, fade)"})
      file_->checkMethod(signature);
    schedule_ = readSchedule(file_->data);
  }

  PassResult run(const Pass& pass, const Progress& progress) const override {
    const TorchScope scope;
    PassResult result;
    runWithErrorContext(file_->data.path, [&] {
      ScriptedLevels levels(file_->module, file_->device);
      result = runHostPass(schedule_, pass, levels, progress);
    });
    return result;
  }

 private:
  std::shared_ptr<const ModelFile> file_;
  Schedule schedule_;
};

class ScriptedDepth final : public DepthNetwork {
 public:
  explicit ScriptedDepth(std::shared_ptr<const ModelFile> file) : file_(std::move(file)) {
    file_->checkMethod("forward(inverse_depth, noise)");
  }

  Image run(const Image& inverse_depth, const Image& noise) const override {
    const TorchScope scope;
    const torch::Tensor input = copyToTensor(inverse_depth);
    const torch::Tensor corrections = file_->callForward({input, copyToTensor(noise)}, input.sizes());
    return Image::Map(corrections.data_ptr<float>(), inverse_depth.rows(), inverse_depth.cols());
  }

 private:
  std::shared_ptr<const ModelFile> file_;
};

class ScriptedSharpness final : public SharpnessNetwork {
 public:
  explicit ScriptedSharpness(std::shared_ptr<const ModelFile> file) : file_(std::move(file)) {
    file_->checkMethod("forward(images)");
  }

  std::vector<float> run(const std::vector<float>& images) const override {
    using Layout = SharpnessImageLayout;
    const TorchScope scope;
    const ThreadLimit one_thread(1);
    const auto image_count = static_cast<std::int64_t>(images.size() / Layout::kImageSize);
    const std::int64_t padded_count =
        std::max(image_count, kSharpnessBatchSize);  // each new shape is recompiled
    const torch::Tensor input =
        torch::zeros({padded_count, Layout::kChannels, Layout::kRows, Layout::kColumns});
    std::ranges::copy(images, input.data_ptr<float>());
    const torch::Tensor values = file_->callForward({input}, {padded_count});
    return {values.data_ptr<float>(), values.data_ptr<float>() + image_count};
  }

 private:
  std::shared_ptr<const ModelFile> file_;
};

class TorchBackend final : public Backend {
 public:
  explicit TorchBackend(const std::string& device) : device_name_(device), device_(findDevice(device)) {}

  std::string getName() const override { return "scripted " + device_.str(); }
  bool supportsModel(const ModelData& /*model*/) const override { return true; }

  std::unique_ptr<FilterNetwork> loadFilterNetwork(const ModelData& model) const override {
    if (model.getKind() == kPatchKind) return std::make_unique<PatchNetwork>(openFile(model));
    return std::make_unique<ScriptedFilter>(openFile(model));
  }
  std::unique_ptr<DepthNetwork> loadDepthNetwork(const ModelData& model) const override {
    return std::make_unique<ScriptedDepth>(openFile(model));
  }
  std::unique_ptr<SharpnessNetwork> loadSharpnessNetwork(const ModelData& model) const override {
    return std::make_unique<ScriptedSharpness>(openFile(model));
  }

 private:
  std::shared_ptr<const ModelFile> openFile(const ModelData& model) const {
    const TorchScope scope;
    return loadOnce<ModelFile>(model.path, device_name_);
  }

  std::string device_name_;
  torch::Device device_;
};

}  // namespace

std::unique_ptr<Backend> createTorchBackend(const std::string& device) {
  return std::make_unique<TorchBackend>(device);
}

ModelData readTorchModel(const std::string& path, const std::string& device) {
  const TorchScope scope;
  const auto file = loadOnce<ModelFile>(path, device);
  ModelData model = file->data;
  model.path = path;
  runWithErrorContext(path, [&] {
    model.has_reference_script = hasReferenceScript(file->module, model.getKind());
    if (!model.has_reference_script) return;
    for (const auto& [name, value] : file->module.named_attributes(false)) {
      if (!value.isTensor() || value.toTensor().scalar_type() != torch::kFloat) continue;
      const torch::Tensor tensor = value.toTensor().cpu().contiguous();
      const float* values = tensor.data_ptr<float>();
      model.tensors[name] = {tensor.sizes().vec(), {values, values + tensor.numel()}};
    }
  });
  return model;
}

}  // namespace pcl::learned
