// The topology from reconstructSurface, on solids for which it is known.
#include <pcl/surface/mls2_sharp_surface.h>

#include <map>
#include <numbers>
#include <ranges>
#include <set>

#include "geometry/crease_angle.h"
#include "metrics/part_scores.h"
#include "support.h"
#include "surface/reconstruct_surface.h"

namespace pcl::learned::test {
namespace {

SurfaceResult reconstructBlob(const PCLPointCloud2& input, const SurfaceOptions& options = {}) {
  PCLPointCloud2 output = input;
  return reconstructSurface(
      {.input = recordsOf(input), .make_output = [&](const Indices*) { return writableRecordsOf(output); }},
      options);
}

SurfaceResult reconstructPoints(const Points& points) { return reconstructBlob(makeBlob(points)); }

/// Recomputes all incidence lists from the curves, and compares them with those of `graph`.
void expectConsistentIncidence(const PatchGraph& graph) {
  using IndexSets = std::vector<std::set<index_t>>;
  IndexSets patch_curves(graph.patches.size());
  IndexSets patch_corners(graph.patches.size());
  IndexSets corner_curves(graph.corners.size());
  IndexSets corner_patches(graph.corners.size());
  for (index_t i = 0; i < std::ssize(graph.curves); ++i) {
    const PatchGraph::Curve& curve = graph.curves[i];
    ASSERT_GE(curve.vertices.size(), 2U);
    for (const index_t patch : {curve.left_patch, curve.right_patch}) patch_curves.at(patch).insert(i);
    for (const auto& [corner, vertex] : {std::pair{curve.start_corner, curve.vertices.front()},
                                         std::pair{curve.end_corner, curve.vertices.back()}}) {
      if (corner == PatchGraph::kNoCorner) continue;
      EXPECT_EQ(graph.corners.at(corner).vertex, vertex);
      corner_curves[corner].insert(i);
      corner_patches[corner].insert({curve.left_patch, curve.right_patch});
      for (const index_t patch : {curve.left_patch, curve.right_patch}) patch_corners[patch].insert(corner);
    }
  }
  for (std::size_t i = 0; i < graph.patches.size(); ++i) {
    EXPECT_EQ(graph.patches[i].label, i + 1);
    EXPECT_EQ(graph.patches[i].curves, std::ranges::to<Indices>(patch_curves[i]));
    EXPECT_EQ(graph.patches[i].corners, std::ranges::to<Indices>(patch_corners[i]));
  }
  for (std::size_t i = 0; i < graph.corners.size(); ++i) {
    EXPECT_FALSE(corner_curves[i].empty());
    EXPECT_EQ(graph.corners[i].curves, std::ranges::to<Indices>(corner_curves[i]));
    EXPECT_EQ(graph.corners[i].patches, std::ranges::to<Indices>(corner_patches[i]));
  }
}

/// Directed with a patch on their left, its curves must enter each vertex as often as they leave it.
void expectClosedBoundaryLoops(const PatchGraph& graph) {
  std::map<std::pair<index_t, index_t>, int> degree_differences;  // by patch and vertex
  for (const PatchGraph::Curve& curve : graph.curves) {
    ++degree_differences[{curve.left_patch, curve.vertices.front()}];
    --degree_differences[{curve.left_patch, curve.vertices.back()}];
    --degree_differences[{curve.right_patch, curve.vertices.front()}];
    ++degree_differences[{curve.right_patch, curve.vertices.back()}];
  }
  for (const auto& [key, difference] : degree_differences)
    EXPECT_EQ(difference, 0) << "patch " << key.first << ", vertex " << key.second;
}

/// Projects a circle of `radius` around the middle of each curve, and compares the labels on each side.
void expectPatchesOnTheirSides(const SurfaceResult& result, double radius) {
  constexpr int kQueryCount = 12;
  const PatchGraph& graph = result.patch_graph;
  for (const PatchGraph::Curve& curve : graph.curves) {
    const std::size_t middle_index = curve.vertices.size() / 2;
    const Eigen::Vector3d center = graph.vertices[curve.vertices[middle_index]];
    const Eigen::Vector3d tangent = (center - graph.vertices[curve.vertices[middle_index - 1]]).normalized();
    std::vector<Eigen::Vector3d> queries(kQueryCount);
    for (int i = 0; i < kQueryCount; ++i)
      queries[i] = center + radius * (Eigen::AngleAxisd(2 * std::numbers::pi * i / kQueryCount, tangent) *
                                      tangent.unitOrthogonal());
    std::set<std::uint32_t> left_labels;
    std::set<std::uint32_t> right_labels;
    for (const Projection& projection : result.surface->project(queries)) {
      const double left_offset =
          (projection.position - center).dot(projection.normal.cast<double>().cross(tangent));
      if (projection.label != 0 && std::abs(left_offset) > radius / 2)
        (left_offset > 0 ? left_labels : right_labels).insert(projection.label);
    }
    EXPECT_EQ(left_labels, std::set{graph.patches[curve.left_patch].label});
    EXPECT_EQ(right_labels, std::set{graph.patches[curve.right_patch].label});
  }
}

class SolidTopology : public ::testing::TestWithParam<std::size_t> {};

TEST_P(SolidTopology, HasExactCountsAndClosedOrientedBoundaries) {
  const NamedSolid solid = makeReferenceSolids().at(GetParam());
  SCOPED_TRACE(solid.name);
  Random random{14, GetParam()};
  const NoisyPart part(solid.mesh, findCreases(solid.mesh, kCreaseAngleDegrees), 15000, 0.3F, true, random);
  const SurfaceResult result = reconstructPoints(part.noisy);
  const PatchGraph& graph = result.patch_graph;
  EXPECT_EQ((std::array{graph.curves.size(), graph.corners.size(), graph.patches.size()}), solid.counts);
  EXPECT_EQ(graph.vertices, result.skeleton.vertices);
  expectConsistentIncidence(graph);
  expectClosedBoundaryLoops(graph);
  expectPatchesOnTheirSides(result, 1.5 * part.spacing);
}

INSTANTIATE_TEST_SUITE_P(PatchGraph, SolidTopology,
                         ::testing::Range<std::size_t>(0, makeReferenceSolids().size()));

TEST(PatchGraph, ABoxHasTheIncidenceOfACubeUntilTheNextRun) {
  MLS2SharpSurface<PointXYZ> mls;
  mls.setInputCloud(toPointCloud(makeNoisyBox(4000).points));
  Cloud output;
  mls.process(output);
  const PatchGraph& graph = mls.getPatchGraph();
  ASSERT_EQ(graph.patches.size(), 6U);
  ASSERT_EQ(graph.corners.size(), 8U);
  ASSERT_EQ(graph.curves.size(), 12U);
  for (const PatchGraph::Patch& patch : graph.patches) {
    EXPECT_EQ(patch.curves.size(), 4U);
    EXPECT_EQ(patch.corners.size(), 4U);
  }
  for (const PatchGraph::Corner& corner : graph.corners) {
    EXPECT_EQ(corner.curves.size(), 3U);
    EXPECT_EQ(corner.patches.size(), 3U);
  }
  std::set<std::pair<index_t, index_t>> adjacent_pairs;
  for (const PatchGraph::Curve& curve : graph.curves)
    adjacent_pairs.insert(std::minmax(curve.left_patch, curve.right_patch));
  EXPECT_EQ(adjacent_pairs.size(), 12U);

  mls.setInputCloud(nullptr);
  mls.process(output);
  EXPECT_TRUE(mls.getPatchGraph().patches.empty());
}

TEST(PatchGraph, ACylinderHasTwoLoopsWithoutCorners) {
  const PatchGraph graph =
      reconstructPoints(NoisySample(makePrism(makeRegularPolygon(128), 1.8F), 6000, 0.2F).points).patch_graph;
  ASSERT_EQ(graph.patches.size(), 3U);
  EXPECT_EQ(graph.patches[0].curves, (Indices{0, 1}));  // the lateral surface is the largest
  EXPECT_EQ(graph.patches[1].curves.size(), 1U);
  EXPECT_EQ(graph.patches[2].curves.size(), 1U);
  for (const PatchGraph::Curve& curve : graph.curves) {
    EXPECT_EQ(curve.vertices.front(), curve.vertices.back());
    EXPECT_EQ(curve.start_corner, PatchGraph::kNoCorner);
    EXPECT_EQ(curve.end_corner, PatchGraph::kNoCorner);
  }
}

TEST(PatchGraph, ACreaseBetweenOpenBordersHasTwoPatchesAndFreeEnds) {
  NoisySample roof(makeUnitSquare(), 4000, 0.15F);
  for (Eigen::Vector3f& point : roof.points) point.z() -= 0.6F * std::abs(point.y());
  const SurfaceResult result = reconstructPoints(roof.points);
  const PatchGraph& graph = result.patch_graph;
  EXPECT_EQ(graph.patches.size(), 2U);
  EXPECT_TRUE(graph.corners.empty());
  ASSERT_EQ(graph.curves.size(), 1U);
  EXPECT_NE(graph.curves[0].left_patch, graph.curves[0].right_patch);
  EXPECT_NE(graph.curves[0].vertices.front(), graph.curves[0].vertices.back());
  expectConsistentIncidence(graph);
  expectPatchesOnTheirSides(result, 2 * roof.spacing);
}

TEST(PatchGraph, AFadingCreaseHasTheSamePatchOnBothSides) {
  // The crease ends at x = 0, beyond which the sheet is flat.
  Points points = NoisySample(makeUnitSquare(), 10000, 0.15F).points;
  for (Eigen::Vector3f& point : points) point.z() -= std::abs(point.y()) * 1.2F * std::max(0.F, -point.x());
  const PatchGraph graph = reconstructPoints(points).patch_graph;
  ASSERT_EQ(graph.patches.size(), 1U);
  ASSERT_EQ(graph.curves.size(), 1U);
  EXPECT_EQ(graph.curves[0].left_patch, 0);
  EXPECT_EQ(graph.curves[0].right_patch, 0);
  EXPECT_TRUE(graph.corners.empty());
  expectConsistentIncidence(graph);
}

TEST(PatchGraph, IndicesAreGlobalAcrossDistantSites) {
  // The patch sizes of the two solids interleave, so that no site keeps its local labels.
  const NoisySample cuboid = makeNoisyBox(5000);
  const NoisySample wedge(makePrism(makeRegularPolygon(3), 1.3F), 4000, 0.2F);
  const Eigen::Vector3d wedge_offset(3e6, -1e6, 5);
  PCLPointCloud2 cloud = makeDoubleBlob(cuboid.points, {5, 5, 5});
  cloud += makeDoubleBlob(wedge.points, wedge_offset);
  const SurfaceResult result = reconstructBlob(cloud);
  const PatchGraph& graph = result.patch_graph;
  ASSERT_EQ(graph.patches.size(), 6U + 5U);
  EXPECT_EQ(graph.curves.size(), 12U + 9U);
  EXPECT_EQ(graph.corners.size(), 8U + 6U);
  expectConsistentIncidence(graph);
  expectClosedBoundaryLoops(graph);
  expectPatchesOnTheirSides(result, 1.5 * std::max(cuboid.spacing, wedge.spacing));
  for (const PatchGraph::Corner& corner : graph.corners) {
    const bool is_on_wedge = (graph.vertices[corner.vertex] - wedge_offset).norm() < 2;
    for (const index_t patch : corner.patches) {
      const auto first_record =
          std::ranges::find(result.labels, graph.patches[patch].label) - result.labels.begin();
      EXPECT_EQ(first_record >= std::ssize(cuboid.points), is_on_wedge);
    }
  }
}

TEST(ReconstructSurface, ThrowsForInvalidOptions) {
  SurfaceOptions options;
  options.max_move = -1;
  EXPECT_THROW(reconstructBlob(makeBlob(makeNoisyBox().points), options), std::invalid_argument);
}

}  // namespace
}  // namespace pcl::learned::test
