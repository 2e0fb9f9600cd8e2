#pragma once

#include <pcl/learned/options.h>
#include <pcl/learned/report.h>

#include <string_view>

#include "denoise/denoise.h"
#include "denoise/partition_executor.h"

// The filter's stages, in their order. They run in memory or over tiles, as the executor decides.
namespace pcl::learned {

struct StageSummary {
  double noise = 0;  // a standard deviation, in the cloud's units
  bool is_ray_constrained = false;
  std::vector<std::string_view> warnings = {};
};

/// Translates the user's options, which must outlive the result. The search is the built-in one.
DenoiseOptions makeDenoiseOptions(const FilterOptions& options, int default_iterations = 1);

/// Runs the inference passes and the resampling. Returns the median neighborhood radius in local coordinates,
/// or nothing if the cloud is too small to have a surface, in which case no stage runs.
std::optional<float> runGeometryStages(PartitionExecutor& executor, const FilterModel& model,
                                       const DenoiseOptions& options);

/// Runs those stages, and then noise estimation, the ray constraint, outlier detection and orientation.
StageSummary runFilterStages(PartitionExecutor& executor, const FilterModel& model, const Settings& settings,
                             const DenoiseOptions& options);

/// Appends `warning` to `report.warning`, unless that contains it.
void addWarning(Report& report, std::string_view warning);

}  // namespace pcl::learned
