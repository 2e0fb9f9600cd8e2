#pragma once

#include <pcl/learned/external_search.h>

#include "denoise/pipeline.h"
#include "surface/site_surface.h"

namespace pcl::learned {

/// The result for each distinct point of a site. Points outside the proxy keep the filter's normal.
struct RefinedPoints {
  OrientedPoints surface;
  std::vector<float> sharpness;
  IndexList labels;
  std::vector<float> curvature;
};

/// A site's surface, with the data that is only needed to write the output.
struct SiteResult {
  DistinctPoints distinct;
  std::shared_ptr<SiteSurface> surface;
  RefinedPoints refined;
  Selection selection;
  Indices source_records = {};  // for each selected point of the proxy, its first input record
  std::size_t selected_count = 0;
};

/// Denoises and reconstructs `site`; none if it has no surface. `report_progress` receives the completed
/// fraction of this site.
std::optional<SiteResult> reconstructSite(Site site, Selection selection, DenoisePipeline& pipeline,
                                          const SharpnessModel& sharpness_model,
                                          const SurfaceOptions& options, ExternalSearch* search,
                                          const std::function<void(double)>& report_progress);

}  // namespace pcl::learned
