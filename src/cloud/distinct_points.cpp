#include "cloud/distinct_points.h"

#include <bit>

#include "cloud/exclusion_rule.h"

namespace pcl::learned {
namespace {

/// A hash set that gives equal points the same index. The standard containers take five times the time and
/// memory.
class PointSet {
 public:
  explicit PointSet(std::size_t max_count)
      : table_(std::bit_ceil(std::max<std::size_t>(2, max_count + max_count / 2)), DistinctPoints::kNone),
        hash_bits_(std::countr_zero(table_.size())) {
    points.reserve(max_count);
  }

  std::uint32_t findOrInsert(const Eigen::Vector3f& point) {
    std::uint64_t hash = 0;
    for (int axis = 0; axis < 3; ++axis) {
      std::uint32_t word = 0;
      if (point[axis] != 0) std::memcpy(&word, &point[axis], sizeof word);  // minus zero is zero
      hash = ((hash ^ (hash >> 32)) + word) * 0x9E3779B97F4A7C15U;
    }
    for (std::size_t bucket = hash >> (64 - hash_bits_);; bucket = (bucket + 1) & (table_.size() - 1)) {
      if (table_[bucket] == DistinctPoints::kNone) {
        table_[bucket] = static_cast<std::uint32_t>(points.size());
        points.push_back(point);
      }
      if (points[table_[bucket]] == point) return table_[bucket];
    }
  }

  Points points;

 private:
  IndexList table_;  // open addressing, at most two thirds full
  int hash_bits_;
};

}  // namespace

IndexList findUsableRecords(const Records& records, const Eigen::Vector3d& sensor_origin) {
  if (records.size() == 0) return {};
  const VectorColumn positions = VectorColumn::findPositions(records.fields);
  const ExclusionRule exclusion(records.fields);
  IndexList usable;
  usable.reserve(records.size());
  std::array<IndexList, 2> missing_returns;
  for (std::uint32_t i = 0; i < records.size(); ++i) {
    if (exclusion.excludes(records[i])) continue;
    const Eigen::Vector3d point = positions.read(records[i]);
    if (const auto kind = classifyMissingReturn(point, sensor_origin))
      missing_returns[*kind].push_back(i);
    else if (point.allFinite())
      usable.push_back(i);
  }
  for (const IndexList& group : missing_returns)
    if (group.size() == 1) usable.insert(std::ranges::lower_bound(usable, group[0]), group[0]);
  return usable;
}

Positions sampleDistinctPositions(const Records& records, const IndexList& indices) {
  if (indices.empty()) return {};
  const VectorColumn positions = VectorColumn::findPositions(records.fields);
  return sampleDistinctPositions(indices.size(),
                                 [&](std::size_t i) { return positions.read(records[indices[i]]); });
}

LocalTransform computeLocalTransform(const Records& records) {
  return LocalTransform::fitToSample(
      sampleDistinctPositions(records, findUsableRecords(records, Eigen::Vector3d::Zero())));
}

DistinctPoints::DistinctPoints(const Records& records, const IndexList& usable,
                               const std::optional<LocalTransform>& given_transform)
    : point_indices(records.size(), kNone) {
  if (records.size() == 0) return;
  const VectorColumn positions = VectorColumn::findPositions(records.fields);
  transform = given_transform ? *given_transform
                              : LocalTransform::fitToSample(sampleDistinctPositions(records, usable));

  PointSet point_set(usable.size());
  for (const std::uint32_t record : usable) {
    const Eigen::Vector3f point = transform.toLocal(positions.read(records[record]));
    if (LocalTransform::isRepresentable(point)) point_indices[record] = point_set.findOrInsert(point);
  }
  ids = computeSpatialOrder(point_set.points);
  points = gather(point_set.points, ids);
  IndexList indices_by_id(ids.size());
  for (std::uint32_t i = 0; i < ids.size(); ++i) indices_by_id[ids[i]] = i;
  for (std::uint32_t& index : point_indices)
    if (index != kNone) index = indices_by_id[index];
}

}  // namespace pcl::learned
