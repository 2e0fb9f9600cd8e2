// Each stage in isolation, mostly on a noise-free proxy for which the expected values are known analytically.
#include <numbers>

#include "geometry/crease_angle.h"
#include "metrics/part_scores.h"
#include "model/model_store.h"
#include "support.h"
#include "surface/contour.h"
#include "surface/curve_graph.h"
#include "surface/patches.h"
#include "surface/point_sharpness.h"

namespace pcl::learned::test {
namespace {

/// A mesh's exact points, normals and sharpness, as a perfect filter and network would give them.
struct ExactProxy {
  ExactProxy(const TriangleMesh& mesh, std::size_t count) : sample(mesh, count, 0), proxy(makeProxy(sample)) {
    const Points closest = SegmentIndex(subdivide(findCreases(mesh, kCreaseAngleDegrees), sample.spacing))
                               .findClosest(proxy.sharp.positions);
    for (std::size_t i = 0; i < proxy.size(); ++i)
      sharpness.push_back(
          convertDistanceToSharpness((closest[i] - proxy.sharp.positions[i]).norm() / sample.spacing));
  }

  static Proxy makeProxy(const NoisySample& sample) {
    DenoiseResult exact{{gather(sample.points, computeSpatialOrder(sample.points)), {}},
                        std::vector<std::uint8_t>(sample.points.size())};
    for (const Eigen::Vector3f& point : exact.surface.positions)
      exact.surface.normals.push_back(sample.surface.findClosest(point).normal);
    return {exact.surface.positions,
            exact,
            {exact.surface.normals, {}, Eigen::Vector3f::Zero(), false},
            findNeighborsInSpatialOrder};
  }

  std::size_t findNearestIndex(const Eigen::Vector3f& point) const {
    return PointTree(proxy.sharp.positions).find({point}, 1).indices[0];
  }

  NoisySample sample;
  Proxy proxy;
  std::vector<float> sharpness;
};

/// A unit cube with a spacing of 0.025.
ExactProxy makeCube() { return {makeBox({1, 1, 1}), 9600}; }

TEST(RadialGrid, PreservesArcLengthOnASphere) {
  const ExactProxy ball(makeSphere(100, 200), 3000);
  const RadialGrid grid(ball.proxy, 5, 1);
  for (const auto& spoke : grid.spokes) {
    for (int ring = 0; ring < kRingCount; ++ring) {
      EXPECT_NEAR(spoke[ring].point.norm(), 1, 0.01);
      EXPECT_NEAR(std::acos(spoke[ring].point.normalized().dot(ball.proxy.sharp.positions[5])),
                  kRingRadii[ring], 0.02);
    }
  }
}

TEST(RadialGrid, CrossesACreaseAndStopsAtAnOpenBorder) {
  const ExactProxy solid = makeCube();
  float min_z = 1;
  for (const auto& spoke : RadialGrid(solid.proxy, solid.findNearestIndex({0.45F, 0, 0.5F}), 0.2F).spokes) {
    EXPECT_NEAR(spoke.back().point.cwiseAbs().maxCoeff(), 0.5, 0.01);
    min_z = std::min(min_z, spoke.back().point.z());
  }
  EXPECT_NEAR(min_z, 0.35, 0.03);

  const ExactProxy open_sheet(makeUnitSquare(), 1600);
  for (const auto& spoke :
       RadialGrid(open_sheet.proxy, open_sheet.findNearestIndex({0.48F, 0, 0}), 0.3F).spokes)
    EXPECT_LT(spoke.back().point.x(), 0.57);
}

TEST(AngleImage, IsZeroOnAPlaneAndSortedNearACrease) {
  const ExactProxy solid = makeCube();
  const IndexList points = {static_cast<std::uint32_t>(solid.findNearestIndex({0, 0, 0.5F})),
                            static_cast<std::uint32_t>(solid.findNearestIndex({0.47F, 0, 0.5F}))};
  const std::vector<float> images = computeAngleImages(solid.proxy, points.data(), 2);
  const float* crease_image = &images[SharpnessModel::kImageSize];
  EXPECT_LT(*std::max_element(images.data(), crease_image), 1e-4);
  for (const float* row = crease_image; row < crease_image + SharpnessModel::kImageSize; row += kSpokeCount)
    EXPECT_TRUE(std::is_sorted(row, row + kSpokeCount));
  EXPECT_NEAR(crease_image[kRingCount * kSpokeCount - 1], 2 * std::sqrt(2), 1e-3);
}

TEST(SharpnessNetwork, EstimatesCreaseDistanceAndDetectsNoCreaseOnASphere) {
  const auto model = loadOnce<SharpnessModel>("sharpness", "cpu");
  const ExactProxy solid = makeCube();
  const std::vector<float> estimates = estimateSharpness(solid.proxy, *model);
  double squared_error_sum = 0;
  for (std::size_t i = 0; i < estimates.size(); ++i)
    squared_error_sum += std::pow(estimates[i] - solid.sharpness[i], 2);
  EXPECT_LT(squared_error_sum / static_cast<double>(estimates.size()), 0.003);
  const std::vector<float> sphere_estimates = estimateSharpness(ExactProxy(makeSphere(), 800).proxy, *model);
  EXPECT_LT(std::ranges::max(sphere_estimates), 0.2);
}

TEST(OneSidedKernel, EndsAtACreaseAndHasFullRadiusElsewhere) {
  const ExactProxy solid = makeCube();
  const std::size_t center = solid.findNearestIndex({0.44F, 0, 0.5F});
  const RadialGrid grid(solid.proxy, center, 0.2F);
  const SpokeExtents extents = findBarriers(solid.proxy, solid.sharpness, grid);
  const auto [shortest, longest] = std::ranges::minmax_element(extents, {}, &SpokeExtent::length);
  EXPECT_NEAR(shortest->length, 0.5 - solid.proxy.sharp.positions[center].x(), 0.025);
  EXPECT_EQ(longest->length, 0.2F);
  const std::vector<WeightedPoint> kernel = computeKernelWeights(solid.proxy, grid, extents, 0.5F);
  EXPECT_GT(kernel.size(), 100U);
  for (const WeightedPoint& entry : kernel) EXPECT_EQ(solid.proxy.sharp.positions[entry.index].z(), 0.5F);
}

TEST(OneSidedKernel, ExcludesTheOtherLevelOfAStep) {
  const ExactProxy step(makeStepMesh(0.02F), 10000);
  const RadialGrid grid(step.proxy, step.findNearestIndex({-0.015F, 0, 0}), 0.08F);
  for (const WeightedPoint& entry :
       computeKernelWeights(step.proxy, grid, findBarriers(step.proxy, step.sharpness, grid), 0.5F))
    EXPECT_EQ(step.proxy.sharp.positions[entry.index].z(), 0);
}

TEST(Patches, StaySeparateAcrossAnUndetectedPartOfACrease) {
  ExactProxy solid(makePrism(makeRegularPolygon(8), 1), 12000);
  for (std::size_t i = 0; i < solid.proxy.size(); ++i) {
    if ((solid.proxy.sharp.positions[i] - Eigen::Vector3f::UnitX()).norm() > 4 * solid.sample.spacing)
      continue;
    solid.sharpness[i] = 0;
    solid.proxy.sharp.normals[i] = solid.proxy.smooth.normals[i];
  }
  const IndexList labels =
      segmentPatches(solid.proxy, solid.sharpness, LocalFits(solid.proxy, solid.sharpness, {}));
  EXPECT_EQ(std::ranges::max(labels), 10U);
  EXPECT_NE(labels[solid.findNearestIndex({0.85F, 0.35F, 0})],
            labels[solid.findNearestIndex({0.85F, -0.35F, 0})]);
}

TEST(PiecewiseSurface, ComputesSignedDistancesNearPatchesCreasesAndCorners) {
  const ExactProxy solid(makeReferenceSolids().at(8).mesh,
                         12000);  // L-shaped, with an reflex corner at 0.3, 0.3
  const LocalFits fits(solid.proxy, solid.sharpness, {});
  const IndexList labels = segmentPatches(solid.proxy, solid.sharpness, fits);
  Random random{3};
  Points queries;
  for (const Eigen::Vector3f& corner : solid.sample.surface.mesh().vertices)
    for (int i = 0; i < 40; ++i)
      queries.emplace_back(corner + 1.5F * solid.sample.spacing * random.uniform3(-1, 1));
  const std::vector<ProjectionResult> projections =
      PiecewiseSurface(solid.proxy, fits, labels).projectPoints(queries);
  std::size_t correct_count = 0;
  for (std::size_t i = 0; i < queries.size(); ++i) {
    const Eigen::Array3f query = queries[i];
    const bool is_inside = std::abs(query.z()) < 0.4F && query.head<2>().minCoeff() > -0.4F &&
                           query.head<2>().maxCoeff() < 1.2F && query.head<2>().minCoeff() < 0.3F;
    const float distance = (solid.sample.surface.findClosest(queries[i]).point - queries[i]).norm();
    correct_count += std::abs(projections[i].signed_distance - (is_inside ? -distance : distance)) <
                             0.1F * solid.sample.spacing
                         ? 1
                         : 0;
  }
  EXPECT_GT(correct_count, queries.size() * 97 / 100);
}

/// Appends samples at unit distances. The patch labels are for the direction from `from` to `to`.
void addLineSamples(std::vector<CreaseSample>& samples, const Eigen::Vector3f& from,
                    const Eigen::Vector3f& to, std::uint32_t left_label, std::uint32_t right_label) {
  for (const Segment& segment : subdivide({{from, to}}, 1))
    samples.push_back({segment.at(0.5F), (to - from).normalized(), {left_label, right_label}, 1, 2});
}

TEST(CurveGraph, ExtrapolatesCurvesToACorner) {
  std::vector<CreaseSample> samples;
  addLineSamples(samples, {2, 0, 0}, {20, 0, 0}, 1, 2);
  addLineSamples(samples, {0, 20, 0}, {0, 3, 0}, 1, 3);
  addLineSamples(samples, {0, 0, -1}, {0, 0, 9}, 2, 3);  // it overshoots, and has a gap
  addLineSamples(samples, {0, 0, 14}, {0, 0, 25}, 2, 3);
  const CurveGraph graph = buildCurveGraph(linkCreaseSamples(samples));
  ASSERT_EQ(graph.features.corners.size(), 1U);
  EXPECT_LT(graph.vertices[graph.features.corners[0]].norm(), 0.05);
  ASSERT_EQ(graph.features.curves.size(), 3U);
  for (const IndexList& curve : graph.features.curves)
    EXPECT_TRUE(curve.front() == graph.features.corners[0] || curve.back() == graph.features.corners[0]);
}

TEST(CurveGraph, ClosesALoopAndAddsACornerAtABranch) {
  std::vector<CreaseSample> samples;
  for (const Eigen::Vector2f& point : makeRegularPolygon(60))
    samples.push_back({{10 * point.x(), 10 * point.y(), 0}, {-point.y(), point.x(), 0}, {1, 2}, 1, 2});
  CurveGraph graph = buildCurveGraph(linkCreaseSamples(samples));
  ASSERT_EQ(graph.features.curves.size(), 1U);
  EXPECT_EQ(graph.features.curves[0].front(), graph.features.curves[0].back());
  EXPECT_TRUE(graph.features.corners.empty());

  addLineSamples(samples, {10, 0, 2}, {10, 0, 20}, 2, 2);
  graph = buildCurveGraph(linkCreaseSamples(samples));
  EXPECT_EQ(graph.features.curves.size(), 2U);
  EXPECT_EQ(graph.features.corners.size(), 1U);
}

TEST(CurveGraph, SplitsAStraightBoundaryCurveWhereAPatchChanges) {
  std::vector<CreaseSample> samples;
  addLineSamples(samples, {0, 0, 0}, {20, 0, 0}, 1, 2);
  addLineSamples(samples, {40, 0, 0}, {21, 0, 0}, 3, 1);
  const CurveGraph graph = buildCurveGraph(linkCreaseSamples(samples));
  EXPECT_EQ(graph.features.curves.size(), 1U);
  EXPECT_TRUE(graph.features.corners.empty());
  ASSERT_EQ(graph.boundaries.corners.size(), 1U);
  EXPECT_NEAR(graph.vertices[graph.boundaries.corners[0]].x(), 20.5, 0.5);
  ASSERT_EQ(graph.boundaries.curves.size(), 2U);
  for (std::size_t i = 0; i < 2; ++i) {
    const float start_x = graph.vertices[graph.boundaries.curves[i].front()].x();
    const float end_x = graph.vertices[graph.boundaries.curves[i].back()].x();
    const PatchPair expected{1, start_x + end_x < 41 ? 2U : 3U};
    EXPECT_EQ(graph.boundary_patches[i], start_x < end_x ? expected : expected.getReversed());
  }
}

TEST(CreaseAngle, ThresholdsMatchTheirAngles) {
  constexpr double kRadiansPerDegree = std::numbers::pi / 180;
  EXPECT_NEAR(kCreaseCosine, std::cos(kCreaseAngleDegrees * kRadiansPerDegree), 0.005);
  EXPECT_NEAR(kLocalCreaseCosine, std::cos(kLocalCreaseAngleDegrees * kRadiansPerDegree), 0.005);
  EXPECT_NEAR(kPatchMergeChord, 2 * std::sin(kPatchMergeAngleDegrees / 2 * kRadiansPerDegree), 0.0005);
}

TEST(Contour, IsClosedAndOrientedOutwardForAnyField) {
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    Random random{13, seed};
    const float roughness = 2.F * static_cast<float>(seed);
    const TriangleMesh result =
        extractIsosurface({{6, 0.5F, 0.5F}, {5.5F, 0.5F, 0.5F}}, 1, [&](const Points& nodes) {
          std::vector<FieldValue> values;
          for (const Eigen::Vector3f& node : nodes)
            values.push_back({node.norm() - 6.2F + roughness * random.uniform(-1, 1), true});
          return values;
        });
    const TriangleMesh mesh{result.vertices, result.triangles};
    ASSERT_GT(mesh.triangles.size(), 500U);
    EXPECT_EQ(countOpenEdges(mesh), 0U);
    double volume = 0;
    for (std::size_t face = 0; face < mesh.triangles.size(); ++face)
      volume += computeAreaVector(mesh, face).dot(getCorner(mesh, face, 0)) / 3;
    EXPECT_GT(volume, 900);
  }
}

}  // namespace
}  // namespace pcl::learned::test
