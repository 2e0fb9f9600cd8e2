#include "geometry/segments.h"

#include <limits>

#include "geometry/point_tree.h"

namespace pcl::learned {

std::vector<Segment> subdivide(const std::vector<Segment>& segments, float max_length) {
  std::vector<Segment> parts;
  for (const Segment& segment : segments) {
    const float count = std::ceil(segment.length() / max_length);
    for (int i = 0; i < static_cast<int>(count); ++i)
      parts.push_back({segment.at(i / count), segment.at((i + 1) / count)});
  }
  return parts;
}

SegmentIndex::SegmentIndex(const std::vector<Segment>& segments) {
  for (const Segment& segment : segments) midpoints_.push_back(segment.at(0.5F));
  const IndexList order = computeSpatialOrder(midpoints_);
  segments_ = gather(segments, order);
  midpoints_ = gather(midpoints_, order);
}

Points SegmentIndex::findClosest(const Points& queries) const {
  constexpr std::size_t kCandidateCount = 6;
  Points found(queries.size(), Eigen::Vector3f::Constant(std::numeric_limits<float>::infinity()));
  if (segments_.empty()) return found;
  PointTree(midpoints_)
      .forEach(queries, kCandidateCount, [&](std::size_t i, const Neighbors& neighbors, std::size_t row) {
        for (std::size_t k = 0; k < kCandidateCount; ++k) {
          const Eigen::Vector3f point = segments_[neighbors.getIndices(row)[k]].findClosest(queries[i]);
          if ((point - queries[i]).squaredNorm() < (found[i] - queries[i]).squaredNorm()) found[i] = point;
        }
      });
  return found;
}

}  // namespace pcl::learned
