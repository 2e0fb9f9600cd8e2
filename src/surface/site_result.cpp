#include "surface/site_result.h"

#include "cloud/results.h"
#include "cloud/search.h"

namespace pcl::learned {
namespace {

FitOptions makeFitOptions(const SurfaceOptions& options, const LocalTransform& transform) {
  // The range of sqrt(sqr_gauss_param) / search_radius.
  constexpr double kMinSigmaScale = 0.3;
  constexpr double kMaxSigmaScale = 10;
  FitOptions fit_options{.order = options.projection_method == MLSResult::NONE ? 1 : options.polynomial_order,
                         .radius = static_cast<float>(options.search_radius / transform.scale)};
  if (fit_options.radius > 0 && options.sqr_gauss_param > 0)
    fit_options.relative_sigma *= static_cast<float>(std::clamp(
        std::sqrt(options.sqr_gauss_param) / options.search_radius, kMinSigmaScale, kMaxSigmaScale));
  return fit_options;
}

RefinedPoints refineDistinctPoints(const Reconstruction& model, const DenoiseResult& filtered,
                                   bool is_subsampled) {
  const std::size_t point_count = filtered.surface.positions.size();
  RefinedPoints refined{.surface = filtered.surface,
                        .sharpness = std::vector<float>(point_count),
                        .labels = IndexList(point_count),
                        .curvature = std::vector<float>(point_count)};
  OrientedPoints& surface = refined.surface;
  const Proxy& proxy = *model.proxy;
  if (proxy.size() < point_count) {
    model.tree.forEach(surface.positions, 1, [&](std::size_t i, const Neighbors& nearest, std::size_t row) {
      if (surface.normals[i].dot(proxy.sharp.normals[nearest.indices[row]]) < 0) surface.normals[i] *= -1;
    });
  }
  const IndexList indices = is_subsampled ? findSurfacePoints(filtered) : proxy.input_indices;
  const std::vector<SurfacePoint> points =
      is_subsampled
          ? model.refineDensePoints({gather(surface.positions, indices), gather(surface.normals, indices)})
          : model.refineProxyPoints();
  for (std::size_t i = 0; i < points.size(); ++i) {
    surface.positions[indices[i]] = points[i].position;
    surface.normals[indices[i]] = points[i].normal;
    refined.sharpness[indices[i]] = points[i].sharpness;
    refined.labels[indices[i]] = points[i].label;
  }
  return refined;
}

void markSelectedPoints(const Site& site, SiteResult& result) {
  SiteSurface& surface = *result.surface;
  result.source_records.resize(surface.is_selected.size());
  for (std::size_t i = 0; i < result.selection.size(); ++i) {
    const std::size_t record = result.selection.input(i);
    const std::uint32_t point = surface.proxy_indices[record];
    if (point == DistinctPoints::kNone || surface.is_selected[point]) continue;
    result.source_records[point] = static_cast<index_t>(site.getInputIndex(record));
    surface.is_selected[point] = true;
    ++result.selected_count;
  }
}

}  // namespace

std::optional<SiteResult> reconstructSite(Site site, Selection selection, DenoisePipeline& pipeline,
                                          const SharpnessModel& sharpness_model,
                                          const SurfaceOptions& options, ExternalSearch* search,
                                          const std::function<void(double)>& report_progress) {
  // Fractions of the site's processing time.
  constexpr double kProgressAfterFilter = 0.35;
  constexpr double kProgressAfterProxy = 0.45;
  constexpr double kProgressAfterReconstruction = 0.9;

  DistinctPoints distinct(site.records, std::exchange(site.usable, {}));
  DenoiseOptions denoise_options;
  denoise_options.search = chooseSearch(search);
  denoise_options.progress = [&](double fraction) { report_progress(kProgressAfterFilter * fraction); };
  const DenoiseResult filtered = pipeline.denoiseSite(distinct, denoise_options);

  const OrientationHints hints = makeOrientationHints(site.records, distinct, pipeline.getSensorOrigin(),
                                                      options, pipeline.getDepthFrame() != nullptr);
  const std::optional<DenoiseResult> subsampled =
      pipeline.subsampleFrameSurface(distinct, filtered, denoise_options.search);
  auto proxy = std::make_unique<const Proxy>(distinct.points, subsampled ? *subsampled : filtered, hints,
                                             denoise_options.search);
  report_progress(kProgressAfterProxy);
  if (proxy->size() == 0) return std::nullopt;

  auto surface = std::make_shared<SiteSurface>(
      distinct, filtered,
      reconstructProxy(std::move(proxy), sharpness_model, makeFitOptions(options, distinct.transform)));
  surface->input_indices = site.sources;
  report_progress(kProgressAfterReconstruction);

  RefinedPoints refined = refineDistinctPoints(surface->model, filtered, subsampled.has_value());
  if (options.compute_normals) {
    applyOrientationHints(refined.surface, hints);
    refined.curvature = computeSurfaceVariation(refined.surface.positions);
  }
  SiteResult result{.distinct = std::move(distinct),
                    .surface = std::move(surface),
                    .refined = std::move(refined),
                    .selection = std::move(selection)};
  markSelectedPoints(site, result);
  return result;
}

}  // namespace pcl::learned
