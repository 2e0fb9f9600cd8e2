#include "train/sharpness_task.h"

#include "backend_cpu/fused_sharpness.h"
#include "backend_torch/model_file.h"
#include "backend_torch/script_sources.h"
#include "model/model_store.h"
#include "surface/point_sharpness.h"
#include "train/cloud_network.h"
#include "train/patches.h"

namespace pcl::learned {
namespace {

constexpr std::int64_t kPointsPerPatch = 96;

torch::jit::Module createSharpnessNetwork(Random& random) {
  torch::jit::Module module = createModule(kSharpnessKind, "sharpness-1");
  constexpr int kWeightGain = 2;
  for (const auto& [name, shape] : getSharpnessTensorLayouts()) {
    const torch::Tensor value = shape.size() == 1
                                    ? torch::zeros(shape)
                                    : kWeightGain * generateInitialWeights(shape, shape[1], random);
    module.register_parameter(name, value.requires_grad_(), false);
  }
  module.define(kSharpnessSource);
  return module;
}

SegmentIndex indexPatchCreases(const Scene& scene, const Patch& patch) {
  constexpr float kPatchRadius = 40;  // in spacings, an upper bound
  std::vector<Segment> nearby_creases;
  for (const Segment& crease : scene.creases) {
    const Segment local{(crease.from - patch.center) / patch.unit, (crease.to - patch.center) / patch.unit};
    if (local.findClosest(Eigen::Vector3f::Zero()).norm() < kPatchRadius) nearby_creases.push_back(local);
  }
  return SegmentIndex(subdivide(nearby_creases, 1));
}

}  // namespace

SharpnessTask::SharpnessTask(const TrainingData& data, std::uint64_t seed)
    : SceneTask(data, seed, {.slot_count = 4}), filter_(loadOnce<FilterModel>("cloud", "cpu")) {
  Random random = makeWeightGenerator();
  module_ = createSharpnessNetwork(random);
}

bool SharpnessTask::isHiddenMatrix(const std::string& parameter) const {
  return module_.attr(parameter).toTensor().dim() == 2 && parameter != "out";
}

Scene SharpnessTask::createScene(const MeshLibrary& library, Random& random) const {
  return generatePartScene(library, random);
}

ExampleLoss SharpnessTask::evaluateExamples(const Items& scenes, Random& random) const {
  const Scene& scene = *scenes[0];
  const Patch patch = generatePatch(scene, random);
  const IndexList ids = makeIndexRange(0, patch.noisy.size());
  const Proxy proxy(patch.noisy, denoise(*filter_, patch.noisy, ids, {}),
                    {{}, Eigen::Vector3f::Zero(), {}, false}, findNeighborsInSpatialOrder);
  IndexList candidates;
  for (const std::uint32_t i : findNonplanarPoints(proxy))
    if (patch.weight[proxy.input_indices[i]] == 1) candidates.push_back(i);
  IndexList points;
  std::sample(candidates.begin(), candidates.end(), std::back_inserter(points), kPointsPerPatch,
              random.engine());

  const Points closest = indexPatchCreases(scene, patch).findClosest(gather(proxy.sharp.positions, points));
  std::vector<float> labels(kPointsPerPatch);
  for (std::size_t i = 0; i < points.size(); ++i)
    labels[i] = convertDistanceToSharpness((closest[i] - proxy.sharp.positions[points[i]]).norm() /
                                           proxy.spacing[points[i]]);
  // Empty images, of a plane, fill the batch.
  std::vector<float> images = computeAngleImages(proxy, points.data(), points.size());
  images.resize(kPointsPerPatch * SharpnessModel::kImageSize);
  const torch::Tensor input = torch::tensor(images).view(
      {-1, SharpnessModel::kChannels, SharpnessModel::kRows, SharpnessModel::kColumns});
  const torch::Tensor predicted = module_.get_method("forward")({input.to(getDevice())}).toTensor().cpu();
  const torch::Tensor target = torch::tensor(labels);
  // Results are clamped, so any negative prediction is correct where there is no edge.
  const torch::Tensor error = torch::where(target > 0, predicted - target, predicted.relu());
  constexpr double kEpsilon = 0.1;  // of the Charbonnier loss
  constexpr double kSquaredEpsilon = 0.01;
  return {(error.square() + kSquaredEpsilon).sqrt().mean() - kEpsilon, target.square().sum().item<double>(),
          error.square().sum().item<double>()};
}

}  // namespace pcl::learned
