#include "metrics/distances.h"

#include <algorithm>
#include <numbers>
#include <numeric>
#include <ranges>

#include "geometry/point_tree.h"

namespace pcl::learned {
namespace {

std::vector<Segment> subdivideCurves(const std::vector<Segment>& segments, float max_length) {
  const bool are_points =
      std::ranges::all_of(segments, [](const Segment& segment) { return segment.length() == 0; });
  return are_points ? segments : subdivide(segments, max_length);
}

}  // namespace

double mean(std::span<const float> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

Buffer<float> computeSquaredDistances(const Points& points, const Surface& surface) {
  Buffer<float> squared_distances(points.size());
  parallelFor(points.size(), [&](std::size_t i) {
    squared_distances[i] = (surface.findClosest(points[i]).point - points[i]).squaredNorm();
  });
  return squared_distances;
}

Buffer<float> computeSquaredDistances(const Points& points, const Points& others) {
  return findNearestNeighbors(others, points, 1).squared_distances;
}

double computeMeanSquaredDistance(const Points& points, const Surface& surface) {
  return mean(computeSquaredDistances(points, surface));
}

double computeChamferDistance(const Points& a, const Points& b) {
  return mean(computeSquaredDistances(a, b)) + mean(computeSquaredDistances(b, a));
}

double computePaperMse(const Points& points, const Points& reference) {
  constexpr std::size_t kNeighborCount = 10;
  Buffer<float> distances =
      findNearestNeighbors(reference, points, std::min(kNeighborCount, reference.size())).squared_distances;
  for (float& distance : distances) distance = std::sqrt(distance);
  return mean(distances);
}

double computeMeanAngle(const Points& normals, const Points& others) {
  std::vector<float> angles;
  for (std::size_t i = 0; i < normals.size(); ++i) {
    const float sine = normals[i].cross(others[i]).norm();
    const float cosine = std::abs(normals[i].dot(others[i]));
    if (std::isnormal(sine + cosine)) angles.push_back(std::atan2(sine, cosine));
  }
  return mean(angles) * 180 / std::numbers::pi;
}

double computeMatchedFraction(const std::vector<Segment>& segments, const std::vector<Segment>& targets,
                              float tolerance) {
  constexpr float kMinLengthFraction = 1e-6F;  // of the total length; bounds the number of subdivisions
  constexpr double kPointWeight = 1e-30;       // gives equal weight to segments of zero length
  float max_length = tolerance;
  for (const auto* curves : {&segments, &targets})
    max_length = std::max(
        max_length,
        kMinLengthFraction *
            std::ranges::fold_left(*curves | std::views::transform(&Segment::length), 0.F, std::plus()));
  const std::vector<Segment> parts = subdivideCurves(segments, max_length / 4);
  Points midpoints;
  for (const Segment& part : parts) midpoints.push_back(part.at(0.5F));
  const IndexList order = computeSpatialOrder(midpoints);
  const Points closest =
      SegmentIndex(subdivideCurves(targets, max_length)).findClosest(gather(midpoints, order));
  double matched_length = 0;
  double total_length = 0;
  for (std::size_t i = 0; i < order.size(); ++i) {
    const double weight = parts[order[i]].length() + kPointWeight;
    total_length += weight;
    matched_length += (closest[i] - midpoints[order[i]]).norm() <= tolerance ? weight : 0;
  }
  return total_length > 0 ? matched_length / total_length : 1;
}

double computeBoundingRadius(const Points& points) {
  const Eigen::Vector3f center = computeBoundingBox(points).center();
  float radius = 0;
  for (const Eigen::Vector3f& point : points) radius = std::max(radius, (point - center).norm());
  return radius;
}

float computeMeanSpacing(const TriangleMesh& mesh, std::size_t point_count) {
  return std::sqrt(computeArea(mesh) / static_cast<float>(point_count));
}

}  // namespace pcl::learned
