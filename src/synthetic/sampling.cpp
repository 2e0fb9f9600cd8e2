#include "synthetic/sampling.h"

#include <algorithm>

#include "geometry/point_tree.h"

namespace pcl::learned {

Points sampleRandomly(const TriangleMesh& mesh, std::size_t count, Random& random) {
  std::vector<double> areas(mesh.triangles.size());
  for (std::size_t face = 0; face < areas.size(); ++face) areas[face] = computeAreaVector(mesh, face).norm();
  std::discrete_distribution<std::size_t> face_distribution(areas.begin(), areas.end());
  Points points(count);
  for (Eigen::Vector3f& point : points) {
    const std::size_t face = face_distribution(random.engine());
    const float radial_fraction = std::sqrt(random.uniform());
    const Eigen::Vector3f& apex = getCorner(mesh, face, 0);
    const Eigen::Vector3f base = getCorner(mesh, face, 2) - getCorner(mesh, face, 1);
    point = apex + radial_fraction * (getCorner(mesh, face, 1) - apex + random.uniform() * base);
  }
  return points;
}

Points samplePoissonDisk(const TriangleMesh& mesh, std::size_t count, Random& random) {
  constexpr std::size_t kCandidatesPerPoint = 5;
  constexpr std::size_t kSuppressionNeighborCount = 16;  // twice the mean number of candidates in a disk
  constexpr float kDiskRadiusInSpacings = 0.7F;
  const float squared_radius =
      kDiskRadiusInSpacings * kDiskRadiusInSpacings * computeArea(mesh) / static_cast<float>(count);
  const Points candidates = sampleRandomly(mesh, kCandidatesPerPoint * count, random);
  const Neighbors neighbors = findNearestNeighbors(candidates, candidates, kSuppressionNeighborCount);
  std::vector<bool> kept(candidates.size());
  Points points;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    bool is_free = true;
    for (std::size_t k = 0;
         k < kSuppressionNeighborCount && neighbors.getSquaredDistances(i)[k] < squared_radius; ++k)
      is_free = is_free && !kept[neighbors.getIndices(i)[k]];
    kept[i] = is_free;
    if (is_free) points.push_back(candidates[i]);
  }
  return points;
}

Points subsampleNonuniformly(const Points& points, float wavelength, Random& random) {
  const Eigen::Vector3f first_wave_vector = 2 * kPi / wavelength * random.direction();
  const Eigen::Vector3f second_wave_vector = 2 * kPi / wavelength * random.direction();
  const float min_density = random.logUniform(0.033F, 0.4F);
  const float steepness = random.logUniform(0.5F, 20);
  Points kept;
  for (const Eigen::Vector3f& point : points) {
    const float wave = std::sin(point.dot(first_wave_vector)) + std::cos(point.dot(second_wave_vector));
    if (random.bernoulli(std::pow(min_density, (1 + std::tanh(steepness * wave)) / 2))) kept.push_back(point);
  }
  return kept;
}

Points removeInteriorPoints(const Points& points, const Surface& surface) {
  constexpr float kRayOffset = 1e-4F;  // in bounding box diagonals
  const float ray_offset = kRayOffset * computeBoundingBox(surface.mesh()).diagonal().norm();
  Points kept;
  for (const Eigen::Vector3f& point : points) {
    const Eigen::Vector3f outward = surface.findClosest(point).normal;
    const auto hit = surface.castRay(point + ray_offset * outward, outward);
    if (!hit || hit->normal.dot(outward) < 0) kept.push_back(point);
  }
  return kept;
}

Scanner makeSpinningLidar(int ring_count, int column_count, float max_elevation) {
  return {Eigen::Vector3f::Zero(),
          Eigen::Matrix3f::Identity(),
          kPi,
          max_elevation,
          2 * kPi / static_cast<float>(column_count),
          2 * max_elevation / static_cast<float>(ring_count - 1)};
}

Points computeBeamDirections(const Scanner& scanner) {
  const auto azimuth_count = std::lround(2 * scanner.max_azimuth / scanner.azimuth_step);
  const auto last_ring = std::lround(2 * scanner.max_elevation / scanner.elevation_step);
  Points rays;
  for (int ring = 0; ring <= last_ring; ++ring) {
    const float elevation = static_cast<float>(ring) * scanner.elevation_step - scanner.max_elevation;
    for (int column = 0; column < azimuth_count; ++column) {
      const float azimuth = static_cast<float>(column) * scanner.azimuth_step - scanner.max_azimuth;
      rays.emplace_back(scanner.axes * Eigen::Vector3f(std::cos(elevation) * std::cos(azimuth),
                                                       std::cos(elevation) * std::sin(azimuth),
                                                       std::sin(elevation)));
    }
  }
  return rays;
}

Points simulateScan(const Surface& surface, const Scanner& scanner) {
  Points points;
  for (const Eigen::Vector3f& ray : computeBeamDirections(scanner))
    if (const auto hit = surface.castRay(scanner.origin, ray)) points.push_back(hit->point);
  return points;
}

Points addGaussianNoise(Points points, float sigma, Random& random) {
  for (Eigen::Vector3f& point : points) point += sigma * random.normal3();
  return points;
}

}  // namespace pcl::learned
