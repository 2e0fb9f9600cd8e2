#include "geometry/patch_sampler.h"

#include <random>

#include "base/statistics.h"
#include "geometry/neighborhood.h"

namespace pcl::learned {
namespace {

/// Returns the bounding box's diagonal without the extreme points, since one outlier could make it
/// arbitrarily long.
float computeRobustDiagonal(const Points& points) {
  constexpr double kLowerQuantile = 0.002;
  constexpr double kUpperQuantile = 0.998;
  Eigen::Vector3f sizes;
  std::vector<float> coordinates(points.size());
  for (int axis = 0; axis < 3; ++axis) {
    for (std::size_t i = 0; i < points.size(); ++i) coordinates[i] = points[i][axis];
    sizes[axis] = quantile(coordinates, kUpperQuantile) - quantile(coordinates, kLowerQuantile);
  }
  return sizes.norm();
}

constexpr int kAdjacentCellCount = 27;  // 3 x 3 x 3, with the center

Eigen::Vector3i getCellOffset(int neighbor) {
  return {neighbor % 3 - 1, neighbor / 3 % 3 - 1, neighbor / 9 - 1};
}

}  // namespace

PatchSampler::PatchSampler(const Points& points, const IndexList& ids, const Neighbors& neighbors,
                           float diagonal_fraction)
    : points_(points), ids_(ids) {
  constexpr float kMinNeighborhoodRadius = 1e-15F;  // in local units
  // Limits of the patch radius, in median neighborhood radii.
  constexpr float kMinRadius = 1.5F;
  constexpr float kMaxRadius = 8;
  const float median_radius = std::max(median(getNeighborhoodRadii(neighbors)), kMinNeighborhoodRadius);
  radius_ = std::clamp(diagonal_fraction * computeRobustDiagonal(points), kMinRadius * median_radius,
                       kMaxRadius * median_radius);
  for (std::uint32_t i = 0; i < points.size(); ++i)
    cells_[findCell(points[i])].push_back({hashIndex(ids[i]), i});
  for (auto& [cell, members] : cells_) std::sort(members.begin(), members.end());

  IndexList order = makeIndexRange(0, points.size());
  std::sort(order.begin(), order.end(), [&](std::uint32_t a, std::uint32_t b) { return ids[a] < ids[b]; });
  points_by_id_ = gather(points, order);
  for (int neighbor = 0; neighbor < kAdjacentCellCount; ++neighbor) {
    const Eigen::Vector3f direction = getCellOffset(neighbor).cast<float>();
    extremes_.push_back(
        *std::max_element(points_by_id_.begin(), points_by_id_.end(),
                          [&](const auto& a, const auto& b) { return direction.dot(a) < direction.dot(b); }));
  }
}

PatchSampler::Cell PatchSampler::findCell(const Eigen::Vector3f& point) const {
  constexpr double kMaxCellIndex = 1e18;  // fits 64 bits
  const Eigen::Array3d position =
      (point.cast<double>() / radius_).array().floor().max(-kMaxCellIndex).min(kMaxCellIndex);
  return {std::llround(position.x()), std::llround(position.y()), std::llround(position.z())};
}

IndexList PatchSampler::findPatchIndices(std::size_t point, std::size_t max_count) const {
  std::vector<const std::vector<Member>*> adjacent_cells;
  std::size_t candidate_count = 0;
  const Cell center_cell = findCell(points_[point]);
  for (int neighbor = 0; neighbor < kAdjacentCellCount; ++neighbor) {
    const Eigen::Vector3i step = getCellOffset(neighbor);
    const auto cell =
        cells_.find({center_cell[0] + step.x(), center_cell[1] + step.y(), center_cell[2] + step.z()});
    if (cell == cells_.end()) continue;
    adjacent_cells.push_back(&cell->second);
    candidate_count += cell->second.size();
  }
  // Selects the first keys after the point's own. A window on the keys bounds the cost of dense cells.
  constexpr std::uint64_t kKeyCount = std::uint64_t{1} << 32;
  const Member start{hashIndex(ids_[point]), 0};
  std::vector<Member> found;
  for (std::uint64_t window = kKeyCount / (candidate_count / (4 * max_count) + 1) + 1;; window *= 2) {
    found.clear();
    for (const std::vector<Member>* members : adjacent_cells) {
      std::size_t position = std::lower_bound(members->begin(), members->end(), start) - members->begin();
      for (std::size_t visited_count = 0; visited_count < members->size(); ++visited_count, ++position) {
        if (position == members->size()) position = 0;
        const Member member{(*members)[position].random_key - start.random_key, (*members)[position].index};
        if (member.random_key >= window) break;
        if ((points_[member.index] - points_[point]).squaredNorm() < radius_ * radius_)
          found.push_back(member);
      }
    }
    if (found.size() >= max_count || window >= kKeyCount) break;
  }
  std::sort(found.begin(), found.end());
  IndexList selected(std::min(max_count, found.size()));
  for (std::size_t i = 0; i < selected.size(); ++i) selected[i] = found[i].index;
  return selected;
}

Points PatchSampler::computePatchOffsets(std::size_t point, std::size_t max_count) const {
  Points offsets = gather(points_, findPatchIndices(point, max_count));
  for (Eigen::Vector3f& offset : offsets) offset = (offset - points_[point]) / radius_;
  return offsets;
}

Points PatchSampler::sampleGlobalOffsets(std::size_t point, std::size_t count) const {
  // The acceptance probability of Equation 3 falls linearly with the normalized distance.
  constexpr float kMinProbability = 0.05F;
  constexpr float kProbabilitySlope = 1.5F;
  float max_distance = radius_;
  for (const Eigen::Vector3f& extreme : extremes_)
    max_distance = std::max(max_distance, (extreme - points_[point]).norm());
  std::mt19937_64 generator(ids_[point]);
  Points offsets;
  offsets.reserve(count);
  while (offsets.size() < count) {  // rejection sampling: weighting all points would take quadratic time
    const std::uint64_t bits = generator();
    const Eigen::Vector3f offset =
        (points_by_id_[(bits >> 32) * points_by_id_.size() >> 32] - points_[point]) / max_distance;
    if (static_cast<float>(bits & 0xFFFF) <
        0x10000 * std::max(kMinProbability, 1 - kProbabilitySlope * offset.norm()))
      offsets.push_back(offset);
  }
  return offsets;
}

}  // namespace pcl::learned
