#include "surface/upsampling.h"

#include <numbers>

#include "surface/upsampling_seeds.h"

namespace pcl::learned {
namespace {

void appendProjectedSeeds(const Reconstruction& model, const UpsamplingSeeds& seeds,
                          std::vector<SurfacePoint>& points) {
  const std::vector<SurfacePoint> projections =
      model.projectPoints(seeds.points, gather(model.proxy->sharp.normals, seeds.sources));
  for (std::size_t i = 0; i < projections.size(); ++i)
    points.emplace_back(projections[i]).anchor = seeds.sources[i];
}

/// Rounds the count of each source by error diffusion, which preserves the running total.
std::vector<std::size_t> roundCounts(const IndexList& sources,
                                     const std::function<double(std::size_t)>& get_fractional_count) {
  std::vector<std::size_t> counts;
  double remainder = 0.5;
  for (const std::uint32_t source : sources) {
    remainder += std::clamp(get_fractional_count(source), 0.0, 2 * kMaxUpsampledPointCount);
    counts.push_back(static_cast<std::size_t>(remainder));
    remainder -= std::floor(remainder);
  }
  return counts;
}

IndexList listSelectedPoints(const SiteSurface& site) {
  IndexList sources;
  for (std::uint32_t i = 0; i < site.is_selected.size(); ++i)
    if (site.is_selected[i]) sources.push_back(i);
  return sources;
}

}  // namespace

std::vector<SurfacePoint> projectDistinctPoints(const SiteSurface& site, const Points& queries) {
  const IndexList sources = listSelectedPoints(site);
  std::vector<SurfacePoint> points = site.model.projectPoints(queries);
  const Neighbors nearest =
      findNearestNeighbors(gather(site.model.proxy->sharp.positions, sources), queries, 1);
  for (std::size_t i = 0; i < points.size(); ++i) points[i].anchor = sources[nearest.indices[i]];
  return points;
}

std::vector<SurfacePoint> upsampleSite(const SurfaceOptions& options, const SiteSurface& site,
                                       std::size_t record_count) {
  constexpr float kDiskRadius = 0.6F;  // spacings; the disk has about the area of one point
  const Reconstruction& model = site.model;
  const Proxy& proxy = *model.proxy;
  const auto to_local_length = [&](double length) {
    return static_cast<float>(length / site.transform.scale);
  };
  const auto get_disk_radius = [&](std::size_t i) { return kDiskRadius * proxy.spacing[i]; };
  const IndexList sources = listSelectedPoints(site);
  if (sources.empty()) return {};

  std::vector<SurfacePoint> points;
  UpsamplingSeeds seeds;
  switch (options.upsampling_method) {
    case Upsampling::NONE: {
      const int factor = options.upsampling_factor;
      if (factor == 1) return {};
      const std::size_t requested_count = (factor - 1) * record_count;
      points = sampleFeatureCurves(model, site.is_selected, [&](std::size_t i) {
        return proxy.spacing[i] / std::sqrt(static_cast<float>(factor));
      });
      points.resize(std::min(points.size(), requested_count));
      const double count_per_source =
          static_cast<double>(requested_count - points.size()) / static_cast<double>(sources.size());
      seeds = sampleDisks(proxy, sources, roundCounts(sources, [&](std::size_t) { return count_per_source; }),
                          get_disk_radius);
      break;
    }
    case Upsampling::DISTINCT_CLOUD:
      return {};
    case Upsampling::SAMPLE_LOCAL_PLANE: {
      const float step_size = to_local_length(options.upsampling_step_size);
      seeds = sampleGrids(proxy, sources, to_local_length(options.upsampling_radius), step_size);
      points = sampleFeatureCurves(model, site.is_selected, [&](std::size_t) { return step_size; });
      break;
    }
    case Upsampling::RANDOM_UNIFORM_DENSITY: {
      const auto get_step_size = [&](std::size_t i) {
        const float radius =
            model.options.radius > 0 ? model.options.radius : FitOptions::kDefaultRadius * proxy.spacing[i];
        return radius * std::sqrt(std::numbers::pi_v<float> / static_cast<float>(options.point_density));
      };
      const auto get_count = [&](std::size_t i) {
        return std::pow(proxy.spacing[i] / get_step_size(i), 2) - 1;
      };
      seeds = sampleDisks(proxy, sources, roundCounts(sources, get_count), get_disk_radius);
      points = sampleFeatureCurves(model, site.is_selected, get_step_size);
      break;
    }
    case Upsampling::VOXEL_GRID_DILATION: {
      const float voxel_size = to_local_length(options.dilation_voxel_size);
      seeds = sampleVoxels(proxy, sources, voxel_size, options.dilation_iterations);
      points = sampleFeatureCurves(model, site.is_selected, [&](std::size_t) { return voxel_size; });
    }
  }
  appendProjectedSeeds(model, seeds, points);
  return points;
}

}  // namespace pcl::learned
