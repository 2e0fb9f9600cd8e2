#pragma once

#include <span>
#include <utility>

#include "base/parallel.h"
#include "geometry/spatial_order.h"

namespace pcl::learned {

/// Exact nearest-neighbor search that answers one query in each vector lane.
///
/// The tree is a hierarchy of bounding boxes over contiguous ranges of points, so it is cheap to rebuild
/// after the points move. It is correct for any order, and fast when points and queries are roughly in the
/// order of `computeSpatialOrder`.
class PointTree {
 public:
  static constexpr std::size_t kMaxNeighbors = simd::kMaxNearest;

  /// `points` must outlive the tree.
  explicit PointTree(const Points& points);
  explicit PointTree(Points&&) = delete;

  void find(std::span<const Eigen::Vector3f> queries, std::size_t count, Neighbors& found) const;
  Neighbors find(const Points& queries, std::size_t count) const;

  /// Calls `visit(first, neighbors)` for batches of queries, in parallel, without storing all rows at once.
  template <class Visit>
  void forEachBatch(const Points& queries, std::size_t count, const Visit& visit) const {
    parallelForRanges(queries.size(), kQueryBatchSize, [&](std::size_t begin, std::size_t end) {
      Neighbors neighbors;
      find(std::span(queries).subspan(begin, end - begin), count, neighbors);
      visit(begin, std::as_const(neighbors));
    });
  }
  /// Calls `visit(query, neighbors, row)` for each query, in parallel.
  template <class Visit>
  void forEach(const Points& queries, std::size_t count, const Visit& visit) const {
    forEachBatch(queries, count, [&](std::size_t first, const Neighbors& neighbors) {
      for (std::size_t row = 0, row_count = neighbors.size(); row < row_count; ++row)
        visit(first + row, neighbors, row);
    });
  }

 private:
  static constexpr std::size_t kQueryBatchSize = 512;
  const Points& points_;
  std::size_t first_leaf_ = 1;
  std::vector<float> boxes_;  // a binary heap of lowest and highest corners, with the root at 1
};

/// The default `NeighborSearch`.
void findNeighborsInSpatialOrder(const Points& points, const Points& queries, std::size_t count,
                                 Neighbors& found);

/// For points and queries in arbitrary order.
Neighbors findNearestNeighbors(const Points& points, const Points& queries, std::size_t count);

}  // namespace pcl::learned
