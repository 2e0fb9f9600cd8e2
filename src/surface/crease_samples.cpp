#include "surface/crease_samples.h"

#include <ranges>

#include "geometry/crease_angle.h"

namespace pcl::learned {
namespace {

/// The mean distance of the face's anchors to the left of the line through `point` along `tangent`.
float computeLeftOffset(const LocalFace& face, const Eigen::Vector3f& point, const Eigen::Vector3f& tangent) {
  Eigen::Vector3f offset_sum = Eigen::Vector3f::Zero();
  for (const Eigen::Vector3f& anchor : face.anchors) offset_sum += anchor - point;
  return offset_sum.dot(face.plane.normal.cross(tangent)) / static_cast<float>(face.anchors.size());
}

/// The point closest to `query` on the crease between faces `a` and `b`, if they form one.
std::optional<CreaseSample> intersectFaces(const LocalFaces& local, std::size_t a, std::size_t b,
                                           const Eigen::Vector3f& query) {
  // In spacings.
  constexpr float kMaxAnchorDistance = 3.5F;
  constexpr float kMinOtherPatchDistance = 2.5F;
  constexpr float kClipTolerance = 0.1F;
  const LocalFace& first = local.faces[a];
  const LocalFace& second = local.faces[b];
  if (first.label == 0 || second.label == 0 ||
      first.plane.normal.dot(second.plane.normal) > kLocalCreaseCosine)
    return std::nullopt;
  const auto point = intersectPlanes(first.plane, second.plane, query);
  if (!point || std::max(first.computeAnchorDistance(*point), second.computeAnchorDistance(*point)) >
                    kMaxAnchorDistance * local.spacing)
    return std::nullopt;
  // Near another patch, two faces of one patch are more likely a tight bend than a crease.
  const auto is_other_patch_nearby = [&](const LocalFace& face) {
    return face.label != first.label &&
           face.computeAnchorDistance(*point) < kMinOtherPatchDistance * local.spacing;
  };
  if (first.label == second.label && std::ranges::any_of(local.faces, is_other_patch_nearby))
    return std::nullopt;
  const float tolerance = kClipTolerance * local.spacing;
  if (local.findClippingFace(a, b, *point, tolerance) && local.findClippingFace(b, a, *point, tolerance))
    return std::nullopt;
  const Eigen::Vector3f tangent = first.plane.normal.cross(second.plane.normal).normalized();
  const PatchPair patches{first.label, second.label};
  const bool is_first_left =
      computeLeftOffset(first, *point, tangent) > computeLeftOffset(second, *point, tangent);
  return CreaseSample{*point, tangent, is_first_left ? patches : patches.getReversed(), local.spacing};
}

/// Omits the queries that have no crease within `max_distance` spacings.
std::vector<CreaseSample> projectOntoCreases(const PiecewiseSurface& surface, const Points& queries,
                                             float max_distance) {
  std::vector<std::optional<CreaseSample>> nearest(queries.size());
  surface.visitLocalFaces(queries, [&](std::size_t i, const LocalFaces& local) {
    float min_distance = max_distance * local.spacing;
    for (std::size_t a = 0; a < local.faces.size(); ++a) {
      for (std::size_t b = 0; b < a; ++b) {
        const std::optional<CreaseSample> sample = intersectFaces(local, a, b, queries[i]);
        if (!sample || (sample->point - queries[i]).norm() >= min_distance) continue;
        min_distance = (sample->point - queries[i]).norm();
        nearest[i] = sample;
      }
    }
  });
  std::vector<CreaseSample> samples;
  for (const std::optional<CreaseSample>& sample : nearest)
    if (sample) samples.push_back(*sample);
  return samples;
}

/// Replaces nearby samples of one crease with a single sample, averaged perpendicular to the crease.
std::vector<CreaseSample> mergeNearbySamples(const std::vector<CreaseSample>& samples) {
  constexpr std::size_t kCandidateCount = 20;
  constexpr float kSquaredMergeRadius = 1.2F;  // square spacings
  if (samples.empty()) return {};
  const Points points = getSamplePositions(samples);
  const std::size_t candidate_count = std::min(kCandidateCount, points.size());
  const Neighbors neighbors = findNearestNeighbors(points, points, candidate_count);
  std::vector<bool> is_merged(samples.size());
  std::vector<CreaseSample> merged;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    if (is_merged[i]) continue;
    CreaseSample sample = samples[i];
    const float squared_radius = kSquaredMergeRadius * sample.spacing * sample.spacing;
    Eigen::Vector3f offset_sum = Eigen::Vector3f::Zero();
    Eigen::Vector3f tangent_sum = Eigen::Vector3f::Zero();
    sample.point_count = 0;
    for (std::size_t k = 0; k < candidate_count && neighbors.getSquaredDistances(i)[k] < squared_radius;
         ++k) {
      const CreaseSample& other = samples[neighbors.getIndices(i)[k]];
      if (!other.patches.hasSameLabels(sample.patches)) continue;
      is_merged[neighbors.getIndices(i)[k]] = true;
      offset_sum += other.point - sample.point;
      tangent_sum += other.tangent.dot(sample.tangent) < 0 ? -other.tangent : other.tangent;
      ++sample.point_count;
    }
    if (sample.point_count == 0) continue;
    sample.tangent = tangent_sum.normalized();
    sample.point += (offset_sum - offset_sum.dot(sample.tangent) * sample.tangent) / sample.point_count;
    merged.push_back(sample);
  }
  return merged;
}

}  // namespace

Points getSamplePositions(const std::vector<CreaseSample>& samples) {
  return samples | std::views::transform(&CreaseSample::point) | std::ranges::to<Points>();
}

std::vector<CreaseSample> sampleCreases(const Proxy& proxy, const std::vector<float>& sharpness,
                                        const PiecewiseSurface& surface) {
  constexpr float kMinRidgeSharpness = 0.25F;
  constexpr float kMaxCoarseDistance = 1.8F;      // spacings
  constexpr float kMaxRefinementDistance = 0.7F;  // spacings
  IndexList ridge_points;
  for (std::uint32_t i = 0; i < proxy.size(); ++i)
    if (sharpness[i] > kMinRidgeSharpness) ridge_points.push_back(i);
  const std::vector<CreaseSample> coarse_samples =
      projectOntoCreases(surface, gather(proxy.sharp.positions, ridge_points), kMaxCoarseDistance);
  // The second projection linearizes curved patches at the crease itself.
  return mergeNearbySamples(
      projectOntoCreases(surface, getSamplePositions(coarse_samples), kMaxRefinementDistance));
}

}  // namespace pcl::learned
