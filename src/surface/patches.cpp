#include "surface/patches.h"

#include "geometry/crease_angle.h"
#include "geometry/votes.h"
#include "surface/piecewise_surface.h"
#include "surface/point_sharpness.h"

namespace pcl::learned {
namespace {

constexpr std::size_t kVotingNeighborCount = 10;

/// Marks the points at least about three spacings from any crease, and from any bend that could be an
/// undetected one.
std::vector<std::uint8_t> markInteriorPoints(const Proxy& proxy, const std::vector<float>& sharpness) {
  constexpr float kMaxNeighborhoodSharpness = 0.4F;
  std::vector<std::uint8_t> is_interior(proxy.size());
  parallelFor(proxy.size(), [&](std::size_t i) {
    const auto is_sharp = [&](std::size_t point) {
      return sharpness[point] > kMaxNeighborhoodSharpness && !proxy.haveOppositeNormals(i, point);
    };
    is_interior[i] = is_sharp(i) || std::ranges::any_of(proxy.neighbors[i], is_sharp) ? 0 : 1;
  });
  for (const std::uint32_t point : findNonplanarPoints(proxy)) is_interior[point] = 0;
  return is_interior;
}

/// Whether `point` and its `k`-th neighbor are in each other's kernel, as far as their neighbor lists show.
bool areInMutualKernels(const Proxy& proxy, const LocalFits& fits, std::uint32_t point, std::size_t k) {
  const Proxy::NeighborList& reverse_list = proxy.neighbors[proxy.neighbors[point][k]];
  const std::size_t reverse_index =
      std::ranges::find(reverse_list, static_cast<std::int32_t>(point)) - reverse_list.begin();
  return fits.isNeighborInKernel(point, k) &&
         (reverse_index == reverse_list.size() ||
          fits.isNeighborInKernel(proxy.neighbors[point][k], reverse_index));
}

/// The vote, in (0, 1], that the neighbors `a` and `b` are in one patch.
float computePairAgreement(const Proxy& proxy, const std::vector<float>& sharpness, std::size_t a,
                           std::size_t b) {
  constexpr float kReductionOnCrease = 0.7F;  // fraction of the vote
  constexpr float kSharpnessPerChord = 5;     // an angle of 11 degrees counts as a sharpness of 1
  const float chord = (proxy.sharp.normals[a] - proxy.sharp.normals[b]).norm();
  return 1 - kReductionOnCrease *
                 std::max({sharpness[a], sharpness[b], std::min(1.F, kSharpnessPerChord * chord)});
}

std::vector<std::uint32_t> countRegionSizes(ParityUnionFind& regions, std::size_t point_count) {
  std::vector<std::uint32_t> sizes(point_count);
  for (std::uint32_t i = 0; i < point_count; ++i) ++sizes[regions.find(i).index];
  return sizes;
}

/// Merges each region into the larger neighbor with the highest score above `min_score`. One merge per region
/// and call keeps a region from bridging two patches. Returns whether any regions were merged.
bool mergeRegions(std::vector<Vote>& votes, ParityUnionFind& regions, std::vector<std::uint32_t>& sizes,
                  float min_score) {
  std::vector<std::tuple<std::uint32_t, float, std::uint32_t>> candidates;
  for (const Vote& vote : votes) {
    const float score = vote.agreement / (vote.pair_count + 1);
    if (score <= min_score) continue;
    const auto [smaller, larger] =
        sizes[vote.a] < sizes[vote.b] ? std::pair{vote.a, vote.b} : std::pair{vote.b, vote.a};
    candidates.emplace_back(smaller, -score, larger);
    // Otherwise the indices would break the tie, and they depend on the cloud's pose.
    if (sizes[smaller] == sizes[larger]) candidates.emplace_back(larger, -score, smaller);
  }
  std::ranges::sort(candidates);
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    if (i > 0 && std::get<0>(candidates[i]) == std::get<0>(candidates[i - 1])) continue;
    const std::uint32_t a = regions.find(std::get<0>(candidates[i])).index;
    const std::uint32_t b = regions.find(std::get<2>(candidates[i])).index;
    if (a == b) continue;
    regions.join(a, b);
    sizes[std::min(a, b)] = sizes[a] + sizes[b];
  }
  if (!candidates.empty()) aggregateVotes(votes, regions);
  return !candidates.empty();
}

/// Labels the regions that have enough points away from creases. A row of points along a rounded crease
/// forms a region too, but has none.
IndexList labelRegions(ParityUnionFind& regions, const std::vector<std::uint32_t>& sizes,
                       const std::vector<float>& sharpness) {
  constexpr float kMaxSmoothSharpness = 0.75F;  // half a spacing from a crease
  constexpr std::uint32_t kMinSmoothPointCount = 3;
  constexpr std::uint32_t kMaxPointsPerSmoothPoint = 8;
  std::vector<std::uint32_t> smooth_counts(sharpness.size());
  for (std::uint32_t i = 0; i < sharpness.size(); ++i)
    smooth_counts[regions.find(i).index] += sharpness[i] < kMaxSmoothSharpness ? 1 : 0;
  IndexList labels(sharpness.size());
  std::uint32_t patch_count = 0;
  for (std::uint32_t i = 0; i < labels.size(); ++i) {
    const std::uint32_t root = regions.find(i).index;  // root <= i
    if (root != i)
      labels[i] = labels[root];
    else if (smooth_counts[i] >= kMinSmoothPointCount &&
             smooth_counts[i] * kMaxPointsPerSmoothPoint >= sizes[i])
      labels[i] = ++patch_count;
  }
  return labels;
}

/// Removes the small patches whose points lie on the surrounding patches, such as parts of a rounded crease.
void removeRedundantPatches(const Proxy& proxy, const std::vector<float>& sharpness, const LocalFits& fits,
                            IndexList& labels) {
  // A patch with this many points below this sharpness is never removed.
  constexpr std::uint32_t kMinInteriorPointCount = 30;
  constexpr float kMaxInteriorSharpness = 0.4F;
  // The expected distance of a point from the surface.
  constexpr float kBaseTolerance = 0.08F;  // spacings
  constexpr float kTolerancePerNoise = 0.4F;
  // In squared tolerances: the limit for one point, and the sum of excesses that keeps a patch.
  constexpr float kMaxSquaredResidual = 4;
  constexpr float kMinEvidence = 2;

  std::vector<std::uint32_t> interior_counts(std::ranges::max(labels) + 1);
  for (std::size_t i = 0; i < labels.size(); ++i)
    interior_counts[labels[i]] += sharpness[i] < kMaxInteriorSharpness ? 1 : 0;
  IndexList large_patch_labels = labels;
  IndexList candidates;
  for (std::uint32_t i = 0; i < labels.size(); ++i) {
    if (labels[i] == 0 || interior_counts[labels[i]] >= kMinInteriorPointCount) continue;
    large_patch_labels[i] = 0;
    candidates.push_back(i);
  }
  if (candidates.empty()) return;
  const std::vector<ProjectionResult> projections =
      PiecewiseSurface(proxy, fits, large_patch_labels)
          .projectPoints(gather(proxy.sharp.positions, candidates), gather(proxy.sharp.normals, candidates));
  std::vector<float> evidence(interior_counts.size());
  for (std::size_t k = 0; k < candidates.size(); ++k) {
    const std::uint32_t i = candidates[k];
    const float residual = std::abs(projections[k].signed_distance) /
                           (proxy.spacing[i] * (kBaseTolerance + kTolerancePerNoise * proxy.noise[i]));
    evidence[labels[i]] +=
        projections[k].label == 0 ? 1 : std::min(residual * residual, kMaxSquaredResidual) - 1;
  }
  for (const std::uint32_t i : candidates)
    if (evidence[labels[i]] < kMinEvidence) labels[i] = 0;
}

IndexList relabelBySize(const IndexList& labels) {
  const std::vector<std::uint32_t> sizes = countLabels(labels);
  IndexList sorted_labels(sizes.size() - 1);
  std::iota(sorted_labels.begin(), sorted_labels.end(), 1);
  std::ranges::stable_sort(sorted_labels, std::greater(), [&](std::uint32_t label) { return sizes[label]; });
  IndexList new_labels(sizes.size());
  for (std::uint32_t rank = 0; rank < sorted_labels.size(); ++rank)
    new_labels[sorted_labels[rank]] = rank + 1;
  return gather(new_labels, labels);
}

}  // namespace

std::vector<std::uint32_t> countLabels(const IndexList& labels) {
  std::vector<std::uint32_t> counts(std::ranges::max(labels) + 1);
  for (const std::uint32_t label : labels) ++counts[label];
  return counts;
}

IndexList segmentPatches(const Proxy& proxy, const std::vector<float>& sharpness, const LocalFits& fits) {
  constexpr std::array kMinScores = {0.6F, 0.45F, 0.3F, 0.2F,
                                     0.05F};  // mean votes; the best merges come first
  const std::vector<std::uint8_t> is_interior = markInteriorPoints(proxy, sharpness);
  ParityUnionFind regions(proxy.size());
  std::vector<Vote> votes;
  for (std::uint32_t i = 0; i < proxy.size(); ++i) {
    for (std::size_t k = 0; k < kVotingNeighborCount; ++k) {
      const auto neighbor = static_cast<std::uint32_t>(proxy.neighbors[i][k]);
      if (!areInMutualKernels(proxy, fits, i, k))
        votes.push_back({i, neighbor, -1});
      else if (is_interior[i] != 0 && is_interior[neighbor] != 0)
        regions.join(i, neighbor);
      else
        votes.push_back({i, neighbor, computePairAgreement(proxy, sharpness, i, neighbor)});
    }
  }
  aggregateVotes(votes, regions);
  std::vector<std::uint32_t> sizes = countRegionSizes(regions, proxy.size());
  for (const float min_score : kMinScores)
    while (mergeRegions(votes, regions, sizes, min_score)) continue;

  IndexList labels = labelRegions(regions, sizes, sharpness);
  removeRedundantPatches(proxy, sharpness, fits, labels);
  return relabelBySize(labels);
}

IndexList mergeSmoothlyJoinedPatches(const Proxy& proxy, const LocalFits& fits, const IndexList& labels) {
  constexpr float kMinStepHeight = 0.5F;             // spacings
  constexpr float kMaxChord = 2 * kPatchMergeChord;  // makes the range of the votes symmetric
  std::vector<Vote> votes;
  for (std::uint32_t i = 0; i < proxy.size(); ++i) {
    for (std::size_t k = 0; k < kVotingNeighborCount && labels[i] != 0; ++k) {
      const std::int32_t neighbor = proxy.neighbors[i][k];
      if (labels[neighbor] == 0 || labels[neighbor] == labels[i]) continue;
      const Eigen::Vector3f midpoint = (proxy.sharp.positions[i] + proxy.sharp.positions[neighbor]) / 2;
      const TangentPlane plane = fits.computeTangentPlane(i, midpoint);
      const TangentPlane neighbor_plane = fits.computeTangentPlane(neighbor, midpoint);
      const bool is_step = (plane.point - neighbor_plane.point).norm() > kMinStepHeight * proxy.spacing[i];
      const float chord =
          is_step ? kMaxChord : std::min((plane.normal - neighbor_plane.normal).norm(), kMaxChord);
      votes.push_back({labels[i], labels[neighbor],
                       (kPatchMergeChord - chord) * fits.getSupport(i) * fits.getSupport(neighbor)});
    }
  }
  std::vector<std::uint32_t> sizes = countLabels(labels);
  ParityUnionFind regions(sizes.size());
  aggregateVotes(votes, regions);
  while (mergeRegions(votes, regions, sizes, 0)) continue;
  IndexList merged_labels(labels.size());
  for (std::size_t i = 0; i < labels.size(); ++i) merged_labels[i] = regions.find(labels[i]).index;
  return relabelBySize(merged_labels);
}

IndexList raiseBorderSharpness(const Proxy& proxy, const IndexList& labels, std::vector<float>& sharpness) {
  constexpr float kMinSharpnessIncrease = 0.3F;
  constexpr float kMaxImpliedSharpness = 0.9F;
  constexpr float kNeighborDistanceFromCrease =
      0.7F;  // spacings; assumed for the other patch's nearest point
  IndexList changed_points;
  for (std::uint32_t i = 0; i < proxy.size(); ++i) {
    float implied_sharpness = 0;
    for (const std::int32_t neighbor : proxy.neighbors[i]) {
      if (labels[i] == 0 || labels[neighbor] == 0 || labels[neighbor] == labels[i] ||
          !areOnSameSheet(proxy, i, neighbor) || proxy.haveOppositeNormals(i, neighbor))
        continue;
      const float distance =
          (proxy.sharp.positions[neighbor] - proxy.sharp.positions[i]).norm() / proxy.spacing[i];
      implied_sharpness =
          std::min(kMaxImpliedSharpness, convertDistanceToSharpness(distance - kNeighborDistanceFromCrease));
      break;
    }
    if (implied_sharpness < sharpness[i] + kMinSharpnessIncrease) continue;
    sharpness[i] = implied_sharpness;
    changed_points.push_back(i);
  }
  return changed_points;
}

}  // namespace pcl::learned
