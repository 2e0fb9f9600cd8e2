#include "geometry/sensor.h"

#include <Eigen/Geometry>

#include <bitset>

#include "base/statistics.h"
#include "geometry/point_tree.h"

namespace pcl::learned {
namespace {

// The front and back of a solid overlap for about half of the points; a scan overlaps only at depth
// discontinuities.
constexpr float kMaxSingleLayerOverlap = 0.25F;

constexpr std::size_t kFullSampleSize = 60000;
constexpr double kOutlierFraction = 0.02;  // at each end of a distribution

/// Clamps both tails, so that a few distant points cannot decide a regression.
void winsorize(Eigen::ArrayXd& values) {
  const std::vector<double> copy(values.begin(), values.end());
  values = values.max(quantile(copy, kOutlierFraction)).min(quantile(copy, 1 - kOutlierFraction));
}

/// The bounding box of the points that are not outliers along any axis.
Eigen::AlignedBox3f computeInlierBox(const Points& points) {
  Eigen::AlignedBox3f core;
  std::vector<float> values(points.size());
  for (int axis = 0; axis < 3; ++axis) {
    for (std::size_t i = 0; i < points.size(); ++i) values[i] = points[i][axis];
    core.min()[axis] = quantile(values, kOutlierFraction);
    core.max()[axis] = quantile(values, 1 - kOutlierFraction);
  }
  Eigen::AlignedBox3f box;
  for (const Eigen::Vector3f& point : points)
    if (core.squaredExteriorDistance(point) <= core.diagonal().squaredNorm()) box.extend(point);
  return box;
}

OrientedPoints sampleOrientedPoints(const OrientedPoints& cloud, std::size_t max_count) {
  const IndexList indices = selectScatteredSample(cloud.positions.size(), max_count);
  return {gather(cloud.positions, indices), gather(cloud.normals, indices)};
}

/// Returns the fraction of neighbors in `image` that lie on another surface layer. `get_pixel_size` converts
/// image distances at a point to lengths.
template <class GetPixelSize>
float computeOverlapFraction(const OrientedPoints& cloud, const Points& image,
                             const GetPixelSize& get_pixel_size) {
  constexpr std::size_t kNeighborCount = 3;  // without the point itself
  constexpr float kMinLayerDistance = 1.5F;  // along the normal, in neighborhood radii
  const Neighbors neighbors = findNearestNeighbors(image, image, kNeighborCount + 1);
  std::size_t overlap_count = 0;
  for (std::size_t i = 0; i < image.size(); ++i) {
    const float radius = std::sqrt(neighbors.getSquaredDistances(i)[kNeighborCount]) * get_pixel_size(i);
    for (std::size_t k = 1; k <= kNeighborCount; ++k) {
      const float height =
          cloud.normals[i].dot(cloud.positions[neighbors.getIndices(i)[k]] - cloud.positions[i]);
      if (std::abs(height) > kMinLayerDistance * radius) ++overlap_count;
    }
  }
  return static_cast<float>(overlap_count) / static_cast<float>(kNeighborCount * image.size());
}

/// Whether the area per point grows with the area that a beam of fixed angle covers.
bool hasScannerDensity(const OrientedPoints& cloud, const Points& rays, const std::vector<float>& ranges) {
  constexpr std::size_t kNeighborCount = 17;
  constexpr double kMinArea = 1e-30;  // in local units; keeps the logarithm finite
  constexpr float kMinIncidenceCosine = 0.1F;
  constexpr double kMinVariance = 0.02;        // of the log footprint
  constexpr double kMinRegressionSlope = 0.5;  // of the log area on the log footprint; 1 for an ideal scanner
  const Neighbors neighbors = findNearestNeighbors(cloud.positions, cloud.positions, kNeighborCount);
  Eigen::ArrayXd footprint(rays.size());
  Eigen::ArrayXd area(rays.size());
  for (std::size_t i = 0; i < rays.size(); ++i) {
    footprint[i] =
        std::log(kMinArea + ranges[i] * ranges[i] /
                                std::max(kMinIncidenceCosine, std::abs(rays[i].dot(cloud.normals[i]))));
    area[i] = std::log(kMinArea + neighbors.getSquaredDistances(i)[kNeighborCount - 1]);
  }
  winsorize(footprint);
  winsorize(area);
  footprint -= footprint.mean();
  const double variance = footprint.square().mean();
  return variance > kMinVariance && (footprint * area).mean() > kMinRegressionSlope * variance;
}

/// Whether `rays` reach all 26 outer cells of a 3 x 3 x 3 grid around the origin.
bool coversAllDirections(const Points& rays) {
  constexpr float kGridHalfWidth = 1.49F;  // in cells; rounds to 1
  std::bitset<27> is_covered;
  for (const Eigen::Vector3f& ray : rays) {
    const Eigen::Array3i cell =
        (ray / ray.lpNorm<Eigen::Infinity>() * kGridHalfWidth).array().round().cast<int>() + 1;
    is_covered[(cell.x() * 3 + cell.y()) * 3 + cell.z()] = true;
  }
  return is_covered.count() >= is_covered.size() - 1;
}

/// A sample of a cloud as seen from one viewpoint.
struct SensorView {
  SensorView(const OrientedPoints& whole_cloud, const Eigen::Vector3f& viewpoint, std::size_t max_count)
      : cloud(sampleOrientedPoints(whole_cloud, max_count)),
        origin(viewpoint),
        box(computeInlierBox(cloud.positions)) {
    for (std::size_t i = 0; i < cloud.positions.size(); ++i) {
      const Eigen::Vector3f offset = cloud.positions[i] - origin;
      ranges.push_back(offset.norm());
      rays.push_back(ranges[i] > 0 ? Eigen::Vector3f(offset / ranges[i]) : Eigen::Vector3f::UnitZ());
      incidence_cosines.push_back(std::abs(rays[i].dot(cloud.normals[i])));
    }
  }

  bool isSingleLayer() const {
    constexpr float kMaxSensorDistance = 100;  // in box diagonals; the origin of map coordinates is farther
    constexpr float kMinMedianCosine = 0.05F;  // of the angle of incidence
    return box.exteriorDistance(origin) < kMaxSensorDistance * box.diagonal().norm() &&
           median(incidence_cosines) >= kMinMedianCosine &&
           computeOverlapFraction(
               cloud, rays, [&](std::size_t i) { return ranges[i]; }) <= kMaxSingleLayerOverlap;
  }

  OrientedPoints cloud;
  Eigen::Vector3f origin;
  Eigen::AlignedBox3f box;
  Points rays;
  std::vector<float> ranges;
  std::vector<float> incidence_cosines;
};

}  // namespace

bool isSingleScan(const OrientedPoints& cloud, const Eigen::Vector3f& origin, bool expects_sensor) {
  constexpr float kMaxCenterOffset = 0.03F;  // of a centered model, in box diagonals
  constexpr double kGrazingQuantile = 0.05;
  // Cosines of the angle of incidence.
  constexpr float kMaxGrazingCosine = 0.06F;
  constexpr float kMinMedianCosine = 0.35F;
  const SensorView view(cloud, origin, kFullSampleSize);
  if (!view.isSingleLayer()) return false;
  if (expects_sensor || hasScannerDensity(view.cloud, view.rays, view.ranges)) return true;
  const bool is_centered =
      (view.box.center() - origin).norm() < kMaxCenterOffset * view.box.diagonal().norm();
  // A solid that stands on the origin has a whole face that no beam could have hit.
  const bool has_grazing_face = quantile(view.incidence_cosines, kGrazingQuantile) < kMaxGrazingCosine;
  return median(view.incidence_cosines) > kMinMedianCosine && !has_grazing_face && !is_centered &&
         !coversAllDirections(view.rays);
}

bool isRangeScan(const OrientedPoints& cloud, const Eigen::Vector3f& origin, bool expects_sensor) {
  constexpr std::size_t kCoarseSampleSize = 2000;
  constexpr std::size_t kOverlapSampleSize = 16000;
  const SensorView coarse_view(cloud, origin, kCoarseSampleSize);
  return (expects_sensor || hasScannerDensity(coarse_view.cloud, coarse_view.rays, coarse_view.ranges)) &&
         SensorView(cloud, origin, kOverlapSampleSize).isSingleLayer();
}

bool isSurvey(const OrientedPoints& whole_cloud) {
  constexpr float kMinMedianNormalZ = 0.75F;  // a slope of 41 degrees
  const OrientedPoints cloud = sampleOrientedPoints(whole_cloud, kFullSampleSize);
  Points footprint_positions = cloud.positions;
  std::vector<float> normal_z;
  for (std::size_t i = 0; i < footprint_positions.size(); ++i) {
    footprint_positions[i].z() = 0;
    normal_z.push_back(std::abs(cloud.normals[i].z()));
  }
  return median(normal_z) > kMinMedianNormalZ &&
         computeOverlapFraction(cloud, footprint_positions, [](std::size_t) { return 1.F; }) <
             kMaxSingleLayerOverlap;
}

}  // namespace pcl::learned
