#include "train/depth_task.h"

#include "backend_cpu/fused_depth.h"
#include "backend_torch/model_file.h"
#include "backend_torch/script_sources.h"
#include "backend_torch/tensor_conversion.h"
#include "synthetic/camera.h"
#include "train/cloud_network.h"
#include "train/depth_sensors.h"

namespace pcl::learned {
namespace {

using torch::Tensor;

constexpr int kCropSize = 128;  // in pixels
constexpr int kFramesPerSlot = 2;

// The loss is a Charbonnier penalty of the error and of its slope, which tilts the normals. Its epsilons are
// in standard deviations of the noise.
constexpr int kDepthLossWeight = 3;
constexpr double kDepthLossEpsilon = 1;
constexpr double kSlopeLossWeight = 1.2;
constexpr double kSlopeLossEpsilon = 0.03;

torch::jit::Module createDepthNetwork(Random& random) {
  torch::jit::Module module = createModule(kDepthKind, "depth-1");
  for (const auto& [name, shape] : getDepthTensorLayouts()) {
    const bool starts_at_zero = shape.size() == 1 || name == "up0";
    const Tensor value =
        starts_at_zero ? torch::zeros(shape) : generateInitialWeights(shape, shape[0], random);
    module.register_parameter(name, value.requires_grad_(), false);
  }
  module.define(kDepthSource);
  return module;
}

/// Returns a camera between the room's origin and one of its points of interest.
Camera generateCamera(const Scene& scene, Random& random) {
  constexpr float kNarrowLensProbability = 0.85F;
  constexpr float kMinFocalPixels = 70;
  constexpr float kMinNarrowFocalPixels = 280;
  constexpr float kMaxFocalPixels = 1000;
  constexpr float kPointOfInterestProbability = 0.8F;
  constexpr float kRandomTargetMeters = 3;
  constexpr float kMinDistanceMeters = 0.6F;
  constexpr float kMaxDistanceMeters = 6;
  constexpr float kAimJitter = 0.4F;  // standard deviation, in image widths
  constexpr float kRollProbability = 0.5F;
  Camera camera{kCropSize, kCropSize,
                random.bernoulli(kNarrowLensProbability)
                    ? random.logUniform(kMinNarrowFocalPixels, kMaxFocalPixels)
                    : random.logUniform(kMinFocalPixels, kMinNarrowFocalPixels)};
  const Eigen::Vector3f target = random.bernoulli(kPointOfInterestProbability)
                                     ? scene.points[random.index(scene.points.size())]
                                     : (kRandomTargetMeters * random.direction()).eval();
  const float distance = std::min(target.norm(), random.logUniform(kMinDistanceMeters, kMaxDistanceMeters));
  camera.origin = target - distance * target.normalized();
  camera.lookAt(target + distance * kCropSize / camera.focal_length * kAimJitter * random.normal3());
  if (random.bernoulli(kRollProbability))
    camera.axes *= Eigen::AngleAxisf(random.uniform(0, 2 * kPi), Eigen::Vector3f::UnitZ()).matrix();
  return camera;
}

DepthExample simulateCrop(const Scene& scene, Sensor sensor, Random& random) {
  const Camera camera = generateCamera(scene, random);
  return simulateDepthCamera(camera.render(*scene.surface), camera.focal_length, sensor, random);
}

DepthExample selectRandomCrop(const DepthExample& frame, Random& random) {
  const Eigen::Index row_count = std::min<Eigen::Index>(kCropSize, frame.measured.rows());
  const Eigen::Index column_count = std::min<Eigen::Index>(kCropSize, frame.measured.cols());
  const std::size_t top = random.index(frame.measured.rows() - row_count + 1);
  const std::size_t left = random.index(frame.measured.cols() - column_count + 1);
  const auto crop = [&](const Image& image, float fill_value) {
    Image cropped = Image::Constant(kCropSize, kCropSize, fill_value);
    cropped.topLeftCorner(row_count, column_count) = image.block(top, left, row_count, column_count);
    return cropped;
  };
  // The filter's noise estimate varies from frame to frame.
  constexpr float kMinNoiseScale = 0.8F;
  constexpr float kMaxNoiseScale = 1.25F;
  return {crop(frame.measured, std::nanf("")), crop(frame.target, std::nanf("")),
          random.logUniform(kMinNoiseScale, kMaxNoiseScale) * crop(frame.noise, 1)};
}

Tensor computeCharbonnierLoss(const Tensor& values, double epsilon) {
  return (values.nan_to_num(0.0).square() + epsilon * epsilon).sqrt().mean() - epsilon;
}

}  // namespace

DepthTask::DepthTask(const TrainingData& data, std::uint64_t seed)
    : SceneTask(data, seed, {.slot_count = 2}) {
  Random random = makeWeightGenerator();
  module_ = createDepthNetwork(random);
}

bool DepthTask::isHiddenMatrix(const std::string& parameter) const {
  return module_.attr(parameter).toTensor().dim() == 2 && parameter != "up0";
}

Scene DepthTask::createScene(const MeshLibrary& library, Random& random) const {
  return generateFurnishedScene(library, random);
}

ExampleLoss DepthTask::evaluateExamples(const Items& scenes, Random& random) const {
  const Scene& scene = *scenes[0];
  std::vector<Tensor> measured;
  std::vector<Tensor> noise;
  std::vector<Tensor> targets;
  for (int frame = 0; frame < kFramesPerSlot; ++frame) {
    const DepthExample example =
        scene.frame ? selectRandomCrop(*scene.frame, random) : simulateCrop(scene, data_.sensor, random);
    measured.push_back(copyToTensor(example.measured));
    noise.push_back(copyToTensor(example.noise));
    targets.push_back(copyToTensor((example.target - example.measured) / example.noise));
  }
  const auto make_batch = [&](const std::vector<Tensor>& frames) {
    return torch::cat(frames).to(getDevice());
  };
  const Tensor error = module_.get_method("forward")({make_batch(measured), make_batch(noise)}).toTensor() -
                       make_batch(targets);
  return {kDepthLossWeight * computeCharbonnierLoss(error, kDepthLossEpsilon) +
              kSlopeLossWeight * (computeCharbonnierLoss(error.diff(1, 2), kSlopeLossEpsilon) +
                                  computeCharbonnierLoss(error.diff(1, 3), kSlopeLossEpsilon)),
          torch::cat(targets).square().nansum().item<double>(),
          error.detach().square().nansum().item<double>()};
}

}  // namespace pcl::learned
