#include "simd/nearest.h"

#include <algorithm>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/nearest.cpp"
#include <hwy/foreach_target.h>

#include "simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pcl::learned::simd::HWY_NAMESPACE {

HWY_INLINE FloatVec computeSquaredDistanceToBox(const FloatVec* query, const float* box) {
  FloatVec gap[3];
  for (int a = 0; a < 3; ++a) gap[a] = relu(hn::Max(splat(box[a]) - query[a], query[a] - splat(box[3 + a])));
  return dot(gap, gap);
}

constexpr std::size_t kBatchSize = 4;
constexpr float kInfinity = std::numeric_limits<float>::infinity();

/// Inserts a batch of candidates into the sorted list of every lane, without a branch.
HWY_INLINE void insertBatch(const FloatVec* new_distances, const std::int32_t* new_indices,
                            std::size_t neighbor_count, FloatVec* distances, IntVec* indices) {
  FloatVec candidates[kBatchSize];
  IntVec candidate_indices[kBatchSize];
  for (std::size_t c = 0; c < kBatchSize; ++c)
    candidates[c] = new_distances[c], candidate_indices[c] = splatInt(new_indices[c]);
  for (std::size_t k = 0; k < neighbor_count; ++k) {
    FloatVec distance = distances[k];
    IntVec index = indices[k];
    for (std::size_t c = 0; c < kBatchSize; ++c) {
      const auto is_nearer = hn::RebindMask(IntTag(), candidates[c] < distance);
      const FloatVec nearer = hn::Min(candidates[c], distance);
      const IntVec nearer_index = hn::IfThenElse(is_nearer, candidate_indices[c], index);
      candidates[c] = hn::Max(candidates[c], distance),
      candidate_indices[c] = hn::IfThenElse(is_nearer, index, candidate_indices[c]);
      distance = nearer, index = nearer_index;
    }
    distances[k] = distance, indices[k] = index;
  }
}

void searchLanes(const BoxTree& tree, const FloatVec* query, std::size_t neighbor_count, FloatVec* distances,
                 IntVec* indices) {
  constexpr int kMaxDepth = 32;
  std::size_t nodes[kMaxDepth] = {1};
  FloatVec box_distances[kMaxDepth] = {splat(0)};
  FloatVec pending_distances[kLeafSize + kBatchSize];
  std::int32_t pending_indices[kLeafSize + kBatchSize] = {};
  std::size_t count = 0;
  std::size_t filled_count = 0;
  const auto insert_batch = [&](std::size_t first) HWY_ATTR {
    filled_count = std::min(neighbor_count, filled_count + kBatchSize);
    insertBatch(pending_distances + first, pending_indices + first, filled_count, distances, indices);
  };
  for (int top = 1; top-- > 0;) {
    const std::size_t node = nodes[top];
    if (hn::AllFalse(FloatTag(), box_distances[top] < distances[neighbor_count - 1])) continue;
    if (node < tree.first_leaf) {
      const FloatVec left = computeSquaredDistanceToBox(query, tree.boxes + 12 * node);
      const FloatVec right = computeSquaredDistanceToBox(query, tree.boxes + 12 * node + 6);
      const int left_is_nearer = 2 * hn::CountTrue(FloatTag(), left < right) >= kLanes ? 1 : 0;
      nodes[top + left_is_nearer] = 2 * node;
      box_distances[top + left_is_nearer] = left;
      nodes[top + 1 - left_is_nearer] = 2 * node + 1;
      box_distances[top + 1 - left_is_nearer] = right;
      top += 2;
      continue;
    }
    const std::size_t begin = (node - tree.first_leaf) * kLeafSize;
    const std::size_t end = std::min(tree.size, begin + kLeafSize);
    const FloatVec limit = distances[neighbor_count - 1];
    for (std::size_t i = begin; i < end; ++i) {
      const float* point = tree.points + 3 * i;
      const FloatVec offset[] = {query[0] - splat(point[0]), query[1] - splat(point[1]),
                                 query[2] - splat(point[2])};
      const FloatVec distance = dot(offset, offset);
      const auto is_candidate = distance < limit;
      pending_distances[count] = hn::IfThenElse(is_candidate, distance, splat(kInfinity)),
      pending_indices[count] = static_cast<std::int32_t>(i);
      count += static_cast<std::size_t>(!hn::AllFalse(FloatTag(), is_candidate));
    }
    for (; count >= kBatchSize; count -= kBatchSize) insert_batch(count - kBatchSize);
  }
  if (count == 0) return;
  for (; count < kBatchSize; ++count) pending_distances[count] = splat(kInfinity);
  insert_batch(0);
}

void findNearest(const BoxTree& tree, const float* queries, std::size_t count, std::size_t neighbor_count,
                 std::int32_t* index, float* squared_distance) {
  for (std::size_t first = 0; first < count; first += kLanes) {
    const std::size_t lane_count = std::min<std::size_t>(kLanes, count - first);
    FloatVec query[3];
    for (int a = 0; a < 3; ++a) query[a] = loadColumn(queries + 3 * first + a, 3, lane_count);
    FloatVec distances[kMaxNearest];
    IntVec indices[kMaxNearest];
    for (std::size_t k = 0; k < neighbor_count; ++k) {
      distances[k] = splat(kInfinity);
      indices[k] = hn::Zero(IntTag());
    }
    searchLanes(tree, query, neighbor_count, distances, indices);
    std::size_t k = 0;
    for (; k + 4 <= neighbor_count; k += 4) {
      FloatVec bits[4];
      for (int i = 0; i < 4; ++i) bits[i] = hn::BitCast(FloatTag(), indices[k + i]);
      storeTile<4>(distances + k, squared_distance + first * neighbor_count + k, neighbor_count, lane_count);
      storeTile<4>(bits, reinterpret_cast<float*>(index) + first * neighbor_count + k, neighbor_count,
                   lane_count);
    }
    for (; k < neighbor_count; ++k) {
      storeColumn(FloatTag(), distances[k], squared_distance + first * neighbor_count + k, neighbor_count,
                  lane_count);
      storeColumn(IntTag(), indices[k], index + first * neighbor_count + k, neighbor_count, lane_count);
    }
  }
}

}  // namespace pcl::learned::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pcl::learned::simd {

HWY_EXPORT(findNearest);

void findNearest(const BoxTree& tree, const float* queries, std::size_t count, std::size_t neighbor_count,
                 std::int32_t* index, float* squared_distance) {
  HWY_DYNAMIC_DISPATCH(findNearest)(tree, queries, count, neighbor_count, index, squared_distance);
}

}  // namespace pcl::learned::simd
#endif
