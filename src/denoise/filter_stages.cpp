#include "denoise/filter_stages.h"

#include "base/statistics.h"
#include "denoise/global_orientation.h"
#include "denoise/inference.h"
#include "denoise/noise_evidence.h"
#include "denoise/ray_constraint.h"
#include "denoise/uniform_resampling.h"
#include "geometry/global_sample.h"
#include "geometry/neighborhood.h"
#include "geometry/point_tree.h"

namespace pcl::learned {
namespace {

constexpr HaloWidths kEmptyHalo{0, 0};
constexpr HaloWidths kNeighborSearchHalo{1, 0};
constexpr HaloWidths kOutlierAndOrientationHalo{3, 0};
constexpr HaloWidths kResamplingHalo{4, 0};

constexpr std::string_view kCoarseFloatsWarning =
    "the coordinates are floats so far from zero that their rounding limits the result; store them as "
    "doubles, or subtract an offset first";
constexpr std::string_view kNoiseIgnoredWarning =
    "the noise setting is ignored: it applies only where points move along a sensor's rays, in a depth frame "
    "or a single scan";

float measureMedianRadius(PartitionExecutor& executor) {
  const std::size_t point_count = executor.getProperties().point_count;
  return median(executor.measureRadii(kNeighborSearchHalo, [point_count](const Partition& partition) {
    IndexList sample_indices;
    for (std::uint32_t i = 0; i < partition.ids.size(); ++i)
      if (isInGlobalSample(partition.ids[i], point_count)) sample_indices.push_back(i);
    const std::vector<float> sample_radii = getNeighborhoodRadii(
        PointTree(partition.points).find(gather(partition.points, sample_indices), kInputNeighborCount));
    std::vector<float> radii(partition.ids.size());
    for (std::size_t i = 0; i < sample_indices.size(); ++i) radii[sample_indices[i]] = sample_radii[i];
    return radii;
  }));
}

/// Returns the median neighborhood radius.
float runInference(PartitionExecutor& executor, const FilterModel& model, const DenoiseOptions& options) {
  const std::size_t point_count = executor.getProperties().point_count;
  // A small cloud is its own global sample, so the first pass finds the radii without another search.
  std::optional<float> median_radius;
  if (point_count > kGlobalSampleSize || executor.partitionsInference(model.getSpec()))
    median_radius = measureMedianRadius(executor);

  PointEstimator estimator(model, options.search, median_radius);
  for (int pass = 0; pass < options.iterations; ++pass) {
    const PointEstimates sample_estimates = executor.estimatePoints(
        pass, model.getSpec(),
        [&](const InferenceInput& input) {
          return estimator.estimatePoints(input, pass + 1 < options.iterations);
        },
        [&](double fraction) { options.progress((pass + fraction) / options.iterations); });
    if (!median_radius) {
      std::vector<float> radii(sample_estimates.size());
      std::ranges::transform(sample_estimates, radii.begin(), &PointEstimate::radius);
      median_radius = median(std::move(radii));
    }
    executor.acceptEstimates(
        [evidence = NoiseEvidence(executor.getSamplePoints(), sample_estimates, point_count)](
            const Points& input, const PointEstimates& estimates) {
          return applyDisplacements(input, estimates, evidence);
        });
  }
  return median_radius.value_or(0);
}

/// Estimates the noise and, if the cloud is a single scan, constrains the displacements to its rays.
RangeNoise runRayConstraint(PartitionExecutor& executor, const Settings& settings, bool is_resampled) {
  const CloudProperties& cloud = executor.getProperties();
  const Points& sample_points = executor.getSamplePoints();
  if (cloud.has_partition_origins)  // the sample's positions would round the displacements away
    return {.sigma = estimateNoise(Points(sample_points.size(), Eigen::Vector3f::Zero()),
                                   executor.getSampleDisplacements())};
  const RangeNoise noise = estimateRangeNoise(sample_points, executor.getSampleResult(),
                                              cloud.transform.toLocal(cloud.sensor_origin), settings,
                                              cloud.transform.scale, is_resampled);
  if (noise.max_ray_displacement)
    executor.updatePoints([origin = cloud.sensor_origin, limit = *noise.max_ray_displacement](
                              const Points& input, const LocalTransform& transform, DenoiseResult& result) {
      constrainToRays(input, transform.toLocal(origin), limit, result);
    });
  return noise;
}

/// The two stages share one traversal, since neither moves a point.
void runOutlierDetectionAndOrientation(PartitionExecutor& executor, const DenoiseOptions& options,
                                       bool has_viewpoint, float noise_sigma) {
  const CloudProperties& cloud = executor.getProperties();
  std::optional<OutlierDetector> detector;
  std::vector<OutlierStatistics> sample_statistics;
  if (options.detect_outliers)
    sample_statistics = executor.measureOutlierStatistics(
        kOutlierAndOrientationHalo, [&](const Partition& partition, const DenoiseResult& result) {
          return detector.emplace(partition.points, result, noise_sigma).getStatistics();
        });
  std::optional<GlobalOrientation> global_orientation;
  if (options.orient_normals && !cloud.make_orientation_hints)
    global_orientation.emplace(executor.getSampleResult().surface, cloud, has_viewpoint);

  const bool needs_halo = options.detect_outliers || options.orient_normals;
  executor.finishResults(needs_halo ? kOutlierAndOrientationHalo : kEmptyHalo,
                         [&](const Partition& partition, DenoiseResult& result) {
                           if (options.detect_outliers) {
                             if (!detector || !partition.is_whole_cloud)
                               detector.emplace(partition.points, result, noise_sigma);
                             result.is_outlier = detector->findOutliers(sample_statistics);
                             detector.reset();
                           }
                           if (global_orientation)
                             global_orientation->orientPartition(result.surface, partition.transform);
                           else if (options.orient_normals)
                             orientNormals(result.surface, cloud.make_orientation_hints());
                         });
}

/// Returns the largest world coordinate at which the cloud has enough points for a surface.
double findMaxSiteCoordinate(const PartitionExecutor& executor) {
  const CloudProperties& cloud = executor.getProperties();
  if (!cloud.has_partition_origins) return cloud.transform.origin.lpNorm<Eigen::Infinity>();
  std::vector<double> magnitudes;
  for (const Eigen::Vector3f& point : executor.getSamplePoints())
    magnitudes.push_back(cloud.transform.toWorld(point).lpNorm<Eigen::Infinity>());
  return quantile(std::move(magnitudes),
                  1 - static_cast<double>(kInputNeighborCount) / static_cast<double>(cloud.point_count));
}

bool areFloatsTooCoarse(const PartitionExecutor& executor, float median_radius) {
  constexpr double kSpacingsPerRadius = 2.8;
  constexpr double kMaxFloatStep = 0.1;  // spacings
  const CloudProperties& cloud = executor.getProperties();
  return cloud.has_float_coordinates &&
         findMaxSiteCoordinate(executor) * std::numeric_limits<float>::epsilon() >
             kMaxFloatStep * cloud.transform.scale * median_radius / kSpacingsPerRadius;
}

}  // namespace

DenoiseOptions makeDenoiseOptions(const FilterOptions& options, int default_iterations) {
  DenoiseOptions result{.iterations = options.iterations.value_or(default_iterations),
                        .even_spacing = options.even_spacing,
                        .detect_outliers = options.remove_outliers,
                        .orient_normals = options.compute_normals};
  if (options.progress) result.progress = std::cref(options.progress);
  return result;
}

std::optional<float> runGeometryStages(PartitionExecutor& executor, const FilterModel& model,
                                       const DenoiseOptions& options) {
  if (executor.getProperties().point_count < kInputNeighborCount) return std::nullopt;
  const float median_radius = runInference(executor, model, options);
  if (options.even_spacing)
    executor.updateSurface(kResamplingHalo, [&](DenoiseResult& result) {
      resampleUniformly(result.surface, result.is_unmodified, options.search);
    });
  return median_radius;
}

StageSummary runFilterStages(PartitionExecutor& executor, const FilterModel& model, const Settings& settings,
                             const DenoiseOptions& options) {
  const std::optional<float> median_radius = runGeometryStages(executor, model, options);
  if (!median_radius) return {};
  const RangeNoise noise = runRayConstraint(executor, settings, options.even_spacing);
  runOutlierDetectionAndOrientation(executor, options, settings.viewpoint.has_value(), noise.sigma);

  StageSummary summary{.noise = executor.getProperties().transform.scale * noise.sigma,
                       .is_ray_constrained = noise.max_ray_displacement.has_value()};
  if (settings.noise > 0 && !summary.is_ray_constrained) summary.warnings.push_back(kNoiseIgnoredWarning);
  if (areFloatsTooCoarse(executor, *median_radius)) summary.warnings.push_back(kCoarseFloatsWarning);
  return summary;
}

void addWarning(Report& report, std::string_view warning) {
  if (report.warning.contains(warning)) return;
  if (!report.warning.empty()) report.warning += ". Also, ";
  report.warning += warning;
}

}  // namespace pcl::learned
