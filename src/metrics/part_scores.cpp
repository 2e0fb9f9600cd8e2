#include "metrics/part_scores.h"

#include <map>
#include <set>

#include "geometry/parity_union_find.h"
#include "geometry/spatial_order.h"
#include "io/points_file.h"

#include "synthetic/sampling.h"
#include "synthetic/solids.h"

namespace pcl::learned {
namespace {

using Coordinates = std::array<float, 3>;

std::pair<Coordinates, Coordinates> makeEdgeKey(const Eigen::Vector3f& a, const Eigen::Vector3f& b) {
  return std::minmax(Coordinates{a.x(), a.y(), a.z()}, Coordinates{b.x(), b.y(), b.z()});
}

std::vector<std::uint32_t> labelFacesByPatch(const TriangleMesh& mesh, const std::vector<Segment>& creases) {
  std::set<std::pair<Coordinates, Coordinates>> crease_keys;
  for (const Segment& crease : creases) crease_keys.insert(makeEdgeKey(crease.from, crease.to));
  std::map<std::pair<Coordinates, Coordinates>, std::uint32_t> first_faces;
  ParityUnionFind groups(mesh.triangles.size());
  for (std::uint32_t face = 0; face < mesh.triangles.size(); ++face)
    for (int side = 0; side < 3; ++side)
      if (const auto key = makeEdgeKey(getCorner(mesh, face, side), getCorner(mesh, face, (side + 1) % 3));
          !crease_keys.contains(key))
        groups.join(face, first_faces.try_emplace(key, face).first->second);
  std::vector<std::uint32_t> patches(mesh.triangles.size());
  for (std::uint32_t face = 0; face < mesh.triangles.size(); ++face) patches[face] = groups.find(face).index;
  return patches;
}

}  // namespace

std::vector<NamedSolid> makeReferenceSolids() {
  const Polygon circle = makeRegularPolygon(128);
  const Polygon l_shape = {{0.3F, 0.3F},   {0.3F, 1.2F},  {-0.4F, 1.2F},
                           {-0.4F, -0.4F}, {1.2F, -0.4F}, {1.2F, 0.3F}};
  return {{"box", makeBox({1, 0.8F, 0.6F}), {12, 8, 6}},
          {"cylinder", makePrism(circle, 1.8F), {2, 0, 3}},
          {"sphere", makeSphere(), {0, 0, 1}},
          {"torus", makeTorus(0.35F), {0, 0, 1}},
          {"triangular prism", makePrism(makeRegularPolygon(3), 1.3F), {9, 6, 5}},
          {"hexagonal prism", makePrism(makeRegularPolygon(6), 1.2F), {18, 12, 8}},
          {"octagonal prism", makePrism(makeRegularPolygon(8), 1), {24, 16, 10}},
          {"decagonal prism", makePrism(makeRegularPolygon(10), 1), {30, 20, 12}},
          {"L-shaped prism", makePrism(l_shape, 0.8F), {18, 12, 8}},
          {"tube", makePrism(circle, 0.9F, 0.55F), {4, 0, 4}},
          {"square tube", makePrism(makeRegularPolygon(4), 0.7F, 0.5F), {24, 16, 10}},
          {"pyramid", sweepProfile({{0, 0}, {1, 0}, {0, 1.1F}}, makeRegularPolygon(4)), {8, 5, 5}},
          {"flange", makeFlange(), {23, 12, 12}}};
}

TriangleMesh makeStepMesh(float height) {
  TriangleMesh mesh;
  for (const auto& [x, z] : {std::pair{-0.5F, 0.F}, {0.F, 0.F}, {0.F, height}, {0.5F, height}})
    mesh.vertices.insert(mesh.vertices.end(), {{x, -0.5F, z}, {x, 0.5F, z}});
  for (std::uint32_t i = 0; i < 6; i += 2)
    mesh.triangles.insert(mesh.triangles.end(), {{i, i + 2, i + 3}, {i, i + 3, i + 1}});
  return mesh;
}

ReconstructedPart::ReconstructedPart(const Points& input, bool with_mesh, unsigned thread_count) {
  MLS2SharpSurface<PointXYZ, PointNormal> surface;
  surface.setNumberOfThreads(thread_count);
  surface.setInputCloud(toPointCloud(input));
  PointCloud<PointNormal> output;
  surface.process(output);
  seconds = surface.getReport().seconds;
  PolygonMesh polygons;
  if (with_mesh) surface.getMesh(polygons);
  if (!surface.getError().empty()) throw std::runtime_error(surface.getError());
  points = toPoints(output);
  sharpness = surface.getSharpness();
  labels = surface.getLabels();
  skeleton = surface.getSkeleton();
  mesh = toTriangleMesh(polygons);
}

std::array<std::size_t, 3> ReconstructedPart::countFeatures() const {
  return {skeleton.curves.size(), skeleton.corners.size(), std::ranges::max(labels)};
}

TriangleMesh toTriangleMesh(const PolygonMesh& mesh) {
  TriangleMesh result;
  if (!mesh.polygons.empty()) result.vertices = toPoints(mesh.cloud);
  for (const Vertices& polygon : mesh.polygons)
    std::copy_n(polygon.vertices.begin(), 3, result.triangles.emplace_back().begin());
  return result;
}

std::size_t countOpenEdges(const TriangleMesh& mesh) {
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::array<int, 2>> use_counts;
  for (const auto& face : mesh.triangles)
    for (int i = 0; i < 3; ++i)
      ++use_counts[std::minmax(face[i], face[(i + 1) % 3])][face[i] < face[(i + 1) % 3] ? 0 : 1];
  return std::count_if(use_counts.begin(), use_counts.end(),
                       [](const auto& edge) { return edge.second != std::array{1, 1}; });
}

Points getSkeletonVertices(const Skeleton& skeleton) {
  Points vertices;
  for (const Eigen::Vector3d& vertex : skeleton.vertices) vertices.push_back(vertex.cast<float>());
  return vertices;
}

NoisyPart::NoisyPart(TriangleMesh mesh, std::vector<Segment> creases, std::size_t count, float noise,
                     bool is_poisson_disk, Random& random)
    : face_patches_(labelFacesByPatch(mesh, creases)) {
  const Eigen::Matrix3f rotation = random.rotation();
  const Eigen::Affine3f pose =
      Eigen::Translation3f(computeBoundingBox(mesh).diagonal().norm() * random.normal3()) *
      Eigen::Affine3f(rotation);
  surface_ = std::make_unique<Surface>(transformMesh(mesh, pose));
  clean = (is_poisson_disk ? samplePoissonDisk : sampleRandomly)(mesh, count, random);
  spacing = computeMeanSpacing(mesh, clean.size());
  noisy = addGaussianNoise(clean, noise * spacing, random);
  for (const Eigen::Vector3f& point : clean)
    true_patches_.push_back(face_patches_[surface_->findClosest(point).face]);
  for (Segment& crease : creases) crease = {pose * crease.from, pose * crease.to};
  creases_ = subdivide(creases, spacing);
}

std::vector<float> NoisyPart::computeCreaseDistances(const Points& points) const {
  const IndexList order = computeSpatialOrder(points);
  const Points closest = SegmentIndex(creases_).findClosest(gather(points, order));
  std::vector<float> distances(points.size());
  for (std::size_t i = 0; i < order.size(); ++i)
    distances[order[i]] = (closest[i] - points[order[i]]).norm() / spacing;
  return distances;
}

double NoisyPart::computeEdgeError(const Points& result) const {
  constexpr float kMaxCreaseDistance = 2;  // spacings
  const std::vector<float> distances = computeCreaseDistances(clean);
  Points edge_points;
  for (std::size_t i = 0; i < clean.size(); ++i)
    if (distances[i] < kMaxCreaseDistance) edge_points.push_back(result.at(i));
  return edge_points.empty() ? 0 : std::pow(computeRmsError(edge_points), 2);
}

double NoisyPart::computeRmsError(const Points& result) const {
  return std::sqrt(computeMeanSquaredDistance(result, *surface_)) / spacing;
}

double NoisyPart::computeMeshError(const TriangleMesh& mesh) const {
  Points points = mesh.vertices;
  for (std::size_t face = 0; face < mesh.triangles.size(); ++face)
    points.emplace_back((getCorner(mesh, face, 0) + getCorner(mesh, face, 1) + getCorner(mesh, face, 2)) / 3);
  return computeRmsError(points);
}

double NoisyPart::computeCreaseError(const Points& points) const {
  double sum = 0;
  for (const float distance : computeCreaseDistances(points))
    sum += distance * distance / static_cast<double>(points.size());
  return std::sqrt(sum);
}

std::pair<double, double> NoisyPart::computeCurveScores(const Skeleton& skeleton) const {
  const Points vertices = getSkeletonVertices(skeleton);
  std::vector<Segment> detected;
  for (const Indices& curve : skeleton.curves)
    for (std::size_t i = 1; i < curve.size(); ++i)
      detected.push_back({vertices[curve[i - 1]], vertices[curve[i]]});
  return {computeMatchedFraction(detected, creases_, spacing),
          computeMatchedFraction(creases_, detected, spacing)};
}

double NoisyPart::computePatchScore(const std::vector<std::uint32_t>& labels) const {
  std::map<std::uint32_t, double> true_sizes;
  std::map<std::uint32_t, double> detected_sizes;
  std::map<std::pair<std::uint32_t, std::uint32_t>, double> overlaps;
  for (std::size_t i = 0; i < clean.size(); ++i) {
    const std::uint32_t patch = true_patches_[i];
    ++true_sizes[patch];
    ++detected_sizes[labels[i]];
    if (labels[i] != 0) ++overlaps[{patch, labels[i]}];
  }
  std::map<std::uint32_t, double> best;
  for (const auto& [pair, overlap] : overlaps)
    best[pair.first] = std::max(best[pair.first],
                                overlap / (true_sizes[pair.first] + detected_sizes[pair.second] - overlap));
  double score = 0;
  for (const auto& [patch, iou] : best) score += iou * true_sizes[patch] / static_cast<double>(clean.size());
  return score;
}

std::vector<std::uint32_t> NoisyPart::findNearestTruePatches() const {
  std::vector<std::uint32_t> labels;
  for (const Eigen::Vector3f& point : noisy)
    labels.push_back(face_patches_[surface_->findClosest(point).face] + 1);
  return labels;
}

}  // namespace pcl::learned
