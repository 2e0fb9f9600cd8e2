#include "geometry/orientation.h"

#include <algorithm>
#include <unordered_map>

#include "base/statistics.h"
#include "geometry/point_tree.h"
#include "geometry/sensor.h"
#include "geometry/votes.h"

namespace pcl::learned {
namespace {

/// Joins the points of smooth regions, and returns the votes of the less certain pairs.
std::vector<Vote> joinSmoothRegions(const OrientedPoints& cloud, ParityUnionFind& groups) {
  constexpr std::size_t kNeighborCount = 13;
  constexpr std::size_t kBatchSize = 65536;
  constexpr std::size_t kMinDistanceRank = 3;    // distances are at least that to this neighbor
  constexpr float kMinSquaredDistance = 1e-30F;  // in local units
  constexpr std::size_t kMaxJoinRank = 6;        // only this many neighbors are joined without a vote
  constexpr float kMinJoinCosine = 0.985F;       // between the normals: 10 degrees
  // A slope is the sine of a neighbor's elevation above the tangent plane.
  constexpr float kMaxJoinSlope = 0.12F;
  constexpr float kMinEdgeSlope = 0.08F;
  constexpr float kFullEdgeSlope = 0.4F;
  constexpr float kFullCoplanarSlope = 0.1F;
  constexpr float kMaxCoplanarSlope = 0.35F;
  const Points& points = cloud.positions;
  const PointTree tree(points);
  std::vector<Vote> votes;
  for (std::size_t begin = 0; begin < points.size(); begin += kBatchSize) {
    const std::size_t end = std::min(points.size(), begin + kBatchSize);
    Neighbors neighbors;
    tree.find(std::span(points).subspan(begin, end - begin), kNeighborCount, neighbors);
    for (auto i = static_cast<std::uint32_t>(begin); i < end; ++i) {
      for (std::size_t k = 1; k < kNeighborCount; ++k) {
        const auto j = static_cast<std::uint32_t>(neighbors.getIndices(i - begin)[k]);
        if (groups.find(i).index == groups.find(j).index) continue;
        // Between very close points, small noise would give a large slope.
        const float* squared_distances = neighbors.getSquaredDistances(i - begin);
        const Eigen::Vector3f direction =
            (points[j] - points[i]) /
            std::sqrt(
                std::max({squared_distances[k], squared_distances[kMinDistanceRank], kMinSquaredDistance}));
        const float slope_i = direction.dot(cloud.normals[i]);
        const float slope_j = direction.dot(cloud.normals[j]);
        const float cosine = cloud.normals[i].dot(cloud.normals[j]);
        const float max_slope = std::max(std::abs(slope_i), std::abs(slope_j));
        if (k <= kMaxJoinRank && std::abs(cosine) > kMinJoinCosine && max_slope < kMaxJoinSlope) {
          groups.join(i, j, cosine < 0);
        } else {
          // Across an edge of any angle, or a thin wall, each point lies behind the other or each in front.
          const float edge_vote = std::copysign(
              ramp(std::min(std::abs(slope_i), std::abs(slope_j)), kMinEdgeSlope, kFullEdgeSlope),
              -slope_i * slope_j);
          votes.push_back({i, j,
                           cosine * cosine * cosine * ramp(max_slope, kMaxCoplanarSlope, kFullCoplanarSlope) +
                               edge_vote / 2});
        }
      }
    }
  }
  return votes;
}

/// Joins regions by their summed votes, strongest first, so that one wrong pair cannot flip a whole face.
ParityUnionFind findConsistentComponents(const OrientedPoints& cloud) {
  ParityUnionFind groups(cloud.positions.size());
  std::vector<Vote> votes = joinSmoothRegions(cloud, groups);
  std::vector<float> max_agreement(cloud.positions.size());
  for (aggregateVotes(votes, groups); !votes.empty(); aggregateVotes(votes, groups)) {
    for (const Vote& vote : votes) max_agreement[vote.a] = max_agreement[vote.b] = 0;
    for (const Vote& vote : votes)
      for (const std::uint32_t end : {vote.a, vote.b})
        max_agreement[end] = std::max(max_agreement[end], std::abs(vote.agreement));
    for (const Vote& vote : votes)
      if (!(std::abs(vote.agreement) < std::min(max_agreement[vote.a], max_agreement[vote.b])))
        groups.join(vote.a, vote.b, vote.agreement < 0);
  }
  return groups;
}

struct ConnectedComponent {
  Eigen::Vector3d position_sum = Eigen::Vector3d::Zero();
  Eigen::Vector3d normal_sum = Eigen::Vector3d::Zero();
  double flux = 0;
  double point_count = 0;
  double hint_sum = 0;

  bool needsFlip() const {
    constexpr double kMinHorizontalNormalZ = 0.6;  // of the mean normal
    if (hint_sum != 0) return hint_sum < 0;
    const bool is_horizontal = std::abs(normal_sum.z()) > kMinHorizontalNormalZ * point_count;
    return is_horizontal ? normal_sum.z() < 0 : flux < position_sum.dot(normal_sum) / point_count;
  }
};

/// Orients each connected component as a whole. Unless `overrides_hints` is set, points with nonzero `signs`
/// follow those instead.
void orientComponents(OrientedPoints& cloud, const std::vector<float>& signs, bool overrides_hints) {
  ParityUnionFind groups = findConsistentComponents(cloud);
  std::unordered_map<std::uint32_t, ConnectedComponent> components;
  for (std::uint32_t i = 0; i < signs.size(); ++i) {
    const ParityUnionFind::Root root = groups.find(i);
    const double sign = root.flipped ? -1 : 1;
    const Eigen::Vector3d normal = sign * cloud.normals[i].cast<double>();
    ConnectedComponent& component = components[root.index];
    component.position_sum += cloud.positions[i].cast<double>();
    component.normal_sum += normal;
    component.flux += normal.dot(cloud.positions[i].cast<double>());
    component.point_count += 1;
    component.hint_sum += sign * signs[i];
  }
  for (std::uint32_t i = 0; i < signs.size(); ++i) {
    const ParityUnionFind::Root root = groups.find(i);
    const bool flip =
        signs[i] != 0 && !overrides_hints ? signs[i] < 0 : root.flipped != components[root.index].needsFlip();
    if (flip) cloud.normals[i] *= -1;
  }
}

void applySigns(OrientedPoints& cloud, const std::vector<float>& signs) {
  for (std::size_t i = 0; i < signs.size(); ++i)
    if (signs[i] < 0) cloud.normals[i] *= -1;
}

/// Returns for each point a negative value to flip its normal, a positive one to keep it, or zero without a
/// hint.
std::vector<float> computeHintedSigns(const OrientedPoints& cloud, const OrientationHints& hints) {
  std::vector<float> signs(cloud.positions.size());
  const auto fill_missing_signs = [&](const auto& get_sign) {
    parallelFor(signs.size(), [&](std::size_t i) {
      if (signs[i] == 0) signs[i] = get_sign(i);
    });
  };
  const auto has_missing_sign = [&] { return std::ranges::contains(signs, 0.F); };
  if (!hints.normals.empty())
    fill_missing_signs([&](std::size_t i) { return cloud.normals[i].dot(hints.normals[i]); });
  if (has_missing_sign()) {
    if (hints.viewpoint ||
        (!hints.is_part_of_survey && isSingleScan(cloud, hints.sensor_origin, hints.expects_sensor))) {
      const Eigen::Vector3f viewpoint = hints.viewpoint.value_or(hints.sensor_origin);
      fill_missing_signs([&](std::size_t i) {
        return std::copysign(1.F, cloud.normals[i].dot(viewpoint - cloud.positions[i]));
      });
    } else if (hints.is_part_of_survey || isSurvey(cloud)) {
      constexpr float kMaxWallNormalZ = 0.15F;  // walls follow the roofs and ground that they join
      fill_missing_signs([&](std::size_t i) {
        return std::abs(cloud.normals[i].z()) > kMaxWallNormalZ ? cloud.normals[i].z() : 0;
      });
    }
  }
  return signs;
}

}  // namespace

void orientConsistently(OrientedPoints& cloud, const OrientationHints& hints) {
  orientComponents(cloud, computeHintedSigns(cloud, hints), true);
}

void orientNormals(OrientedPoints& cloud, const OrientationHints& hints) {
  const std::vector<float> signs = computeHintedSigns(cloud, hints);
  if (!std::ranges::contains(signs, 0.F))
    applySigns(cloud, signs);
  else
    orientComponents(cloud, signs, false);
}

void applyOrientationHints(OrientedPoints& cloud, const OrientationHints& hints) {
  applySigns(cloud, computeHintedSigns(cloud, hints));
}

}  // namespace pcl::learned
