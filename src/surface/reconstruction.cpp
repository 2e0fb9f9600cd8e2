#include "surface/reconstruction.h"

#include "base/statistics.h"
#include "surface/patches.h"
#include "surface/point_sharpness.h"
#include "surface/sharpness_field.h"

namespace pcl::learned {
namespace {

/// Moves a denoised `point` toward its projection. Returns whether the projection was accepted.
bool blendWithProjection(const Reconstruction& model, const SurfacePoint& projection, SurfacePoint& point) {
  // The expected length of a correction. A much longer one indicates detail too small for a patch, which the
  // filter represents better than a fit.
  constexpr float kBaseTolerance = 0.06F;  // spacings
  constexpr float kTolerancePerNoise = 0.6F;
  constexpr float kRejectionRatio = 2;             // tolerances
  constexpr float kMaxAcceptedUncertainty = 0.5F;  // in [0, 1]
  // Without a search radius, the correction is blended in toward a crease.
  constexpr float kRampStartSharpness = -0.1F;
  constexpr float kRampEndSharpness = 0.4F;

  const Eigen::Vector3f correction = projection.position - point.position;
  const float tolerance = model.proxy->spacing[point.anchor] *
                          (kBaseTolerance + kTolerancePerNoise * model.proxy->noise[point.anchor]);
  const float uncertainty = ramp(correction.norm() / tolerance, 1, kRejectionRatio);
  const float crease_weight =
      model.options.radius > 0 ? 1 : ramp(projection.sharpness, kRampStartSharpness, kRampEndSharpness);
  point.position += (1 - uncertainty) * crease_weight * correction;
  const bool is_accepted = uncertainty < kMaxAcceptedUncertainty;
  if (is_accepted) point.normal = projection.normal;
  point.sharpness = projection.sharpness;
  return is_accepted;
}

}  // namespace

Reconstruction reconstructProxy(std::unique_ptr<const Proxy> proxy, const SharpnessModel& sharpness_model,
                                const FitOptions& options) {
  PointTree tree(proxy->sharp.positions);
  std::vector<float> sharpness = estimateSharpness(*proxy, sharpness_model);
  auto fits = std::make_unique<LocalFits>(*proxy, sharpness, options);

  IndexList labels = segmentPatches(*proxy, sharpness, *fits);
  // Patch borders close the gaps in the detected creases, which changes the adjacent fits.
  fits->refitAround(sharpness, raiseBorderSharpness(*proxy, labels, sharpness));
  labels = mergeSmoothlyJoinedPatches(*proxy, *fits, labels);
  auto surface = std::make_unique<const PiecewiseSurface>(*proxy, *fits, labels);

  CurveGraph curve_graph = buildCurveGraph(linkCreaseSamples(sampleCreases(*proxy, sharpness, *surface)));
  SegmentIndex curve_index(curve_graph.collectSegments());
  return {.options = options,
          .proxy = std::move(proxy),
          .tree = std::move(tree),
          .point_sharpness = std::move(sharpness),
          .fits = std::move(fits),
          .labels = std::move(labels),  // keeps the buffer that `surface` refers to
          .surface = std::move(surface),
          .curve_graph = std::move(curve_graph),
          .curve_index = std::move(curve_index)};
}

std::vector<SurfacePoint> Reconstruction::projectPoints(const Points& queries,
                                                        const Points& normal_hints) const {
  const std::vector<ProjectionResult> projections = surface->projectPoints(queries, normal_hints);
  Points unclipped_points(projections.size());
  for (std::size_t i = 0; i < projections.size(); ++i) unclipped_points[i] = projections[i].unclipped_point;
  const std::vector<float> sharpness =
      evaluateSharpnessField(*proxy, tree, point_sharpness, curve_index, unclipped_points);
  std::vector<SurfacePoint> points(projections.size());
  for (std::size_t i = 0; i < projections.size(); ++i)
    points[i] = {.position = projections[i].point,
                 .normal = projections[i].normal,
                 .sharpness = sharpness[i],
                 .label = projections[i].is_on_crease ? 0 : projections[i].label,
                 .anchor = projections[i].anchor};
  return points;
}

std::vector<SurfacePoint> Reconstruction::refineProxyPoints() const {
  constexpr float kMaxInteriorSharpness = 0.5F;
  std::vector<SurfacePoint> points(proxy->size());
  IndexList query_indices;
  for (std::uint32_t i = 0; i < proxy->size(); ++i) {
    points[i] = {proxy->sharp.positions[i], proxy->sharp.normals[i], 0, labels[i], i};
    if (options.radius > 0 || labels[i] == 0 || fits->isFitted(i)) query_indices.push_back(i);
  }
  const std::vector<SurfacePoint> projections = projectPoints(gather(proxy->sharp.positions, query_indices),
                                                              gather(proxy->sharp.normals, query_indices));
  parallelFor(query_indices.size(), [&](std::size_t k) {
    const std::uint32_t i = query_indices[k];
    const bool is_accepted = blendWithProjection(*this, projections[k], points[i]);
    const bool is_interior = labels[i] != 0 && point_sharpness[i] < kMaxInteriorSharpness;
    if (labels[i] == 0 || (is_accepted && !is_interior)) points[i].label = projections[k].label;
  });
  return points;
}

std::vector<SurfacePoint> Reconstruction::refineDensePoints(const OrientedPoints& denoised) const {
  std::vector<SurfacePoint> points = projectPoints(denoised.positions, denoised.normals);
  parallelFor(points.size(), [&](std::size_t i) {
    const SurfacePoint projection = points[i];
    points[i].position = denoised.positions[i];
    points[i].normal = denoised.normals[i];
    blendWithProjection(*this, projection, points[i]);
  });
  return points;
}

}  // namespace pcl::learned
