#pragma once

#include <pcl/learned/options.h>

#include "surface/site_surface.h"

namespace pcl::learned {

/// The points that upsampling adds to `record_count` records, each anchored at a selected point. None for
/// DISTINCT_CLOUD.
std::vector<SurfacePoint> upsampleSite(const SurfaceOptions& options, const SiteSurface& site,
                                       std::size_t record_count);

/// For DISTINCT_CLOUD: the projection of each query, anchored at the nearest selected point.
std::vector<SurfacePoint> projectDistinctPoints(const SiteSurface& site, const Points& queries);

}  // namespace pcl::learned
