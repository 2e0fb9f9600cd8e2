#include "train/training.h"

#include <ATen/Context.h>
#include <torch/csrc/autograd/autograd.h>
#include <torch/cuda.h>

#include <format>
#include <numeric>

#include "backend_torch/model_file.h"
#include "backend_torch/script_comparison.h"
#include "backend_torch/torch_scope.h"
#include "base/atomic_file_writer.h"
#include "base/parallel.h"
#include "model/model_store.h"
#include "train/checkpoint.h"
#include "train/cloud_network.h"
#include "train/cloud_task.h"
#include "train/depth_task.h"
#include "train/paper_task.h"
#include "train/scan_pairs.h"
#include "train/sharpness_task.h"

namespace pcl::learned {
namespace {

constexpr double kFineTuningLearningRateScale = 0.5;

/// Denormal gradients would slow every step many times over.
struct FlushedDenormals {
  FlushedDenormals() { at::globalContext().setFlushDenormal(true); }
  ~FlushedDenormals() { at::globalContext().setFlushDenormal(false); }
};

/// Returns the kind of model that `network` produces.
std::string getNetworkKind(const std::string& network) {
  if (network == "cloud") return kFilterKind;
  if (network == "paper") return kPatchKind;
  if (network == kDepthKind || network == kSharpnessKind) return network;
  throw std::runtime_error(
      std::format("network must be cloud, depth, paper or sharpness, got '{}'", network));
}

/// Fills in the settings that follow from `initial_model`, which may be null. Throws if two settings
/// conflict.
TrainingSettings resolveSettings(TrainingSettings settings, const ModelFile* initial_model) {
  if (settings.validation_example_count == 0)
    throw std::runtime_error("validation_example_count must be >= 1, got 0");
  if (settings.device == "auto") settings.device = torch::cuda::is_available() ? "cuda" : "cpu";
  const std::string kind = initial_model != nullptr ? initial_model->data.getKind() : kFilterKind;
  if (settings.network.empty())
    settings.network = kind == kFilterKind ? "cloud" : kind == kPatchKind ? "paper" : kind;
  const std::string expected_kind = getNetworkKind(settings.network);
  if (initial_model != nullptr) checkModelKind(initial_model->data, expected_kind);
  if (settings.network != "paper" && settings.paper != PaperSettings())
    throw std::runtime_error(std::format(
        "the width and the ablations apply only to the network 'paper', got '{}'", settings.network));
  if (settings.network == "paper" && initial_model != nullptr) {
    runWithErrorContext(initial_model->data.path, [&] {
      PaperSettings stored = readPaperSettings(initial_model->module);
      stored.loss_terms = settings.paper.loss_terms;
      if (settings.paper != stored && settings.paper != PaperSettings{.loss_terms = stored.loss_terms})
        throw std::runtime_error("it has " + stored.describe());
      settings.paper = stored;
    });
  }
  const bool supports_sensor = settings.network == "depth"
                                   ? isDepthCamera(settings.sensor)
                                   : settings.network != "sharpness" && !isDepthCamera(settings.sensor);
  if (settings.sensor != Sensor::kAny && !supports_sensor)
    throw std::runtime_error(
        "the network '" + settings.network +
        "' cannot learn that sensor: 'cloud' and 'paper' learn gaussian and lidar, and 'depth' the cameras");
  return settings;
}

TrainingData readData(const TrainingSettings& settings) {
  TrainingData data{
      settings.meshes.empty() ? MeshLibrary() : MeshLibrary(settings.meshes), settings.sensor, {}, {}};
  for (const ScanPair& pair : settings.pairs) (settings.network == "depth" ? addFrame : addScan)(pair, data);
  return data;
}

/// Returns the schedule of the checkpoint, or else of the initial model, or else the default.
Schedule selectSchedule(const ModelFile* initial_model, const std::optional<ModelFile>& checkpoint) {
  if (checkpoint) return readSchedule(checkpoint->data);
  return initial_model != nullptr ? readSchedule(initial_model->data) : getDefaultSchedule();
}

std::unique_ptr<Task> makeTask(const TrainingSettings& settings, const TrainingData& data,
                               const ModelFile* initial_model, const std::optional<ModelFile>& checkpoint) {
  if (settings.network == "cloud")
    return std::make_unique<CloudTask>(data, settings.seed, selectSchedule(initial_model, checkpoint));
  if (settings.network == "depth") return std::make_unique<DepthTask>(data, settings.seed);
  if (settings.network == "paper") return std::make_unique<PaperTask>(data, settings.seed, settings.paper);
  return std::make_unique<SharpnessTask>(data, settings.seed);
}

/// Returns the settings that determine a run's examples. Checkpoints store this text and compare it verbatim.
std::string describeRun(const TrainingSettings& settings, const TrainingData& data) {
  std::string run_description =
      std::format("network {}, seed {}, {} meshes", settings.network, settings.seed, data.library.size());
  if (!settings.initial_model.empty()) run_description += ", fine-tuned";
  if (settings.sensor != Sensor::kAny)
    run_description += std::format(", sensor {}", static_cast<int>(settings.sensor));
  if (!settings.pairs.empty()) run_description += std::format(", {} scans", settings.pairs.size());
  if (settings.network == "paper") run_description += ", " + settings.paper.describe();
  return run_description;
}

void copyWeights(const ModelFile& initial_model, torch::jit::Module& module) {
  const std::string kind = initial_model.data.getKind();
  runWithErrorContext(initial_model.data.path, [&] {
    if (kind != kPatchKind && !hasReferenceScript(initial_model.module, kind))
      throw std::runtime_error("its methods differ from those of the network to train");
    for (const auto& parameter : module.named_parameters())
      parameter.value.copy_(getParameter(initial_model.module, parameter.name, parameter.value.sizes()));
  });
}

/// Returns the mean loss. Threads compute whole slots, so the result does not depend on the thread count.
double runTrainingStep(Task& task, Optimizer& optimizer, std::uint64_t step, std::uint64_t step_count) {
  task.prepareStep(step);
  const auto slot_count = static_cast<double>(task.getSlotCount());
  std::vector<std::vector<torch::Tensor>> gradients(task.getSlotCount());
  std::vector<double> losses(task.getSlotCount());
  parallelFor(
      task.getSlotCount(),
      [&](std::size_t slot) {
        const TorchScope scope(true);
        const ThreadLimit one_thread(1);
        const FlushedDenormals flushed;
        const torch::Tensor loss = task.computeLoss(step, slot) / slot_count;
        losses[slot] = loss.item<double>();
        // An ablation leaves some weights unused.
        gradients[slot] = torch::autograd::grad({loss}, optimizer.getParameters(), {}, {}, false, true);
        for (std::size_t i = 0; i < gradients[slot].size(); ++i)
          if (!gradients[slot][i].defined())
            gradients[slot][i] = torch::zeros_like(optimizer.getParameters()[i]);
      },
      1);
  const ThreadLimit one_thread(1);
  const FlushedDenormals flushed;
  for (std::size_t slot = 1; slot < gradients.size(); ++slot)
    for (std::size_t i = 0; i < gradients[0].size(); ++i)
      gradients[0][i] = gradients[0][i] + gradients[slot][i];
  optimizer.applyGradients(gradients[0], step, step_count);
  return std::accumulate(losses.begin(), losses.end(), 0.0);
}

}  // namespace

std::string PaperSettings::describe() const {
  return std::format("width {}, {} loss terms{}{}", width, loss_terms, direct ? ", direct" : "",
                     principal_axes ? ", principal axes" : "");
}

std::filesystem::path getCheckpointPath(const std::filesystem::path& output) {
  return output.string() + ".checkpoint";
}

void train(const TrainingSettings& requested, const std::function<void(const TrainingReport&)>& report) {
  const ThreadLimit limit(requested.threads);
  const TorchScope scope;
  const auto initial_model =
      requested.initial_model.empty() ? nullptr : loadOnce<ModelFile>(requested.initial_model, "cpu");
  const TrainingSettings settings = resolveSettings(requested, initial_model.get());
  const torch::Device device = findDevice(settings.device);
  const std::filesystem::path checkpoint_path = getCheckpointPath(settings.output);
  const AtomicFileWriter writability_check(settings.output);
  const bool resumes = settings.resume && std::filesystem::exists(checkpoint_path);
  for (const std::filesystem::path& path : {checkpoint_path, settings.output})
    if (!resumes && std::filesystem::exists(path))
      throw std::runtime_error("'" + path.string() + "' exists: resume its run, or choose another output");

  const TrainingData data = readData(settings);
  const std::string run_description = describeRun(settings, data);
  std::optional<ModelFile> checkpoint;
  if (resumes) checkpoint = openCheckpoint(checkpoint_path, run_description);
  const std::unique_ptr<Task> task = makeTask(settings, data, initial_model.get(), checkpoint);
  if (initial_model) copyWeights(*initial_model, task->getModule());
  task->getModule().to(device);
  Optimizer optimizer(*task, initial_model ? kFineTuningLearningRateScale : 1);
  std::uint64_t step = checkpoint ? restoreCheckpoint(*checkpoint, optimizer) : 0;
  checkpoint.reset();
  const auto save_and_validate = [&](bool should_save) {
    {
      const ThreadLimit one_thread(1);  // the stored buffers must not depend on the thread count
      task->updateBuffers(step);
    }
    if (should_save) {
      saveCheckpoint(checkpoint_path, run_description, step, task->getModule(), optimizer);
      writeFileAtomically(settings.output, [&](std::ostream& file) { task->getModule().save(file); });
    }
    return task->validate(settings.validation_example_count);
  };
  // A resumed run saves again, since it may have been killed between writing the checkpoint and the model.
  report({step, {}, save_and_validate(resumes), settings.device});
  while (step < settings.steps) {
    const double loss = runTrainingStep(*task, optimizer, step, settings.steps);
    ++step;
    const bool is_checkpoint_due = step % settings.checkpoint_steps == 0 || step == settings.steps;
    report({step, loss, is_checkpoint_due ? std::optional(save_and_validate(true)) : std::nullopt,
            settings.device});
  }
}

}  // namespace pcl::learned
