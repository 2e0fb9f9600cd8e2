#include "train/paper_task.h"

#include "backend_torch/model_file.h"
#include "backend_torch/script_sources.h"
#include "backend_torch/tensor_conversion.h"
#include "geometry/point_tree.h"
#include "model/model_spec.h"
#include "train/cloud_network.h"
#include "train/patches.h"

namespace pcl::learned {
namespace {

using torch::Tensor;

constexpr PatchLayout kPaperLayout{.radius = 0.05F, .patch_points = 500, .sample_points = 500, .passes = 3};
constexpr float kDistanceUnit = 0.25F;      // in radii; the paper leaves it open
constexpr std::int64_t kDistanceCount = 7;  // at the point and at six offsets from it
constexpr std::size_t kPatchesPerCloud = 4;
constexpr std::size_t kCleanPointCount = 64;  // of each patch, for the projection term

/// Which statistics the batch normalization uses, as in models/paper.torchscript.
enum NormalizationMode : std::int64_t { kStoredStatistics, kBatchStatistics, kStoreBatchStatistics };

torch::jit::Module createPaperNetwork(const PaperSettings& settings, Random& random) {
  torch::jit::Module module = createModule(kPatchKind, "paper-1");
  const auto add_attribute = [&](const std::string& name, const torch::IValue& value) {
    module.register_attribute(name, value.type(), value);
  };
  add_attribute("patch_radius", double{kPaperLayout.radius});
  add_attribute("patch_points", std::int64_t{kPaperLayout.patch_points});
  add_attribute("sample_points",
                static_cast<std::int64_t>(settings.principal_axes ? 0 : kPaperLayout.sample_points));
  add_attribute("passes", kPaperLayout.passes);
  add_attribute("distance_unit", double{kDistanceUnit});
  add_attribute("principal_axes", settings.principal_axes);
  add_attribute("direct", settings.direct);
  const auto add_parameter = [&](const std::string& name, const Tensor& value) {
    module.register_parameter(name, value.requires_grad_(), false);
  };
  const auto add_layers = [&](const std::string& prefix, std::int64_t input_count,
                              std::initializer_list<int> multiples) {
    int index = 0;
    for (const std::int64_t multiple : multiples) {
      const std::string name = prefix + std::to_string(++index);
      const std::int64_t output_count = multiple * settings.width;
      add_parameter(name, generateInitialWeights({input_count, output_count}, input_count, random));
      add_parameter(name + "_norm", torch::stack({torch::ones(output_count), torch::zeros(output_count)}));
      module.register_buffer(name + "_seen",
                             torch::stack({torch::zeros(output_count), torch::ones(output_count)}));
      input_count = output_count;
    }
    return input_count;
  };
  add_parameter("turn", torch::zeros({add_layers("align", 3, {1, 2, 16, 8, 4}), 4}));
  add_parameter("turn_bias", torch::zeros(4));
  const std::int64_t last_width = add_layers("decode", add_layers("encode", 3, {1, 2, 4, 8, 16}), {8, 4});
  constexpr double kOutputWeightScale = 0.3;
  constexpr double kInitialDistance = 0.3;  // in units of `kDistanceUnit`
  add_parameter(
      "out", kOutputWeightScale * generateInitialWeights({last_width, kDistanceCount}, last_width, random));
  add_parameter("out_bias", settings.direct ? torch::zeros(kDistanceCount)
                                            : torch::full(kDistanceCount, kInitialDistance));
  module.define(kPaperSource);
  return module;
}

/// Patches, each rotated at random, and their ground truth. Lengths are in radii.
struct Batch {
  struct Center {
    const NoisyCloud* cloud;
    std::size_t point;
    Eigen::Matrix3f rotation;
  };

  void addPatches(const NoisyCloud& cloud, Random& random) {
    std::vector<Points> patches;
    for (std::size_t index = 0; index < kPatchesPerCloud; ++index) {
      const std::size_t point = random.index(cloud.noisy.size());
      const Eigen::Matrix3f rotation = random.rotation();
      const auto to_patch_coordinates = [&](Points points, const Eigen::Vector3f& origin, float unit) {
        for (Eigen::Vector3f& offset : points) offset = rotation * (offset - origin) / unit;
        return points;
      };
      const Eigen::Vector3f& center = cloud.noisy[point];
      const float radius = cloud.sampler->getRadius();
      IndexList neighbor_indices = cloud.sampler->findPatchIndices(point, kPaperLayout.patch_points);
      patches.push_back(to_patch_coordinates(gather(cloud.noisy, neighbor_indices), center, radius));
      samples.push_back(to_patch_coordinates(
          cloud.sampler->sampleGlobalOffsets(point, kPaperLayout.sample_points), {0, 0, 0}, 1));
      neighbor_indices.resize(std::min(neighbor_indices.size(), kCleanPointCount));
      clean.push_back(to_patch_coordinates(gather(cloud.clean.positions, neighbor_indices), center, radius));
      clean_normals.push_back(
          to_patch_coordinates(gather(cloud.clean.normals, neighbor_indices), {0, 0, 0}, 1));
      offsets.emplace_back(rotation * (center - cloud.surface->findClosest(center).point) / radius);
      centers.push_back({&cloud, point, rotation});
    }
    groups.push_back(stackPointSets(patches));
  }

  std::pair<Tensor, Tensor> evaluateField(const torch::jit::Module& module, torch::Device device,
                                          NormalizationMode mode) const {
    c10::List<Tensor> device_groups;
    for (const Tensor& group : groups) device_groups.push_back(group.to(device));
    const auto field =
        module.get_method("field")({device_groups, stackPointSets(samples).to(device), std::int64_t{mode}})
            .toTuple();
    return {field->elements()[0].toTensor().cpu(), field->elements()[1].toTensor().cpu()};
  }

  double sumSquaredErrors(const Points& displacements) const {
    double sum = 0;
    for (std::size_t i = 0; i < centers.size(); ++i) {
      const auto& [cloud, point, rotation] = centers[i];
      const float radius = cloud->sampler->getRadius();
      const Eigen::Vector3f moved = cloud->noisy[point] + radius * rotation.transpose() * displacements[i];
      sum += ((cloud->surface->findClosest(moved).point - moved) / radius).squaredNorm();
    }
    return sum;
  }

  std::vector<Tensor> groups;  // one for each cloud, whose patches have about the same size
  std::vector<Points> samples;
  std::vector<Points> clean;
  std::vector<Points> clean_normals;
  Points offsets;  // from the surface
  std::vector<Center> centers;
};

/// Equation 16, with the support angle and radius that Pointfilter uses. A normal's sign is ignored.
Tensor computeProjectionLoss(const Batch& batch, const Tensor& displacements, const Tensor& gradient) {
  constexpr float kSupportAngleDegrees = 15;
  const double angle_width = 1 - std::cos(kSupportAngleDegrees * kPi / 180);
  const double squared_support_radius = 16 * 2 * std::sqrt(2.0) / kPaperLayout.patch_points;
  const Tensor normals = stackPointSets(batch.clean_normals);
  const Tensor offsets = displacements.unsqueeze(1) - stackPointSets(batch.clean);
  const Tensor angle_term = 1 - (normals * gradient.unsqueeze(1)).sum(2).abs();
  const Tensor weights =
      (-offsets.square().sum(2) / squared_support_radius - angle_term / angle_width).detach().softmax(1);
  return (weights * (offsets * normals).sum(2).abs()).sum(1).mean() / kDistanceUnit;
}

}  // namespace

NoisyCloud::NoisyCloud(Scene scene, Random& random)
    : surface(scene.surface), noisy(std::move(scene.measured)) {
  if (noisy.empty()) {
    constexpr float kNoiseFreeProbability = 0.05F;
    constexpr float kNoiseExponent = 1.3F;  // above 1, low noise is more frequent
    const float noise = random.bernoulli(kNoiseFreeProbability)
                            ? 0
                            : scene.max_noise * std::pow(random.uniform(), kNoiseExponent);
    noisy = generateUnitNoise(scene.rays, scene.points.size(), scene.sensor, random);
    for (std::size_t i = 0; i < noisy.size(); ++i) noisy[i] = scene.points[i] + noise * noisy[i];
  }
  ids = computeSpatialOrder(noisy);
  noisy = gather(noisy, ids);
  clean.positions = gather(scene.points, ids);
  for (const Eigen::Vector3f& point : clean.positions)
    clean.normals.push_back(surface->findClosest(point).normal);
  sampler.emplace(noisy, ids, PointTree(noisy).find(noisy, kInputNeighborCount), kPaperLayout.radius);
}

PaperSettings readPaperSettings(const torch::jit::Module& module) {
  for (const char* name : {"encode1", "principal_axes", "direct"})
    if (!module.hasattr(name))
      throw std::runtime_error(c10::str("it is not a 'paper' network: it has no attribute '", name, "'"));
  PaperSettings settings;
  settings.width = static_cast<int>(module.attr("encode1").toTensor().size(1));
  settings.principal_axes = module.attr("principal_axes").toBool();
  settings.direct = module.attr("direct").toBool();
  return settings;
}

// A batch needs many clouds, or its normalization would leak their noise level to the network.
PaperTask::PaperTask(const TrainingData& data, std::uint64_t seed, const PaperSettings& settings)
    : SceneTask(data, seed, {.slot_count = 2, .scenes_per_slot = 16, .steps_per_scene = 16}),
      settings_(settings) {
  Random random = makeWeightGenerator();
  module_ = createPaperNetwork(settings, random);
}

bool PaperTask::isHiddenMatrix(const std::string& parameter) const {
  return std::isdigit(parameter.back()) != 0 && module_.attr(parameter).toTensor().size(0) > 3;
}

Scene PaperTask::createScene(const MeshLibrary& library, Random& random) const {
  return generateScene(library, data_.sensor, random);
}

void PaperTask::updateBuffers(std::uint64_t step) {
  constexpr int kMaxRoundsTimesWidth = 100;  // bounds the batch's memory
  constexpr int kMaxRoundCount = 10;
  const int round_count = std::clamp(kMaxRoundsTimesWidth / settings_.width, 1, kMaxRoundCount);
  prepareStep(step);
  Batch batch;
  Random random = makeExampleGenerator(step, 0);
  for (std::size_t slot = 0; slot < getSlotCount(); ++slot) {
    Random scene_random = makeExampleGenerator(step, slot);
    for (const NoisyCloud* cloud : selectItems(step, slot, scene_random))
      for (int round = 0; round < round_count; ++round) batch.addPatches(*cloud, random);
  }
  batch.evaluateField(module_, getDevice(), kStoreBatchStatistics);
}

ExampleLoss PaperTask::evaluateExamples(const Items& clouds, Random& random) const {
  Batch batch;
  for (const NoisyCloud* cloud : clouds) batch.addPatches(*cloud, random);
  const bool is_training = torch::GradMode::is_enabled();
  const auto [distances, gradient] =
      batch.evaluateField(module_, getDevice(), is_training ? kBatchStatistics : kStoredStatistics);
  const Tensor offsets = viewAsTensor(batch.offsets).clone();
  const Tensor true_distances = offsets.norm(2, 1, true);
  const Tensor displacements = -kDistanceUnit * distances.narrow(1, 0, 1).abs() * gradient;
  // At the paper's step of 0.0001, the six true distances around a point equal its own, to the precision
  // of this term.
  Tensor loss = (distances.abs().tanh() - (true_distances / kDistanceUnit).tanh()).square().sum(1).mean();
  constexpr double kMinDirectionDistance = 1e-4;  // in radii; a point on the surface has no direction
  constexpr double kMinDivisor = 1e-9;
  if (settings_.loss_terms >= 2)
    loss = loss + ((gradient - offsets / true_distances.clamp_min(kMinDivisor)).square() *
                   (true_distances > kMinDirectionDistance))
                      .sum(1)
                      .mean();
  if (settings_.loss_terms >= 3) loss = loss + computeProjectionLoss(batch, displacements, gradient);
  if (is_training) return {loss};
  return {loss, true_distances.square().sum().item<double>(),
          batch.sumSquaredErrors(copyToPoints(displacements))};
}

}  // namespace pcl::learned
