#pragma once

#include <Eigen/Geometry>

#include <algorithm>
#include <array>
#include <vector>

namespace pcl::learned {

using PositionKey = std::array<double, 3>;

/// Returns a key that orders positions lexicographically, starting with `first_axis`.
inline PositionKey makePositionKey(const Eigen::Vector3d& point, int first_axis = 0) {
  return {point[first_axis], point[(first_axis + 1) % 3], point[(first_axis + 2) % 3]};
}

/// A k-d tree that splits space into parts with equal fractions of a sample.
class Splitter {
 public:
  /// `sample` has no two equal points, and at least `part_count`.
  Splitter(std::vector<Eigen::Vector3d> sample, std::size_t part_count) {
    root_ = buildNode(sample.data(), sample.size(), part_count);
  }

  /// Returns two parts, split at the center of the sample's bounding box, however unequal they are.
  static Splitter bisectBoundingBox(const std::vector<Eigen::Vector3d>& sample) {
    Splitter splitter({}, 1);
    const auto [box, axis] = computeBoxAndLongestAxis(sample.data(), sample.size());
    splitter.nodes_ = {{axis, makePositionKey(box.center(), axis), {~0, ~1}}};
    splitter.root_ = 0;
    splitter.part_count_ = 2;
    return splitter;
  }

  std::size_t getPartCount() const { return part_count_; }
  std::size_t findPart(const Eigen::Vector3d& point) const {
    int node = root_;
    while (node >= 0)
      node = nodes_[node].children[makePositionKey(point, nodes_[node].axis) < nodes_[node].pivot ? 0 : 1];
    return ~node;
  }

 private:
  struct Node {
    int axis;
    PositionKey pivot;            // the other axes break ties, so that even a flat wall can be split
    std::array<int, 2> children;  // a node, or the complement of a part
  };

  static std::pair<Eigen::AlignedBox3d, int> computeBoxAndLongestAxis(const Eigen::Vector3d* points,
                                                                      std::size_t count) {
    Eigen::AlignedBox3d box;
    for (std::size_t i = 0; i < count; ++i) box.extend(points[i]);
    int longest = 0;
    box.sizes().maxCoeff(&longest);
    return {box, longest};
  }

  int buildNode(Eigen::Vector3d* points, std::size_t count, std::size_t part_count) {
    if (part_count == 1) return ~part_count_++;
    const int axis = computeBoxAndLongestAxis(points, count).second;
    const std::size_t lower_count = count * (part_count / 2) / part_count;
    std::nth_element(points, points + lower_count, points + count, [axis](const auto& a, const auto& b) {
      return makePositionKey(a, axis) < makePositionKey(b, axis);
    });
    const Node node{axis,
                    makePositionKey(points[lower_count], axis),
                    {buildNode(points, lower_count, part_count / 2),
                     buildNode(points + lower_count, count - lower_count, part_count - part_count / 2)}};
    nodes_.push_back(node);
    return static_cast<int>(nodes_.size()) - 1;
  }

  std::vector<Node> nodes_;
  int part_count_ = 0;
  int root_;
};

}  // namespace pcl::learned
