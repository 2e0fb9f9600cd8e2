#include <numeric>

#include "denoise/denoise.h"
#include "geometry/chunks.h"
#include "model/model_store.h"
#include "support.h"

namespace pcl::learned::test {
namespace {

TEST(FilterAccuracy, ANoiseFreeBoxStaysOnItsSurface) {
  const NoisySample clean(makeBox({1, 0.8F, 0.6F}), 5000, 0);
  EXPECT_LT(clean.computeError(filterPoints(clean.points)), 0.02);
}

TEST(FilterAccuracy, ANoisySphereDoesNotShrink) {
  const NoisySample ball(makeSphere(100, 200), 5000, 1);
  double radius = 0;
  for (const Eigen::Vector3f& point : filterPoints(ball.points))
    radius += point.norm() / static_cast<double>(ball.points.size());
  EXPECT_NEAR(radius, 1, 0.08 * ball.spacing);
}

TEST(FilterAccuracy, RemovesMostNoiseAndReportsItsStandardDeviation) {
  for (const float noise : {0.2F, 0.7F, 2.F}) {
    const NoisySample part(makeFlange(), 30000, noise);
    XyzFilter filter;
    Cloud output;
    filter.setInputCloud(toPointCloud(part.points));
    filter.filter(output);
    EXPECT_LT(part.computeError(toPoints(output)), 0.25 * noise);
    const Report& report = filter.getReport();
    EXPECT_NEAR(report.noise / part.spacing, noise, 0.15 * noise);
    EXPECT_NEAR(report.largest_move, computeMaxDifference(toPoints(output), part.points), 1e-7);
    EXPECT_NEAR(report.rms_move, computeRmsDifference(toPoints(output), part.points), 1e-5);
    EXPECT_EQ(report.points, part.points.size());
  }
}

TEST(FilterAccuracy, DenoisesASparseObjectBesideADenseOne) {
  const NoisySample sparse(makeSphere(), 2000, 0.5F);
  Points points = sparse.points;
  const Points dense =
      transformPoints(makeNoisyBox(8000).points, Eigen::Translation3f(1.5F, 0, 0) * Eigen::Scaling(0.3F));
  points.insert(points.end(), dense.begin(), dense.end());
  points = filterPoints(points);
  points.resize(sparse.points.size());
  EXPECT_LT(sparse.computeError(points), 0.15);
}

TEST(FilterAccuracy, ChunkedResultMatchesUnchunked) {
  Random random{6};
  const TriangleMesh part = makeFlange();
  Points points = subsampleNonuniformly(sampleRandomly(part, 400000, random), 1.5F, random);
  const float spacing = computeMeanSpacing(part, points.size());
  points = addGaussianNoise(points, 0.7F * spacing, random);
  const IndexList ids = computeSpatialOrder(points);
  points = gather(points, ids);
  DenoiseOptions options;
  const auto model = loadOnce<FilterModel>("cloud", "cpu");
  const Points unchunked = denoise(*model, points, ids, options).surface.positions;
  options.chunk_size = 32768;
  ASSERT_LT(Chunks(points).getChunk(0, options.chunk_size, model->getSpec().halo).members.size(),
            points.size() * 3 / 4);
  const Points chunked = denoise(*model, points, ids, options).surface.positions;
  EXPECT_LT(computeRmsDifference(chunked, unchunked), 0.0005 * spacing);
  EXPECT_LT(computeMaxDifference(chunked, unchunked), 0.03 * spacing);
}

TEST(FilterAccuracy, ResultIsIndependentOfPointOrder) {
  const NoisySample solid = makeNoisyBox();
  Points result = filterPoints({solid.points.rbegin(), solid.points.rend()});
  std::reverse(result.begin(), result.end());
  EXPECT_LT(computeMaxDifference(result, filterPoints(solid.points)), 1e-3 * solid.spacing);
}

TEST(FilterAccuracy, AnAddedPointHasOnlyALocalEffect) {
  const NoisySample solid = makeNoisyBox(40000);
  const Points expected = filterPoints(solid.points);
  Points points = solid.points;
  points.insert(points.begin(), {0.5F, 0.4F, 0.3F});
  const Points result = filterPoints(points);
  for (std::size_t i = 0; i < expected.size(); ++i) {
    if ((expected[i] - points[0]).norm() < 75 * solid.spacing) continue;
    ASSERT_LT((result[i + 1] - expected[i]).norm(), 1e-3 * solid.spacing);
  }
}

}  // namespace
}  // namespace pcl::learned::test
