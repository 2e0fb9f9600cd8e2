#include "geometry/spatial_order.h"

#include <Eigen/Geometry>

#include <algorithm>
#include <array>
#include <numeric>

namespace pcl::learned {
namespace {

constexpr std::size_t kMinTaskSize = 4096;

struct Entry {
  std::array<float, 3> position;
  std::uint32_t index;
};

/// `std::swap` stores field by field, which stalls the next load of the whole.
void swapEntries(Entry* a, Entry* b) {
  using Bytes = std::uint8_t __attribute__((vector_size(sizeof(Entry)), aligned(alignof(Entry)), may_alias));
  const Bytes first = *reinterpret_cast<Bytes*>(a);
  *reinterpret_cast<Bytes*>(a) = *reinterpret_cast<Bytes*>(b);
  *reinterpret_cast<Bytes*>(b) = first;
}

/// A branchless quickselect: `std::nth_element` spends most of its time on mispredicted branches. It is the
/// fallback for short ranges and ranges of mostly equal keys.
void selectNth(Entry* begin, Entry* nth, Entry* end, Eigen::Index axis) {
  constexpr int kMaxPartitionCount = 40;
  constexpr std::ptrdiff_t kMaxFallbackSize = 6;
  const auto get_key = [axis](const Entry& entry) { return entry.position[axis]; };
  for (int iteration = 0; iteration < kMaxPartitionCount && end - begin > kMaxFallbackSize; ++iteration) {
    const std::ptrdiff_t quarter = (end - begin) / 4;
    const float first_key = get_key(begin[quarter]);
    const float second_key = get_key(begin[2 * quarter]);
    const float pivot = std::clamp(get_key(begin[3 * quarter]), std::min(first_key, second_key),
                                   std::max(first_key, second_key));
    Entry* boundary = begin;
    for (Entry* entry = begin; entry != end; ++entry) {
      const bool is_below = get_key(*entry) < pivot;
      swapEntries(entry, boundary);
      boundary += static_cast<int>(is_below);
    }
    if (boundary == nth) return;
    if (boundary == begin) break;
    (boundary < nth ? begin : end) = boundary;
  }
  std::nth_element(begin, nth, end, [&](const Entry& a, const Entry& b) { return get_key(a) < get_key(b); });
}

void splitRecursively(Entry* entries, std::size_t count) {
  if (count <= kLeafSize) return;
  Eigen::AlignedBox3f box;
  for (std::size_t i = 0; i < count; ++i) box.extend(Eigen::Vector3f(entries[i].position.data()));
  Eigen::Index axis = 0;
  box.sizes().maxCoeff(&axis);
  std::size_t left_count = kLeafSize;
  while (2 * left_count < count) left_count *= 2;
  selectNth(entries, entries + left_count, entries + count, axis);
  if (count > kMinTaskSize) {
#pragma omp task
    splitRecursively(entries, left_count);
  } else {
    splitRecursively(entries, left_count);
  }
  splitRecursively(entries + left_count, count - left_count);
}

}  // namespace

IndexList makeIndexRange(std::size_t begin, std::size_t end) {
  IndexList indices(end - begin);
  std::iota(indices.begin(), indices.end(), begin);
  return indices;
}

IndexList computeSpatialOrder(const Points& points) {
  std::vector<Entry> entries(points.size());
  for (std::uint32_t i = 0; i < points.size(); ++i)
    entries[i] = {{points[i].x(), points[i].y(), points[i].z()}, i};
#pragma omp parallel if (points.size() > kMinTaskSize)
#pragma omp single
  splitRecursively(entries.data(), entries.size());
  IndexList order(points.size());
  std::transform(entries.begin(), entries.end(), order.begin(),
                 [](const Entry& entry) { return entry.index; });
  return order;
}

}  // namespace pcl::learned
