#include "geometry/point_tree.h"

#include <format>
#include <limits>
#include <stdexcept>

#include "base/parallel.h"
#include "simd/nearest.h"

namespace pcl::learned {

PointTree::PointTree(const Points& points) : points_(points) {
  while (first_leaf_ * kLeafSize < points.size()) first_leaf_ *= 2;
  boxes_.resize(2 * first_leaf_ * 6);
  Eigen::Map<Eigen::Matrix<float, 6, Eigen::Dynamic>> boxes(boxes_.data(), 6, 2 * first_leaf_);
  boxes.topRows<3>().setConstant(std::numeric_limits<float>::infinity());
  boxes.bottomRows<3>().setConstant(-std::numeric_limits<float>::infinity());
  const auto extend = [&](std::size_t node, const Eigen::Vector3f& low, const Eigen::Vector3f& high) {
    boxes.col(node).head<3>() = boxes.col(node).head<3>().cwiseMin(low);
    boxes.col(node).tail<3>() = boxes.col(node).tail<3>().cwiseMax(high);
  };
  parallelFor(
      points.size(), [&](std::size_t i) { extend(first_leaf_ + i / kLeafSize, points[i], points[i]); },
      256 * kLeafSize);
  for (std::size_t node = 2 * first_leaf_ - 1; node > 1; --node)
    extend(node / 2, boxes.col(node).head<3>(), boxes.col(node).tail<3>());
}

void PointTree::find(std::span<const Eigen::Vector3f> queries, std::size_t count, Neighbors& found) const {
  if (points_.empty() || count == 0 || count > kMaxNeighbors)
    throw std::invalid_argument(std::format(
        "neighbor search requires at least 1 point and a count in [1, {}], got {} points and count {}",
        kMaxNeighbors, points_.size(), count));
  found.resize(queries.size(), count);
  const simd::BoxTree tree{points_.front().data(), points_.size(), boxes_.data(), first_leaf_};
  parallelForRanges(queries.size(), kQueryBatchSize, [&](std::size_t begin, std::size_t end) {
    simd::findNearest(tree, queries[begin].data(), end - begin, count, &found.indices[begin * count],
                      &found.squared_distances[begin * count]);
  });
}

Neighbors PointTree::find(const Points& queries, std::size_t count) const {
  Neighbors found;
  find(queries, count, found);
  return found;
}

void findNeighborsInSpatialOrder(const Points& points, const Points& queries, std::size_t count,
                                 Neighbors& found) {
  PointTree(points).find(queries, count, found);
}

Neighbors findNearestNeighbors(const Points& points, const Points& queries, std::size_t count) {
  const IndexList point_order = computeSpatialOrder(points);
  const IndexList query_order = &points == &queries ? point_order : computeSpatialOrder(queries);
  Neighbors sorted;
  findNeighborsInSpatialOrder(gather(points, point_order), gather(queries, query_order), count, sorted);
  Neighbors found;
  found.resize(queries.size(), count);
  parallelFor(queries.size(), [&](std::size_t i) {
    for (std::size_t k = 0; k < count; ++k) {
      found.indices[query_order[i] * count + k] =
          static_cast<std::int32_t>(point_order[sorted.getIndices(i)[k]]);
      found.squared_distances[query_order[i] * count + k] = sorted.getSquaredDistances(i)[k];
    }
  });
  return found;
}

}  // namespace pcl::learned
