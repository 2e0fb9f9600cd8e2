#pragma once

#include <pcl/learned/options.h>
#include <pcl/learned/report.h>
#include <pcl/learned/sharp_surface.h>
#include <pcl/learned/surface_cloud_view.h>

#include "surface/multi_site_surface.h"

namespace pcl::learned {

struct SurfaceResult {
  /// For projections, fits and the mesh. Null if the cloud has no surface.
  std::shared_ptr<const MultiSiteSurface> surface;
  Skeleton skeleton;
  PatchGraph patch_graph;
  // For each output record.
  Indices source_indices;
  std::vector<float> sharpness;
  std::vector<std::uint32_t> labels;

  Report report;
  bool is_dense = true;  // every output position and computed normal is finite
};

/// Denoises and reconstructs `view.input`, and writes the points to the records from `view.make_output`.
/// Throws std::invalid_argument for invalid options or input.
SurfaceResult reconstructSurface(const SurfaceCloudView& view, const SurfaceOptions& options);

}  // namespace pcl::learned
