#include "train/cloud_task.h"

#include "backend_torch/tensor_conversion.h"
#include "base/parallel.h"
#include "geometry/point_tree.h"
#include "model/row_layout.h"
#include "train/cloud_network.h"

namespace pcl::learned {
namespace {

using torch::Tensor;

// Each error is measured in units of the error expected at the point's spacing and noise.
constexpr double kMaxLossSpacing = 1.5;  // in the patch's unit
constexpr double kDistanceUnitSpacings = 0.03;
constexpr double kDistanceUnitNoise = 0.2;  // in standard deviations
constexpr double kDriftUnitSpacings = 0.15;
// (squared distance + offset) ^ exponent damps large errors.
constexpr double kDistanceLossOffset = 0.5;
constexpr double kDistanceLossExponent = 0.66;
constexpr double kTiltLossOffset = 1.01;  // above the largest squared cosine, which keeps the gradient finite
constexpr double kTiltLossWeight = 0.4;
constexpr double kDriftLossWeight = 0.12;
constexpr double kIntermediateLossWeight = 0.15;

Tensor computeSurfaceLoss(const Patch& patch, const Tensor& rows_on_device) {
  const Tensor rows = rows_on_device.narrow(1, 0, row_layout::kMeasured).cpu();
  const Tensor position = rows.narrow(1, row_layout::kPosition, 3);
  const Tensor normal = rows.narrow(1, row_layout::kNormal, 3);
  Points closest = copyToPoints(position);
  Points true_normals(closest.size());
  for (std::size_t i = 0; i < closest.size(); ++i) {
    const Surface::Hit hit = patch.findClosest(closest[i]);
    closest[i] = hit.point;
    true_normals[i] = hit.normal;
  }
  const Tensor spacing = torch::tensor(patch.spacing);
  const Tensor noise = torch::tensor(patch.noise);
  const Tensor weight = torch::tensor(patch.weight);
  const auto compute_squared_distance = [&](const Points& targets, const Tensor& unit) {
    return (position - viewAsTensor(targets)).square().sum(1) / unit.square();
  };
  const Tensor distance_loss =
      (compute_squared_distance(
           closest, kDistanceUnitSpacings * spacing.clamp_max(kMaxLossSpacing) + kDistanceUnitNoise * noise) +
       kDistanceLossOffset)
          .pow(kDistanceLossExponent);
  const Tensor tilt_loss =
      (kTiltLossOffset - (normal * viewAsTensor(true_normals).clone()).sum(1).square()).sqrt();
  const Tensor drift_loss =
      compute_squared_distance(patch.clean, kDriftUnitSpacings * spacing.clamp_max(kMaxLossSpacing) + noise);
  return (weight * (distance_loss + kTiltLossWeight * tilt_loss + kDriftLossWeight * drift_loss)).sum() /
         weight.sum();
}

double sumSquaredErrors(const Patch& patch, const Points& points) {
  double sum = 0;
  for (std::size_t i = 0; i < points.size(); ++i)
    if (patch.weight[i] == 1) sum += (patch.findClosest(points[i]).point - points[i]).squaredNorm();
  return sum;
}

}  // namespace

Tensor computePatchLoss(const Patch& patch, const Schedule& schedule, ScriptedLevels& levels) {
  const IndexList ids = makeIndexRange(0, patch.noisy.size());
  Tensor loss = torch::zeros({});
  const NeighborSearch search = findNeighborsInSpatialOrder;
  runSchedule(schedule,
              {patch.noisy, ids, PointTree(patch.noisy).find(patch.noisy, kInputNeighborCount), search},
              levels, [&](std::size_t block_index) {
                const bool upsamples_to_level_0 =
                    schedule[block_index].target_level == 0 && schedule[block_index].source_level > 0;
                if (upsamples_to_level_0)
                  loss = loss + kIntermediateLossWeight * computeSurfaceLoss(patch, levels.getRows(0));
              });
  return loss + computeSurfaceLoss(patch, levels.getRows(0));
}

CloudTask::CloudTask(const TrainingData& data, std::uint64_t seed, Schedule schedule)
    : SceneTask(data, seed, {.slot_count = 3}), schedule_(std::move(schedule)) {
  Random random = makeWeightGenerator();
  module_ = createCloudNetwork(schedule_, random);
}

bool CloudTask::isHiddenMatrix(const std::string& parameter) const {
  return module_.attr(parameter).toTensor().dim() == 3 && parameter != "logits" && parameter != "blend";
}

Scene CloudTask::createScene(const MeshLibrary& library, Random& random) const {
  return generateScene(library, data_.sensor, random);
}

ExampleLoss CloudTask::evaluateExamples(const Items& scenes, Random& random) const {
  const std::unique_ptr<ScriptedLevels> levels =
      getDevice().is_cpu() ? std::make_unique<TrainingLevels>(module_, schedule_.size())
                           : std::make_unique<ScriptedLevels>(module_, getDevice());
  const Patch patch = generatePatch(*scenes[0], random);
  const Tensor loss = computePatchLoss(patch, schedule_, *levels);
  if (torch::GradMode::is_enabled()) return {loss};
  return {loss, sumSquaredErrors(patch, patch.noisy),
          sumSquaredErrors(patch, levels->getVectors(0, row_layout::kPosition))};
}

}  // namespace pcl::learned
