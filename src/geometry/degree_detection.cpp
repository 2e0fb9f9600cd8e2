#include "geometry/degree_detection.h"

#include <Eigen/Eigenvalues>

#include <format>

#include "base/statistics.h"
#include "geometry/point_tree.h"

// Interpreted as lengths, degrees compress x and y by a factor of 100,000, which leaves a thin vertical
// cloud. These tests distinguish it from a real pole or wire.
namespace pcl::learned {
namespace {

constexpr std::size_t kMinSampleSize = 25;
constexpr double kMaxLatitude = 90;    // degrees
constexpr double kMaxLongitude = 360;  // degrees
constexpr double kMinOffset = 5;       // from zero, in widths

// Width divided by height.
constexpr double kMaxAspect = 0.1;
constexpr double kCertainAspect = 3e-4;

constexpr double kCertainWidth = 0.002;  // 2 mm, or 200 m in degrees
constexpr double kMinHeight = 0.01;      // meters or feet; a lower scene is an object in large units

double computeRange(const Positions& sample, int axis) {
  constexpr double kTailFraction = 0.05;
  std::vector<double> values;
  for (const Eigen::Vector3d& point : sample) values.push_back(point[axis]);
  return quantile(values, 1 - kTailFraction) - quantile(values, kTailFraction);
}

/// The standard deviations along the principal axes of the x and y of `points`, smallest first.
Eigen::Array2f computeFootprintSigmas(const Points& points) {
  Eigen::Matrix2Xf footprint = Eigen::Matrix3Xf::Map(points.front().data(), 3, points.size()).topRows<2>();
  footprint.colwise() -= footprint.rowwise().mean().eval();
  const Eigen::Matrix2f covariance = footprint * footprint.transpose() / static_cast<float>(points.size());
  return Eigen::SelfAdjointEigenSolver<Eigen::Matrix2f>()
      .computeDirect(covariance)
      .eigenvalues()
      .array()
      .abs()
      .sqrt();
}

/// Returns each point's offset to its nearest neighbor in the xy plane.
Points findFootprintNeighborOffsets(const Points& points) {
  Points footprint = points;
  for (Eigen::Vector3f& point : footprint) point.z() = 0;
  const Neighbors nearest = findNearestNeighbors(footprint, footprint, 2);
  Points offsets(points.size());
  for (std::size_t i = 0; i < points.size(); ++i)
    offsets[i] = points[nearest.getIndices(i)[1]] - points[nearest.getIndices(i)[0]];
  return offsets;
}

/// Whether x and y determine z, as on terrain. On a leaning wire they do so only as far as its footprint is
/// narrow.
bool isHeightField(const Points& points) {
  constexpr double kStepQuantile = 0.7;  // above the half of the neighbors that lie on one side of a tube
  constexpr float kMaxStep = 0.35F;      // in median absolute deviations of z
  std::vector<float> steps;
  std::vector<float> heights;
  for (const Eigen::Vector3f& offset : findFootprintNeighborOffsets(points))
    steps.push_back(std::abs(offset.z()));
  for (const Eigen::Vector3f& point : points) heights.push_back(std::abs(point.z()));
  const Eigen::Array2f sigmas = computeFootprintSigmas(points);
  return quantile(steps, kStepQuantile) * sigmas[1] < kMaxStep * median(heights) * sigmas[0];
}

/// Whether the points, seen along their own axis, lie on a curve and do not fill an area, as on a leaning
/// pole.
bool isExtrudedCurve(Points points) {
  constexpr float kMaxNeighborDistance = 0.5F;  // over that of points that fill the footprint
  const Eigen::Matrix3Xf matrix = Eigen::Matrix3Xf::Map(points.front().data(), 3, points.size());
  const Eigen::VectorXf heights = matrix.row(2).transpose().array() - matrix.row(2).mean();
  const Eigen::Vector3f axis = matrix * heights / heights.squaredNorm();
  for (Eigen::Vector3f& point : points) point -= point.z() * axis;
  std::vector<float> distances;
  for (const Eigen::Vector3f& offset : findFootprintNeighborOffsets(points))
    distances.push_back(offset.head<2>().norm());
  // A rectangle's area is 12 times the product of its standard deviations.
  const float area_per_point = 12 * computeFootprintSigmas(points).prod() / static_cast<float>(points.size());
  return median(distances) < kMaxNeighborDistance * std::sqrt(area_per_point) / 2;
}

bool isTerrain(const Positions& sample, const Eigen::Vector3d& center, const Eigen::Array3d& size) {
  constexpr float kMaxDistance = 2;  // from the center, in sizes
  Points points;
  for (const Eigen::Vector3d& point : sample)
    if (const Eigen::Array3d offset = (point - center).array() / size; (offset.abs() < kMaxDistance).all())
      points.emplace_back(offset.cast<float>());
  return points.size() >= kMinSampleSize && isHeightField(points) && !isExtrudedCurve(points);
}

}  // namespace

void checkNotInDegrees(const Positions& sample) {
  if (sample.size() < kMinSampleSize) return;
  const Eigen::Vector3d center = computeAxisMedians(sample);
  const Eigen::Array2d angles = center.head<2>().array().abs();
  if (angles.minCoeff() > kMaxLatitude || angles.maxCoeff() > kMaxLongitude) return;
  const Eigen::Array2d ranges(computeRange(sample, 0), computeRange(sample, 1));
  const double width = ranges.maxCoeff();
  const double height = computeRange(sample, 2);
  if (ranges.minCoeff() == 0 || angles.maxCoeff() < kMinOffset * width || width > kMaxAspect * height) return;
  const bool is_tiny = width < kCertainWidth && height > kMinHeight;
  if (is_tiny || width < kCertainAspect * height || isTerrain(sample, center, {width, width, height}))
    throw std::invalid_argument(std::format(
        "x and y look like longitude and latitude in degrees: they span {:.2g} around ({:.6g}, {:.6g}) and z "
        "spans {:.2g}. Project the cloud, or save it as LAS with its coordinate system. If they are lengths, "
        "center x and y on zero",
        width, center.x(), center.y(), height));
}

}  // namespace pcl::learned
