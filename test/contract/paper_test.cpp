#include "geometry/patch_sampler.h"
#include "geometry/point_tree.h"
#include "support.h"

namespace pcl::learned::test {
namespace {

Points runPaperModel(const Points& points, unsigned thread_count = 0, int pass_count = 1) {
  return filterPoints(points, [&](XyzFilter& filter) {
    filter.setModel("paper");
    filter.setNumberOfThreads(thread_count);
    if (pass_count > 0) filter.setIterations(pass_count);
  });
}

TEST(Paper, HalvesTheErrorWithItsDefaultPassCount) {
  const NoisySample ring(makeTorus(0.4F), 5000, 0.7F);
  const double error = ring.computeError(runPaperModel(ring.points, 0, 0));
  EXPECT_LT(error, 0.5 * ring.computeError(ring.points));
  EXPECT_LT(error, ring.computeError(runPaperModel(ring.points)));
}

TEST(Paper, IsIndependentOfThreadsInvalidPointsDuplicatesUnitsAndOrigin) {
  const NoisySample box = makeNoisyBox(1200);
  const Points expected = runPaperModel(box.points, 1);
  Points padded = box.points;
  padded.insert(padded.end(), {box.points[7], {0, 0, 0}, {0, 0, 0}});
  padded.insert(padded.begin(), Eigen::Vector3f::Constant(kNaN));
  const Points result = runPaperModel(padded, 2);
  EXPECT_LT(computeMaxDifference({result.begin() + 1, result.end() - 3}, expected), 1e-6);
  EXPECT_EQ(Points(result.end() - 3, result.end()), (Points{result[8], {0, 0, 0}, {0, 0, 0}}));
  const Eigen::Affine3f transform = Eigen::Translation3f(900, -2000, 300) * Eigen::Scaling(1000.F);
  EXPECT_LT(computeRmsDifference(
                transformPoints(runPaperModel(transformPoints(box.points, transform)), transform.inverse()),
                expected),
            0.005 * box.spacing);
}

TEST(Paper, ADistantOutlierIsUnchangedAndDoesNotDegradeTheResult) {
  const NoisySample box = makeNoisyBox(2000);
  Points points = box.points;
  points.emplace_back(500, 0, 0);
  Points result = runPaperModel(points);
  EXPECT_EQ(result.back(), points.back());
  result.pop_back();
  EXPECT_LT(box.computeError(result), 1.1 * box.computeError(runPaperModel(box.points)));
}

TEST(PatchSampler, FollowsThePapersSamplingDistribution) {
  Random random{1};
  Points points = sampleRandomly(makeUnitSquare(), 20000, random);
  const IndexList ids = computeSpatialOrder(points);
  points = gather(points, ids);
  const PatchSampler sampler(points, ids, PointTree(points).find(points, 25), 0.05F);
  EXPECT_NEAR(sampler.getRadius(), 0.05 * std::sqrt(2), 0.001);
  for (const std::size_t point : {0, 5000, 12345}) {
    const auto distance = [&](const Eigen::Vector3f& other) { return (other - points[point]).norm(); };
    const IndexList patch_indices = sampler.findPatchIndices(point, 5000);
    EXPECT_EQ(patch_indices.size(), std::count_if(points.begin(), points.end(), [&](const auto& other) {
                return distance(other) < sampler.getRadius();
              }));
    EXPECT_EQ(sampler.findPatchIndices(point, 20),
              IndexList(patch_indices.begin(), patch_indices.begin() + 20));

    float max_distance = 0;
    for (const Eigen::Vector3f& other : points) max_distance = std::max(max_distance, distance(other));
    Eigen::Array2d sums = Eigen::Array2d::Zero();
    for (const Eigen::Vector3f& other : points)
      sums += std::max(0.05, 1 - 1.5 * distance(other) / max_distance) *
              Eigen::Array2d(distance(other) / max_distance, 1);
    double mean_distance = 0;
    for (const Eigen::Vector3f& offset : sampler.sampleGlobalOffsets(point, 10000))
      mean_distance += offset.norm() / 10000;
    EXPECT_NEAR(mean_distance, sums[0] / sums[1], 0.01);
  }
}

}  // namespace
}  // namespace pcl::learned::test
