#include <pcl/search/kdtree.h>
#include <pcl/search/organized.h>

#include <atomic>

#include "denoise/denoise_cloud.h"
#include "geometry/point_tree.h"
#include "support.h"

namespace pcl::learned::test {
namespace {

struct CountingTree : search::KdTree<PointXYZ> {
  int nearestKSearch(const PointXYZ& point, int k, Indices& indices,
                     std::vector<float>& distances) const override {
    ++call_count;
    return search::KdTree<PointXYZ>::nearestKSearch(point, k, indices, distances);
  }
  mutable std::atomic<std::size_t> call_count = 0;
};

TEST(FilterOptions, PclsKdTreeIsUsedAndGivesTheSameResult) {
  for (const std::size_t count : {100, 3000}) {
    const NoisySample solid = makeNoisyBox(count);
    const auto tree = std::make_shared<CountingTree>();
    const Points result =
        filterPoints(solid.points, [&](XyzFilter& filter) { filter.setSearchMethod(tree); });
    EXPECT_GT(tree->call_count, solid.points.size());
    EXPECT_LT(computeMaxDifference(result, filterPoints(solid.points)), 0.001 * solid.spacing);
    EXPECT_EQ(toPoints(*tree->getInputCloud()), solid.points);
  }
}

TEST(FilterOptions, AnOrganizedSearchIsReplacedByTheBuiltInOne) {
  const Points points = makeNoisyBox().points;
  const auto search = std::make_shared<search::OrganizedNeighbor<PointXYZ>>();
  EXPECT_EQ(filterPoints(points, [&](XyzFilter& filter) { filter.setSearchMethod(search); }),
            filterPoints(points));
}

TEST(FilterOptions, EachIterationStartsFromTheLastResult) {
  const NoisySample solid = makeNoisyBox();
  const Points once = filterPoints(solid.points);
  const Points twice = filterPoints(solid.points, [](XyzFilter& filter) { filter.setIterations(2); });
  EXPECT_LT(computeRmsDifference(twice, filterPoints(once)), 0.1 * computeRmsDifference(twice, once));
}

TEST(FilterOptions, RejectsZeroIterationsAndPreservesACloudFilteredInPlaceThroughTheBaseClass) {
  const Points points = makeNoisyBox().points;
  const auto cloud = toPointCloud(points);
  XyzFilter filter;
  filter.setIterations(0);
  filter.setInputCloud(cloud);
  static_cast<Filter<PointXYZ>&>(filter).filter(*cloud);
  EXPECT_CONTAINS(filter.getError(), "iterations");
  EXPECT_EQ(toPoints(*cloud), points);
}

double computeSpacingVariation(const Points& points) {
  const Neighbors neighbors = findNearestNeighbors(points, points, 2);
  Eigen::ArrayXd distances(points.size());
  for (std::size_t i = 0; i < points.size(); ++i)
    distances(static_cast<Eigen::Index>(i)) = std::sqrt(neighbors.getSquaredDistances(i)[1]);
  return std::sqrt((distances / distances.mean() - 1).square().mean());
}

TEST(FilterOptions, EvenSpacingResamplesAlongTheSurface) {
  const NoisySample ball(makeSphere(100, 200), 5000, 0.7F);
  const Points default_result = filterPoints(ball.points);
  const Points resampled = filterPoints(ball.points, [](XyzFilter& filter) { filter.setEvenSpacing(true); });
  EXPECT_LT(computeSpacingVariation(resampled), 0.4 * computeSpacingVariation(default_result));
  EXPECT_LT(ball.computeError(resampled), 1.1 * ball.computeError(default_result));
}

TEST(FilterOptions, EvenSpacingDoesNotGrowAnOpenBoundary) {
  const NoisySample open(makeUnitSquare(), 3000, 0);
  EXPECT_LT(
      open.computeError(filterPoints(open.points, [](XyzFilter& filter) { filter.setEvenSpacing(true); })),
      0.06);
}

TEST(DenoiseCloud, EqualsThePclClassAndThrowsForInvalidArguments) {
  const Points points = makeNoisyBox().points;
  const Cloud::Ptr input = toPointCloud(points);
  Cloud output = *input;
  const FilterView view{recordsOf(*input), writableRecordsOf(output)};
  const FilterResult result = denoiseCloud(view, {});
  EXPECT_EQ(toPoints(output), filterPoints(points));
  EXPECT_EQ(result.report.points, points.size());

  FilterOptions options;
  options.iterations = 0;
  EXPECT_CONTAINS(captureErrorMessage([&] { denoiseCloud(view, options); }), "iterations");
  Cloud short_output(5, 1);
  EXPECT_CONTAINS(
      captureErrorMessage([&] { denoiseCloud({view.input, writableRecordsOf(short_output)}, {}); }),
      "records, got 5");
}

TEST(FilterOptions, ProgressRisesToOne) {
  std::vector<double> fractions;
  filterPoints(makeNoisyBox().points, [&](XyzFilter& filter) {
    filter.setProgressCallback([&](double fraction) { fractions.push_back(fraction); });
  });
  ASSERT_GT(fractions.size(), 5U);
  EXPECT_TRUE(std::is_sorted(fractions.begin(), fractions.end()));
  EXPECT_EQ(fractions.back(), 1);
}

}  // namespace
}  // namespace pcl::learned::test
