#pragma once

#include <pcl/learned/external_search.h>
#include <pcl/learned/options.h>
#include <pcl/learned/records.h>
#include <pcl/learned/report.h>
#include <pcl/learned/signed_distance_field.h>
#include <pcl/point_types.h>

#include <optional>

namespace pcl::learned {

class CloudAnalysis;

/// The caller's buffers for one run of the filter.
struct FilterView {
  Records input;
  /// A separate copy of the input, or of its selected records unless `keep_organized` is set. The filter
  /// changes only the positions, and with `compute_normals` the normal fields if there are any.
  WritableRecords output;
  Eigen::Vector3d sensor_origin = Eigen::Vector3d::Zero();
  const Indices* selection = nullptr;  // null for all records
  ExternalSearch* search = nullptr;    // null for the built-in search
  /// An analysis of `input` that the caller has begun, if any. The filter consumes it.
  CloudAnalysis* analysis = nullptr;
};

struct FilterResult {
  Report report;
  bool is_all_finite = true;
  Indices removed_indices;  // into the input
  /// Set if outliers are to be dropped: the caller must reduce the output to these records.
  std::optional<Indices> kept_indices;

  // With `compute_normals`. The first two have an element for each record of the reduced output.
  PointCloud<Normal>::Ptr normals;
  std::vector<float> signed_distances;
  SignedDistanceField::ConstPtr field;  // null if the cloud has no surface
};

/// Runs the filter in memory, on `options.threads` threads. Throws for invalid options, input or models.
FilterResult denoiseCloud(const FilterView& view, const FilterOptions& options);

}  // namespace pcl::learned
