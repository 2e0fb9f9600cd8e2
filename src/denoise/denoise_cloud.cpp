#include "denoise/denoise_cloud.h"

#include <format>

#include "cloud/results.h"
#include "cloud/search.h"
#include "denoise/blended_field.h"
#include "denoise/filter_stages.h"
#include "denoise/pipeline.h"

namespace pcl::learned {
namespace {

constexpr float kMissingValue = std::numeric_limits<float>::quiet_NaN();

Normal makeMissingNormal() { return {kMissingValue, kMissingValue, kMissingValue, kMissingValue}; }

/// The state of one call of `denoiseCloud`.
class CloudFilter {
 public:
  CloudFilter(const FilterView& view, const FilterOptions& options)
      : view_(view),
        options_(options),
        pipeline_(view.analysis != nullptr
                      ? std::move(*view.analysis)
                      : CloudAnalysis(view.input, options.viewpoint.value_or(view.sensor_origin)),
                  options, options.iterations),
        selection_(view.input.size(), view.selection, options.keep_organized),
        is_outlier_(options.remove_outliers ? view.input.size() : 0) {
    if (!options.compute_normals) return;
    result_.normals =
        std::make_shared<PointCloud<Normal>>(view.output.width, view.output.height, makeMissingNormal());
    result_.normals->is_dense = false;
    result_.signed_distances.assign(view.output.size(), kMissingValue);
  }

  FilterResult filterCloud() && {
    const DepthFrame* depth_frame = pipeline_.getDepthFrame();
    if (depth_frame != nullptr)
      parallelFor(is_outlier_.size(), [&](std::size_t i) {
        is_outlier_[i] = static_cast<std::uint8_t>(depth_frame->isOutlier(i));
      });
    // Without these options, a depth frame needs neither distinct points nor a neighbor search.
    if (depth_frame != nullptr && !options_.compute_normals && !options_.even_spacing)
      displacements_ = depth_frame->applyDisplacements(selection_, options_.max_move, view_.output);
    else if (selection_.size() > 0)
      filterSites();
    if (options_.remove_outliers) removeOutliers();

    result_.is_all_finite = areRecordsFinite(view_.output, options_.compute_normals);
    result_.report.points = result_.kept_indices ? result_.kept_indices->size() : view_.output.size();
    result_.report.removed = result_.removed_indices.size();
    displacements_.fillReport(selection_.size(), result_.report);
    pipeline_.fillReport(result_.report);
    if (options_.progress && depth_frame != nullptr) options_.progress(1);
    return std::move(result_);
  }

 private:
  void filterSites() {
    Sites sites = pipeline_.findSites();
    const std::vector<Selection> site_selections = sites.distributeSelection(selection_);
    const auto field = std::make_shared<BlendedField>(options_.threads);
    DenoiseOptions site_options = makeDenoiseOptions(options_);
    site_options.search = chooseSearch(view_.search);
    for (std::size_t i = 0; i < sites.size(); ++i) {
      if (options_.progress)
        site_options.progress = [&](double fraction) { options_.progress((i + fraction) / sites.size()); };
      filterSite(sites.takeSite(i), site_selections[i], site_options, *field);
    }
    if (view_.search != nullptr) view_.search->finish();
    if (options_.remove_outliers)
      for (const std::uint32_t record : sites.getIsolatedRecords()) is_outlier_[record] = 1;
    if (!field->isEmpty()) result_.field = field;
  }

  void filterSite(Site site, const Selection& selection, const DenoiseOptions& site_options,
                  BlendedField& field) {
    const DistinctPoints distinct(site.records, std::exchange(site.usable, {}));
    const DenoiseResult denoised = pipeline_.denoiseSite(distinct, site_options, &site.records);
    const auto get_displacement = [&](std::size_t record) -> std::optional<Eigen::Vector3d> {
      const std::uint32_t point = distinct.point_indices[record];
      if (point == DistinctPoints::kNone || denoised.is_unmodified[point] != 0) return std::nullopt;
      return distinct.getDisplacement(point, denoised.surface.positions[point]);
    };
    displacements_.add(moveRecords(selection, get_displacement, options_.max_move, view_.output));
    for (std::size_t record = 0; !denoised.is_outlier.empty() && record < site.records.size(); ++record)
      if (const std::uint32_t point = distinct.point_indices[record]; point != DistinctPoints::kNone)
        is_outlier_[site.getInputIndex(record)] = denoised.is_outlier[point];

    if (!options_.compute_normals || denoised.surface.normals.empty()) return;
    storeNormals(selection, distinct, denoised.surface);
    if (const IndexList indices = findSurfacePoints(denoised); !indices.empty())
      field.addSite(distinct.transform,
                    {gather(denoised.surface.positions, indices), gather(denoised.surface.normals, indices)});
  }

  void storeNormals(const Selection& selection, const DistinctPoints& distinct,
                    const OrientedPoints& surface) {
    const auto get_normal = [&](std::size_t record) -> std::optional<Eigen::Vector3d> {
      const std::uint32_t point = distinct.point_indices[record];
      if (point == DistinctPoints::kNone) return std::nullopt;
      return surface.normals[point].cast<double>();
    };
    writeRecordNormals(selection, get_normal, view_.output);

    const std::vector<float> curvatures = computeSurfaceVariation(surface.positions);
    parallelFor(selection.size(), [&](std::size_t i) {
      const std::uint32_t point = distinct.point_indices[selection.input(i)];
      if (point == DistinctPoints::kNone) return;
      const Eigen::Vector3f& normal = surface.normals[point];
      (*result_.normals)[selection.output(i)] = Normal(normal.x(), normal.y(), normal.z(), curvatures[point]);
      result_.signed_distances[selection.output(i)] = static_cast<float>(
          -normal.cast<double>().dot(distinct.getDisplacement(point, surface.positions[point])));
    });
  }

  void removeOutliers() {
    OutlierRemoval removal =
        removeOutlierRecords(selection_, is_outlier_, options_.keep_organized, view_.output);
    result_.removed_indices = std::move(removal.removed_indices);
    result_.kept_indices = std::move(removal.kept_indices);
    if (!result_.normals) return;
    if (result_.kept_indices) {
      result_.normals = std::make_shared<PointCloud<Normal>>(*result_.normals, *result_.kept_indices);
      result_.signed_distances = gather(result_.signed_distances, *result_.kept_indices);
      return;
    }
    for (const index_t record : result_.removed_indices) {  // the output has the input's shape
      (*result_.normals)[record] = makeMissingNormal();
      result_.signed_distances[record] = kMissingValue;
    }
  }

  const FilterView& view_;
  const FilterOptions& options_;
  DenoisePipeline pipeline_;
  Selection selection_;
  std::vector<std::uint8_t> is_outlier_;  // for each input record, with `remove_outliers`
  DisplacementStatistics displacements_;
  FilterResult result_;
};

}  // namespace

FilterResult denoiseCloud(const FilterView& view, const FilterOptions& options) {
  validateOptions(options);
  checkSelection(view.selection, view.input.size());
  const std::size_t expected_size =
      view.selection != nullptr && !options.keep_organized ? view.selection->size() : view.input.size();
  if (view.output.size() != expected_size)
    throw std::invalid_argument(
        std::format("output must have {} records, got {}", expected_size, view.output.size()));
  const ThreadLimit thread_limit(options.threads);
  return CloudFilter(view, options).filterCloud();
}

}  // namespace pcl::learned
