#include "denoise/pipeline.h"

#include <format>

#include "denoise/filter_stages.h"
#include "denoise/in_memory_executor.h"
#include "denoise/model_selection.h"
#include "denoise/uniform_resampling.h"
#include "model/model_store.h"

namespace pcl::learned {

template <class Load>
auto DenoisePipeline::runUntimed(const Load& load) {
  const auto load_start_time = std::chrono::steady_clock::now();
  auto loaded = load();
  start_time_ += std::chrono::steady_clock::now() - load_start_time;
  return loaded;
}

DenoisePipeline::DenoisePipeline(CloudAnalysis analysis, const Settings& settings,
                                 std::optional<int> iterations)
    : analysis_(std::move(analysis)),
      settings_(settings),
      iterations_(iterations),
      sensor_origin_(analysis_.getSensorOrigin()) {
  const Records& input = analysis_.getInput();
  const bool requires_frame = runUntimed([&] { return isDepthModelRequested(settings); });
  const std::optional<Pinhole> camera =
      requires_frame || isModelAutomatic(settings) ? analysis_.getCamera() : std::nullopt;
  if (requires_frame && !camera)
    throw std::invalid_argument(std::format(
        "model '{}' needs an organized frame from a pinhole camera, and this {} x {} cloud is not one",
        settings.model, input.width, input.height));
  report_.model = resolveModelName(settings, camera.has_value());
  if (!camera) {
    cloud_model_ = runUntimed([&] { return loadCloudModel(settings); });
    report_.backend = cloud_model_->getBackendName();
    return;
  }
  const auto model = runUntimed([&] { return loadOnce<DepthModel>(report_.model, settings.device); });
  sensor_origin_ = camera->center;
  report_.noise =
      frame_.emplace(input, *camera, *model, settings.noise, iterations.value_or(1)).getNoiseSigma();
  report_.backend = model->getBackendName();
  report_.along_rays = true;
}

Sites DenoisePipeline::findSites() {
  if (frame_) return {analysis_.getInput(), sensor_origin_, false};
  if (analysis_.getSites().isTooWide())
    addWarning(report_,
               "the cloud spans over 400,000 point spacings without a gap, so rounding limits the result; "
               "process it in parts, as pcl_sdf_filter does");
  return std::move(analysis_.getSites());
}

DenoiseResult DenoisePipeline::getFrameSurface(const DistinctPoints& distinct) const {
  const DepthFrame& depth_frame = *getDepthFrame();
  const std::size_t point_count = distinct.points.size();
  DenoiseResult result{{distinct.points, Points(point_count)}, std::vector<std::uint8_t>(point_count, 1)};
  IndexList record_indices(point_count);
  for (std::uint32_t record = 0; record < distinct.point_indices.size(); ++record)
    if (distinct.point_indices[record] != DistinctPoints::kNone)
      record_indices[distinct.point_indices[record]] = record;
  parallelFor(point_count, [&](std::size_t i) {
    result.surface.normals[i] = depth_frame.computeNormal(record_indices[i]);
    if (const auto displacement = depth_frame.computeDisplacement(record_indices[i])) {
      result.surface.positions[i] += (*displacement / distinct.transform.scale).cast<float>();
      result.is_unmodified[i] = 0;
    }
  });
  return result;
}

DenoiseResult DenoisePipeline::denoiseSite(const DistinctPoints& distinct, DenoiseOptions options,
                                           const Records* site_records) {
  const auto make_hints = [&] {
    return makeOrientationHints(site_records != nullptr ? *site_records : analysis_.getInput(), distinct,
                                sensor_origin_, settings_, frame_.has_value());
  };
  if (frame_) {
    DenoiseResult result = getFrameSurface(distinct);
    if (options.even_spacing) resampleUniformly(result.surface, result.is_unmodified, options.search);
    if (options.orient_normals && !distinct.points.empty()) orientNormals(result.surface, make_hints());
    report_.along_rays = !options.even_spacing;
    return result;
  }

  options.iterations = iterations_.value_or(cloud_model_->getSpec().default_iterations);
  InMemoryExecutor executor(distinct.points, distinct.ids,
                            {.point_count = distinct.points.size(),
                             .transform = distinct.transform,
                             .sensor_origin = sensor_origin_,
                             .has_float_coordinates = hasFloatCoordinates(analysis_.getInput().fields),
                             .make_orientation_hints = make_hints},
                            options.chunk_size);
  const StageSummary summary = runFilterStages(executor, *cloud_model_, settings_, options);
  for (const std::string_view warning : summary.warnings) addWarning(report_, warning);
  if (distinct.points.size() > largest_site_size_) {
    largest_site_size_ = distinct.points.size();
    report_.noise = summary.noise;
    report_.along_rays = summary.is_ray_constrained;
  }
  return executor.takeResult();
}

std::optional<DenoiseResult> DenoisePipeline::subsampleFrameSurface(const DistinctPoints& distinct,
                                                                    const DenoiseResult& denoised,
                                                                    const NeighborSearch& search) {
  if (!frame_) return std::nullopt;
  const Points& positions = denoised.surface.positions;
  IndexList point_indices = gather(distinct.point_indices, frame_->subsampleRecords());
  std::erase(point_indices, DistinctPoints::kNone);
  std::ranges::sort(point_indices);
  point_indices.erase(std::ranges::unique(point_indices).begin(), point_indices.end());
  point_indices = gather(point_indices, computeSpatialOrder(gather(positions, point_indices)));

  // The sharpness model was trained on the cloud model's normals.
  const auto model = runUntimed([&] { return loadOnce<FilterModel>("cloud", settings_.device); });
  const DenoiseResult subsample = denoise(*model, gather(positions, point_indices),
                                          gather(distinct.ids, point_indices), {.search = search});
  DenoiseResult result{denoised.surface, std::vector<std::uint8_t>(distinct.points.size(), 1)};
  for (const std::uint32_t i : findSurfacePoints(subsample)) {
    result.surface.positions[point_indices[i]] = subsample.surface.positions[i];
    result.surface.normals[point_indices[i]] = subsample.surface.normals[i];
    result.is_unmodified[point_indices[i]] = 0;
  }
  return result;
}

void DenoisePipeline::fillReport(Report& report) const {
  report.model = report_.model;
  report.backend = report_.backend;
  report.noise = report_.noise;
  report.along_rays = report_.along_rays;
  report.warning = report_.warning;
  report.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start_time_).count();
}

}  // namespace pcl::learned
