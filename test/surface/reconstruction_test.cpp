#include "base/statistics.h"
#include "geometry/crease_angle.h"
#include "geometry/point_tree.h"
#include "metrics/part_scores.h"
#include "support.h"

namespace pcl::learned::test {
namespace {

class Solids : public ::testing::TestWithParam<std::size_t> {};

TEST_P(Solids, GiveExactCountsAndAClosedMeshThatFollowsTheCurves) {
  const NamedSolid solid = makeReferenceSolids().at(GetParam());
  SCOPED_TRACE(solid.name);
  Random random{14, GetParam()};
  const NoisyPart part(solid.mesh, findCreases(solid.mesh, kCreaseAngleDegrees), 15000, 0.3F, true, random);
  const ReconstructedPart result(part.noisy, true);
  EXPECT_EQ(result.countFeatures(), solid.counts);
  EXPECT_GT(part.computePatchScore(result.labels), 0.93);
  EXPECT_EQ(countOpenEdges(result.mesh), 0U);
  EXPECT_LT(part.computeMeshError(result.mesh), 0.07);
  if (solid.counts[0] == 0) return;
  EXPECT_LT(part.computeCreaseError(getSkeletonVertices(result.skeleton)), 0.15);
  EXPECT_LT(part.computeEdgeError(result.points), part.computeEdgeError(filterPoints(part.noisy)));
  const auto [precision, recall] = part.computeCurveScores(result.skeleton);
  EXPECT_GT(std::min(precision, recall), 0.99);

  const Surface mesh(result.mesh);
  const Points vertices = getSkeletonVertices(result.skeleton);
  EXPECT_LT(std::sqrt(computeMeanSquaredDistance(vertices, mesh)), 0.1 * part.spacing);
  for (const index_t corner : result.skeleton.corners)
    EXPECT_LT((mesh.findClosest(vertices[corner]).point - vertices[corner]).norm(), 0.01 * part.spacing);
}

INSTANTIATE_TEST_SUITE_P(SharpSurface, Solids,
                         ::testing::Range<std::size_t>(0, makeReferenceSolids().size()));

TEST(SharpSurface, PreservesAStepsHeightAndSeparatesItsLevels) {
  const NoisySample step(makeStepMesh(0.03F), 10300, 0.25F);
  const ReconstructedPart result(step.points, false);
  std::array<std::vector<float>, 2> heights;
  std::array<std::vector<std::uint32_t>, 2> labels;
  for (std::size_t i = 0; i < step.points.size(); ++i) {
    const float x = result.points[i].x();
    if (std::abs(std::abs(x) - 0.015F) > 0.005F) continue;
    heights[x > 0 ? 1 : 0].push_back(result.points[i].z());
    labels[x > 0 ? 1 : 0].push_back(result.labels[i]);
  }
  EXPECT_NEAR(median(heights[1]) - median(heights[0]), 0.03, 0.0015);
  EXPECT_EQ(std::minmax({median(labels[0]), median(labels[1])}), std::pair(1U, 2U));
}

TEST(SharpSurface, AnOpenBorderIsNotACreaseAndLargeHolesStayOpen) {
  Points points;
  for (const Eigen::Vector3f& point : NoisySample(makeUnitSquare(), 6000, 0.3F).points)
    if (point.head<2>().norm() > 0.08F) points.push_back(point);
  const ReconstructedPart result(points, true);
  EXPECT_EQ(result.countFeatures(), (std::array<std::size_t, 3>{0, 0, 1}));
  EXPECT_LT(std::ranges::max(result.sharpness), 0.3);
  EXPECT_NEAR(computeArea(result.mesh), 1 - kPi * 0.08 * 0.08, 0.04);
  EXPECT_GT(Surface(result.mesh).findClosest(Eigen::Vector3f::Zero()).point.norm(), 0.06);
}

TEST(SharpSurface, SeparatesTheTwoSidesOfAThinWall) {
  const NoisySample plate(makeBox({1, 1, 0.025F}), 14000, 0.2F);  // two spacings thick
  const ReconstructedPart result(plate.points, false);
  std::array<std::set<std::uint32_t>, 2> labels;
  for (std::size_t i = 0; i < plate.points.size(); ++i) {
    if (plate.points[i].head<2>().cwiseAbs().maxCoeff() > 0.44F) continue;
    ASSERT_NEAR(result.points[i].z(), std::copysign(0.0125, plate.points[i].z()), 0.002);
    ASSERT_LT(result.sharpness[i], 0.1);
    labels[plate.points[i].z() > 0 ? 1 : 0].insert(result.labels[i]);
  }
  EXPECT_EQ(labels[0].size() + labels[1].size(), 2U);
  EXPECT_NE(labels[0], labels[1]);
}

TEST(SharpSurface, AFadingCreaseHasAFreeEnd) {
  // A roof whose ridge along x flattens out. Its crease angle is 30 degrees at x = 0.12.
  Points points = NoisySample(makeUnitSquare(), 10000, 0.15F).points;
  for (Eigen::Vector3f& point : points) point.z() -= std::abs(point.y()) * 0.7F * (0.5F - point.x());
  const ReconstructedPart result(points, false);
  ASSERT_EQ(result.skeleton.curves.size(), 1U);
  EXPECT_TRUE(result.skeleton.corners.empty());
  const Eigen::AlignedBox3f extent = computeBoundingBox(getSkeletonVertices(result.skeleton));
  EXPECT_LT(extent.min().x(), -0.46);
  EXPECT_NEAR(extent.max().x(), 0.12, 0.12);
  EXPECT_LT(extent.sizes().y(), 0.015);
}

TEST(SharpSurface, SharpnessFallsLinearlyFromACreaseAndQueriesAreProjected) {
  const NoisySample solid(makeBox({1, 1, 1}), 15000, 0.2F);
  MLS2SharpSurface<PointXYZ> mls;
  mls.setInputCloud(toPointCloud(solid.points));
  Cloud output;
  mls.process(output);
  const SharpSurface::ConstPtr surface = mls.getSurface();
  for (int step = 0; step <= 30; ++step) {
    const double distance_in_spacings = 0.1 * step;
    const Projection result = surface->project(
        Eigen::Vector3d(0.5 - distance_in_spacings * solid.spacing, 0.1, 0.5 + 0.5 * solid.spacing));
    EXPECT_NEAR(result.sharpness, std::max(0.0, 1 - distance_in_spacings / 2), 0.1) << distance_in_spacings;
    EXPECT_NEAR(result.position.z(), 0.5, 0.1 * solid.spacing);
  }
  const Projection corner_projection = surface->project(Eigen::Vector3d(0.52, 0.52, 0.52));
  EXPECT_LT((corner_projection.position - Eigen::Vector3d(0.5, 0.5, 0.5)).norm(), 0.25 * solid.spacing);
  EXPECT_EQ(corner_projection.label, 0U);
  EXPECT_TRUE(std::isnan(surface->sharpness(Eigen::Vector3d(kNaN, 0, 0))));

  const std::vector<PointIndices> patches = mls.getPatches();
  ASSERT_EQ(patches.size(), 6U);
  for (std::uint32_t label = 1; label <= 6; ++label)
    EXPECT_EQ(patches[label - 1].indices.size(), std::ranges::count(mls.getLabels(), label));
}

TEST(SharpSurface, SharpnessAboveACreaseIsIndependentOfTheNearestPatch) {
  const NoisySample solid(makeBox({1, 1, 1}), 8000, 0.2F);
  MLS2SharpSurface<PointXYZ> mls;
  mls.setInputCloud(toPointCloud(solid.points));
  Cloud output;
  mls.process(output);
  for (int step = -30; step <= 30; ++step) {
    const double outside = 0.5 + 0.5 * solid.spacing;
    const double past_crease = 0.5 + 0.05 * solid.spacing;
    for (const Eigen::Vector3d& query : {Eigen::Vector3d(past_crease, 0.01 * step, outside),
                                         Eigen::Vector3d(outside, 0.01 * step, past_crease)})
      EXPECT_GT(mls.getSurface()->sharpness(query), 0.9) << query.transpose();
  }
}

TEST(SharpSurface, MeshesAnExactPlaneThroughTheOrigin) {
  const Points plane = NoisySample(makeUnitSquare(), 2000, 0).points;
  for (int axis = 0; axis < 3; ++axis) {
    Points points = plane;
    for (Eigen::Vector3f& point : points) std::swap(point[axis], point[2]);
    MLS2SharpSurface<PointXYZ> mls;
    mls.setInputCloud(toPointCloud(points));
    PolygonMesh mesh;
    mls.reconstruct(mesh);
    TriangleMesh result{toPoints(mesh.cloud), {}};
    for (const Vertices& polygon : mesh.polygons)
      result.triangles.push_back({static_cast<std::uint32_t>(polygon.vertices[0]),
                                  static_cast<std::uint32_t>(polygon.vertices[1]),
                                  static_cast<std::uint32_t>(polygon.vertices[2])});
    EXPECT_NEAR(computeArea(result), 1, 0.08) << axis;
  }
}

TEST(SharpSurface, UpsamplingAddsPointsOnCreasesAndCorners) {
  const NoisySample solid = makeNoisyBox(6000);
  const auto input = toPointCloud<PointXYZI>(solid.points);
  for (std::size_t i = 0; i < input->size(); ++i) (*input)[i].intensity = static_cast<float>(i);
  MLS2SharpSurface<PointXYZI, PointXYZINormal> mls;
  mls.setInputCloud(input);
  PointCloud<PointXYZINormal> original;
  PointCloud<PointXYZINormal> upsampled;
  mls.process(original);
  mls.setUpsamplingFactor(4);
  mls.process(upsampled);
  ASSERT_EQ(upsampled.size(), 4 * input->size());
  const Points points = toPoints(upsampled);
  EXPECT_EQ(Points(points.begin(), points.begin() + static_cast<std::ptrdiff_t>(original.size())),
            toPoints(original));
  EXPECT_LT(solid.computeError(points), 0.08);
  for (std::size_t i = 0; i < upsampled.size(); ++i) {
    ASSERT_EQ(upsampled[i].intensity, mls.getCorrespondingIndices()->indices.at(i));
    ASSERT_GT(upsampled[i].getNormalVector3fMap().dot(points[i]), 0);
  }
  const Points corners = gather(getSkeletonVertices(mls.getSkeleton()), mls.getSkeleton().corners);
  EXPECT_EQ(computeSquaredDistances(corners, points), Buffer<float>(8, 0));
  EXPECT_NEAR(std::ranges::count(mls.getSharpness(), 1.F) * solid.spacing / 2, 9.6,
              0.5);  // the total crease length
}

TEST(SharpSurface, OutputIsBoundedForCloudsWithoutASurface) {
  Random random{15};
  for (const Eigen::Vector3f& shape : Points{{1, 1, 1}, {1, 0.001F, 0.001F}, {1, 0.02F, 0}}) {
    Points points(1500);
    for (Eigen::Vector3f& point : points) point = shape.cwiseProduct(random.uniform3(1, 2));
    const ReconstructedPart result(points, true);
    for (const Points& part : {result.points, result.mesh.vertices, getSkeletonVertices(result.skeleton)})
      for (const Eigen::Vector3f& point : part) ASSERT_LT(point.norm(), 5);
  }
}

}  // namespace
}  // namespace pcl::learned::test
