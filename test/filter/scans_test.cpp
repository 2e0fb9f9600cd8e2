#include <pcl/filters/statistical_outlier_removal.h>
#include <pcl/surface/mls2_sharp_surface.h>

#include "metrics/simulated_scans.h"
#include "support.h"
#include "synthetic/street.h"

namespace pcl::learned::test {
namespace {

using Eigen::Vector3f;

class Scans : public ::testing::Test {
 protected:
  Points makeSweep(const Surface& scene, int ring_count, const Vector3f& origin = Vector3f::Zero()) {
    return selectFinitePoints(simulateSweep(scene, ring_count, 900, 0.02F, random_, origin));
  }
  static double computeErrorRatio(const Points& result, const Points& input, const Surface& scene) {
    return std::sqrt(computeMeanSquaredDistance(result, scene) / computeMeanSquaredDistance(input, scene));
  }
  Cloud removeOutliers(const Points& points) {
    Cloud output;
    filter_.setRemoveOutliers(true);
    filter_.setInputCloud(toPointCloud(points));
    filter_.filter(output);
    return output;
  }

  Random random_{1};
  XyzFilter filter_;
  const Surface room_{makeRoomWithBox()};
};

TEST_F(Scans, ASweepIsDenoisedAlongItsRays) {
  for (const int ring_count : {16, 64}) {
    const Points input = makeSweep(room_, ring_count);
    const Points output = filterPoints(input);
    EXPECT_LT(computeErrorRatio(output, input, room_), 0.22);
    for (std::size_t i = 0; i < input.size(); ++i)
      ASSERT_LT(input[i].normalized().cross(output[i]).norm(), 1e-5);
  }
}

TEST_F(Scans, TheRaysStartAtThePosesOriginInAnyUnit) {
  const Points input = makeSweep(room_, 16);
  const Eigen::Affine3f motion =
      Eigen::Translation3f(7000, -2000, 500) * Eigen::Affine3f(1000 * random_.rotation());
  const Cloud::Ptr cloud = toPointCloud(transformPoints(input, motion));
  cloud->sensor_origin_.head<3>() = motion.translation();
  Cloud output;
  filter_.setInputCloud(cloud);
  filter_.filter(output);
  EXPECT_TRUE(filter_.getReport().along_rays);
  EXPECT_LT(computeRmsDifference(transformPoints(toPoints(output), motion.inverse()), filterPoints(input)),
            5e-4);
}

TEST_F(Scans, MergedSweepsAreDenoised) {
  Points input = makeSweep(room_, 16, {-1.5F, 1, 0});
  for (const Vector3f& point : makeSweep(room_, 16, {1, -1.2F, 0.2F})) input.push_back(point);
  EXPECT_LT(computeErrorRatio(filterPoints(input), input, room_), 0.25);
}

TEST_F(Scans, PolesWiresFoliageAndFarPointsArePreserved) {
  TriangleMesh street =
      transformMesh(makeBox({160, 160, 1}), Eigen::Affine3f(Eigen::Translation3f(0, 0, -2.2F)));
  appendMesh(appendMesh(street, makeRod({5, 1, -2}, {5, 1, 3}, 0.05F)),
             makeRod({4, -3, 0.4F}, {4, 3, 0.3F}, 0.02F));
  appendMesh(street, transformMesh(generateFoliage({1.5F, 1.5F, 1.5F}, 0.06F, random_),
                                   Eigen::Affine3f(Eigen::Translation3f(-6, 0, 0.5F))));
  const Surface scene(street);
  Points input = makeSweep(scene, 64);
  input.insert(input.end(), {{0, 70, 9}, {3, 72, 14}, {-4, 69, 11}});
  const Points output = filterPoints(input);
  EXPECT_LT(computeMaxDifference(output, input), 0.15);
  EXPECT_TRUE(std::equal(input.end() - 3, input.end(), output.end() - 3));
  for (const float side : {-1.F, 1.F}) {
    Points before;
    Points after;
    for (std::size_t i = 0; i + 3 < input.size(); ++i) {
      if (input[i].z() < -1.5F || side * input[i].x() < 0) continue;
      before.push_back(input[i]);
      after.push_back(output[i]);
    }
    EXPECT_LT(computeErrorRatio(after, before, scene), side > 0 ? 1 : 2)
        << side;  // leaves stay within twice the noise
  }
}

TEST_F(Scans, ACrownAboveCleanGroundKeepsItsVolume) {
  const NoisySample ground(makeUnitSquare(), 8000, 0.1F);
  Points input = ground.points;
  for (int leaves = 0; leaves < 2000; ++leaves)
    input.emplace_back(Vector3f(0, 0, 0.2F) + 0.09F * std::cbrt(random_.uniform()) * random_.direction());
  const Points output = filterPoints(input);
  const auto crown = [](const Points& points) { return Points(points.end() - 2000, points.end()); };
  EXPECT_LT(computeRmsDifference(crown(output), crown(input)), 0.4 * ground.spacing);
}

TEST_F(Scans, TheSurfaceFindsTheFacesOfARoom) {
  const Points clean =
      simulateScan(room_, {Vector3f::Zero(), Eigen::Matrix3f::Identity(), kPi, 1.45F, 0.024F, 0.02F});
  Points input = clean;
  for (Vector3f& point : input) point += 0.01F * random_.normal() * point.normalized();
  MLS2SharpSurface<PointXYZ, PointXYZ> surface;
  surface.setInputCloud(toPointCloud(input));
  Cloud output;
  surface.process(output);
  EXPECT_GT(computeFaceAgreement(room_, clean, surface.getLabels()), 0.95);
  EXPECT_GE(surface.getSkeleton().corners.size(), 8U);
}

TEST_F(Scans, OutliersAreKeptByDefaultAndDoNotAffectInliers) {
  const NoisySample ball(makeSphere(), 5000, 0.5F);
  Points output = filterPoints(addOutliers(ball.points, 0.02F, 3, random_));
  EXPECT_GT(output.size(), ball.points.size());
  output.resize(ball.points.size());
  EXPECT_LT(ball.computeError(output), 1.05 * ball.computeError(filterPoints(ball.points)));
}

TEST_F(Scans, OutliersAreFoundBetterThanByStatisticalRemoval) {
  const Points part = addGaussianNoise(sampleRandomly(makeFlange(), 20000, random_),
                                       0.2F * computeMeanSpacing(makeFlange(), 20000), random_);
  const Points input = addOutliers(part, 0.02F, 1.2F, random_);
  filter_.setComputeNormals(true);
  const Cloud output = removeOutliers(input);
  const Indices& removed = *filter_.getRemovedIndices();
  EXPECT_EQ(output.size() + removed.size(), input.size());
  EXPECT_EQ(filter_.getNormals()->size(), output.size());
  EXPECT_EQ(filter_.getReport().removed, removed.size());
  for (const double sigma_multiplier : {0.5, 1.0, 2.0}) {
    StatisticalOutlierRemoval<PointXYZ> statistical_filter(true);
    statistical_filter.setMeanK(8);
    statistical_filter.setStddevMulThresh(sigma_multiplier);
    statistical_filter.setInputCloud(toPointCloud(input));
    Cloud ignored;
    statistical_filter.filter(ignored);
    EXPECT_GT(computeOutlierF1(removed, part.size(), input.size()),
              computeOutlierF1(*statistical_filter.getRemovedIndices(), part.size(), input.size()));
  }
}

TEST_F(Scans, RemovedIndicesReferToTheInputUnderASelection) {
  Points input = makeNoisyBox().points;
  input[7] = {3, 3, 3};
  filter_.setIndices(std::make_shared<Indices>(Indices{9, 7, 8}));
  EXPECT_EQ(removeOutliers(input).size(), 2U);
  EXPECT_EQ(*filter_.getRemovedIndices(), Indices{7});
}

TEST_F(Scans, FarRingsAreNotOutliers) {
  const Points input = makeSweep(
      Surface(transformMesh(makeBox({200, 200, 1}), Eigen::Affine3f(Eigen::Translation3f(0, 0, -2.2F)))), 32);
  EXPECT_GT(removeOutliers(input).size(), 0.998 * input.size());
}

}  // namespace
}  // namespace pcl::learned::test
