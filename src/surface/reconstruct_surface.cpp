#include "surface/reconstruct_surface.h"

#include <stdexcept>

#include "cloud/results.h"
#include "cloud/sites.h"
#include "model/model_store.h"
#include "surface/point_writer.h"
#include "surface/site_result.h"
#include "surface/upsampling.h"

namespace pcl::learned {
namespace {

/// An output point that is not an input point.
struct GeneratedPoint {
  const SiteResult* site;
  SurfacePoint point;
};

/// Omits the sites that have no surface.
std::vector<SiteResult> reconstructSites(const SurfaceCloudView& view, const SurfaceOptions& options,
                                         const Selection& selection, DenoisePipeline& pipeline,
                                         const SharpnessModel& sharpness_model) {
  Sites sites = pipeline.findSites();
  std::vector<Selection> site_selections = sites.distributeSelection(selection);
  std::vector<SiteResult> results;
  for (std::size_t i = 0; i < sites.size(); ++i) {
    const auto report_progress = [&](double fraction) {
      if (options.progress) options.progress((i + fraction) / sites.size());
    };
    if (auto result = reconstructSite(sites.takeSite(i), std::move(site_selections[i]), pipeline,
                                      sharpness_model, options, view.search, report_progress))
      results.push_back(std::move(*result));
  }
  if (view.search != nullptr) view.search->finish();
  return results;
}

/// Sets the surface, the skeleton and the patch graph of `result`.
void combineSites(const std::vector<SiteResult>& sites, const Records& input, unsigned thread_count,
                  SurfaceResult& result) {
  if (sites.empty()) return;
  std::vector<std::shared_ptr<SiteSurface>> surfaces;
  surfaces.reserve(sites.size());
  for (const SiteResult& site : sites) surfaces.push_back(site.surface);
  result.surface = std::make_shared<MultiSiteSurface>(std::move(surfaces), input, thread_count);
  result.skeleton = result.surface->buildSkeleton();
  result.patch_graph = result.surface->buildPatchGraph();
}

/// Divides `record_count`, which the upsampling factor multiplies, in proportion to the sites' selected
/// points.
std::vector<GeneratedPoint> upsampleSites(const SurfaceOptions& options, const std::vector<SiteResult>& sites,
                                          std::size_t record_count) {
  std::size_t remaining_selected_count = 0;
  for (const SiteResult& site : sites) remaining_selected_count += site.selected_count;
  std::vector<GeneratedPoint> generated;
  for (const SiteResult& site : sites) {
    if (site.selected_count == 0) continue;
    const std::size_t site_record_count = record_count * site.selected_count / remaining_selected_count;
    record_count -= site_record_count;
    remaining_selected_count -= site.selected_count;
    for (const SurfacePoint& point : upsampleSite(options, *site.surface, site_record_count))
      generated.push_back({&site, point});
  }
  return generated;
}

/// In the order of `cloud`, without its non-finite points.
std::vector<GeneratedPoint> projectDistinctCloud(const std::vector<SiteResult>& sites, const Records& cloud) {
  if (cloud.size() == 0) return {};
  const VectorColumn column = VectorColumn::findPositions(cloud.fields);
  Positions queries(cloud.size());
  for (std::size_t i = 0; i < cloud.size(); ++i) queries[i] = column.read(cloud[i]);
  std::vector<const SiteResult*> selected_sites;
  std::vector<Eigen::AlignedBox3d> site_bounds;
  for (const SiteResult& site : sites) {
    if (site.selected_count == 0) continue;
    selected_sites.push_back(&site);
    site_bounds.push_back(site.surface->computeWorldBounds());
  }
  const GeneratedPoint invalid{nullptr, {Eigen::Vector3f::Zero(), Eigen::Vector3f::Zero(), 0, 0, 0}};
  std::vector<GeneratedPoint> generated = evaluateBySite(
      site_bounds, queries, invalid, [&](std::size_t site_index, const Positions& site_queries) {
        const SiteSurface& surface = *selected_sites[site_index]->surface;
        const LocalQueries local(surface.transform, site_queries);
        const std::vector<SurfacePoint> points = projectDistinctPoints(surface, local.points);
        std::vector<GeneratedPoint> results(site_queries.size(), invalid);
        for (std::size_t i = 0; i < points.size(); ++i)
          results[local.sources[i]] = {selected_sites[site_index], points[i]};
        return results;
      });
  std::erase_if(generated, [](const GeneratedPoint& point) { return point.site == nullptr; });
  return generated;
}

/// Writes positions and normals to `output`, and the sharpness and labels to `result`.
DisplacementStatistics writeSitePoints(const SiteResult& site, double max_move, const PointWriter& writer,
                                       const WritableRecords& output, SurfaceResult& result) {
  const RefinedPoints& refined = site.refined;
  for (std::size_t i = 0; i < site.selection.size(); ++i) {
    const std::uint32_t point = site.distinct.point_indices[site.selection.input(i)];
    if (point == DistinctPoints::kNone) continue;
    const std::size_t record = site.selection.output(i);
    writer.writeNormal(output[record], refined.surface.normals[point], refined.curvature[point]);
    result.sharpness[record] = refined.sharpness[point];
    result.labels[record] = site.surface->global_labels[refined.labels[point]];
  }
  const auto get_displacement = [&](std::size_t record) -> std::optional<Eigen::Vector3d> {
    if (site.surface->proxy_indices[record] == DistinctPoints::kNone) return std::nullopt;
    const std::uint32_t point = site.distinct.point_indices[record];
    return site.distinct.getDisplacement(point, refined.surface.positions[point]);
  };
  return moveRecords(site.selection, get_displacement, max_move, output);
}

/// As `writeSitePoints`, for the last records of `output`.
void writeGeneratedPoints(const std::vector<GeneratedPoint>& generated, const PointWriter& writer,
                          const WritableRecords& output, SurfaceResult& result) {
  if (generated.empty()) return;
  const VectorColumn positions = VectorColumn::findPositions(output.fields);
  for (std::size_t record = output.size() - generated.size(); const auto& [site, point] : generated) {
    const Proxy& proxy = *site->surface->model.proxy;
    const std::uint32_t source = proxy.input_indices[point.anchor];
    const bool is_flipped = site->refined.surface.normals[source].dot(proxy.sharp.normals[point.anchor]) < 0;
    positions.write(output[record], site->surface->transform.toWorld(point.position));
    writer.writeNormal(output[record], is_flipped ? -point.normal : point.normal,
                       site->refined.curvature[source]);
    result.sharpness[record] = point.sharpness;
    result.labels[record++] = site->surface->global_labels[point.label];
  }
}

/// Upsamples, creates the output and fills it and the per-record members of `result`.
void writeSurfaceOutput(const SurfaceCloudView& view, const SurfaceOptions& options,
                        const Selection& selection, const std::vector<SiteResult>& sites,
                        SurfaceResult& result) {
  const bool keeps_shape = view.selection == nullptr || options.keep_organized;
  const bool keeps_input = options.upsampling_method != Upsampling::DISTINCT_CLOUD;
  Indices& sources = result.source_indices;
  std::vector<GeneratedPoint> generated;
  if (keeps_input) {
    if (keeps_shape)
      sources.assign_range(makeIndexRange(0, view.input.size()));
    else
      sources = *view.selection;
    generated = upsampleSites(options, sites, sources.size());
  } else if (view.distinct_cloud) {
    generated = projectDistinctCloud(sites, *view.distinct_cloud);
  }
  for (const auto& [site, point] : generated) sources.push_back(site->source_records[point.anchor]);

  const WritableRecords output =
      view.make_output(keeps_input && keeps_shape && generated.empty() ? nullptr : &sources);
  result.sharpness.resize(output.size());
  result.labels.resize(output.size());
  const PointWriter writer(output.fields, options.compute_normals, view.write_labels);
  if (keeps_input) {
    DisplacementStatistics statistics;
    for (const SiteResult& site : sites)
      statistics.add(writeSitePoints(site, options.max_move, writer, output, result));
    statistics.fillReport(selection.size(), result.report);
  }
  writeGeneratedPoints(generated, writer, output, result);
  for (std::size_t i = 0; i < output.size(); ++i) {
    writer.invalidateUnsetNormal(output[i]);
    writer.writeFeatures(output[i], result.sharpness[i], result.labels[i]);
  }
  result.report.points = output.size();
  result.is_dense = areRecordsFinite(output, options.compute_normals);
}

}  // namespace

SurfaceResult reconstructSurface(const SurfaceCloudView& view, const SurfaceOptions& options) {
  validateOptions(options);
  checkSelection(view.selection, view.input.size());
  if (options.upsampling_method == Upsampling::DISTINCT_CLOUD && !view.distinct_cloud)
    throw std::invalid_argument("upsampling_method DISTINCT_CLOUD requires a cloud from setDistinctCloud");
  const ThreadLimit limit(options.threads);

  const auto sharpness_model = loadOnce<SharpnessModel>(options.sharpness_model, options.device);
  DenoisePipeline pipeline(view.input, view.sensor_origin, options, std::nullopt);
  const Selection selection(view.input.size(), view.selection, options.keep_organized);
  const std::vector<SiteResult> sites =
      reconstructSites(view, options, selection, pipeline, *sharpness_model);

  SurfaceResult result;
  combineSites(sites, view.input, options.threads, result);
  writeSurfaceOutput(view, options, selection, sites, result);
  pipeline.fillReport(result.report);
  result.report.along_rays = false;  // the fits move points off their rays
  if (options.progress) options.progress(1);
  return result;
}

}  // namespace pcl::learned
