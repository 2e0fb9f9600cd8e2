#include <pcl/common/transforms.h>
#include <pcl/filters/fast_bilateral_omp.h>
#include <pcl/surface/mls2_sharp_surface.h>

#include <numeric>

#include "base/statistics.h"
#include "metrics/simulated_scans.h"
#include "support.h"

namespace pcl::learned::test {
namespace {

class DepthFrames : public ::testing::Test {
 protected:
  Cloud runFilter(const Cloud::ConstPtr& input) {
    Cloud output;
    filter_.setInputCloud(input);
    filter_.filter(output);
    return output;
  }

  /// A box's face at two meters before a wall at three, with noise of 1 cm in front.
  Cloud::Ptr makeStepFrame() {
    Image depth = Image::Constant(camera_.height, camera_.width, 3);
    depth.block(30, 40, 50, 60) = 2;
    return toPointCloud(camera_,
                        depth.unaryExpr([&](float z) { return z + 0.0025F * z * z * random_.normal(); }));
  }

  XyzFilter filter_;
  Random random_{1};
  const Camera camera_{150, 110, 130};
  const SimulatedFrame frame_{DepthSensor::kStructuredLight, 1, 321, 243};
};

TEST_F(DepthFrames, EverySensorHasLessErrorThanWithTheBilateralFilter) {
  for (const DepthSensor sensor :
       {DepthSensor::kStructuredLight, DepthSensor::kStereo, DepthSensor::kTimeOfFlight}) {
    const SimulatedFrame frame(sensor, 2, 320, 240);
    FastBilateralFilterOMP<PointXYZ> bilateral_filter(1);
    bilateral_filter.setSigmaS(5);
    bilateral_filter.setSigmaR(0.03F);
    bilateral_filter.setInputCloud(frame.cloud);
    Cloud bilateral_output;
    bilateral_filter.filter(bilateral_output);
    EXPECT_LT(frame.computeError(runFilter(frame.cloud)), 0.7 * frame.computeError(bilateral_output));
    EXPECT_EQ(filter_.getReport().model, "depth");
  }
}

TEST_F(DepthFrames, ANoDataValueIsAHoleAsNaNIs) {
  const Cloud::Ptr input = makeStepFrame();
  const auto run_with = [&](float no_data) {
    for (std::size_t i = 0; i < input->size() / 2; ++i) (*input)[i].getVector3fMap().setConstant(no_data);
    return toPoints(runFilter(input));
  };
  const Points expected = selectFinitePoints(run_with(kNaN));
  for (const float no_data : {FLT_MAX, -9999.F}) {
    const Points result = run_with(no_data);
    EXPECT_EQ(filter_.getReport().model, "depth");
    EXPECT_EQ(result.front(), Eigen::Vector3f::Constant(no_data));
    EXPECT_TRUE(Points(result.end() - std::ssize(expected), result.end()) == expected) << no_data;
  }
}

TEST_F(DepthFrames, PointsMoveAlongTheirRaysAndHolesArePreserved) {
  frame_.cloud->at(100, 100) = frame_.cloud->at(101, 100) = PointXYZ(0, 0, 0);
  const Cloud output = runFilter(frame_.cloud);
  EXPECT_EQ(std::pair(output.width, output.height), std::pair(321U, 243U));
  EXPECT_TRUE(output.at(100, 100).getVector3fMap().isZero(0));
  for (std::size_t i = 0; i < output.size(); ++i) {
    const Eigen::Vector3f before = (*frame_.cloud)[i].getVector3fMap();
    ASSERT_EQ(before.allFinite(), output[i].getVector3fMap().allFinite());
    ASSERT_FALSE(before.normalized().cross(output[i].getVector3fMap()).norm() > 1e-5);
  }
}

TEST_F(DepthFrames, DiscontinuitiesArePreservedAndTheNoiseIsEstimated) {
  const Cloud::Ptr input = makeStepFrame();
  const Cloud output = runFilter(input);
  for (int y = 31; y < 79; ++y) {
    ASSERT_NEAR(output.at(39, y).z, 3, 0.07);  // three standard deviations
    ASSERT_NEAR(output.at(40, y).z, 2, 0.03);
  }
  EXPECT_NEAR(filter_.getReport().noise, 0.0225, 0.005);
}

TEST_F(DepthFrames, AGivenNoiseOverridesTheEstimateAndBoundsTheDisplacements) {
  filter_.setNoise(0.001);
  runFilter(makeStepFrame());
  EXPECT_NEAR(filter_.getReport().noise, 0.001, 1e-6);
  EXPECT_LT(filter_.getReport().largest_move, 0.008);
}

TEST_F(DepthFrames, TheResultIsInvariantToUnitsAxesOriginAndThreads) {
  const Points expected = selectFinitePoints(toPoints(runFilter(frame_.cloud)));
  filter_.setNumberOfThreads(3);
  EXPECT_EQ(selectFinitePoints(toPoints(runFilter(frame_.cloud))), expected);
  for (const float scale : {1e-6F, 1000.F, 1e6F}) {
    // transformPointCloud does not update the pose.
    const Eigen::Affine3f motion = Eigen::Scaling(scale) * Eigen::Translation3f(3 * random_.normal3()) *
                                   Eigen::Affine3f(random_.rotation());
    const auto input = std::make_shared<Cloud>();
    transformPointCloud(*frame_.cloud, *input, motion);
    EXPECT_LT(
        computeRmsDifference(
            transformPoints(selectFinitePoints(toPoints(runFilter(input))), motion.inverse()), expected),
        1e-4)
        << scale;
    EXPECT_EQ(filter_.getReport().model, "depth");
  }
}

TEST_F(DepthFrames, ANoiseFreeFrameIsPreserved) {
  const Cloud::Ptr clean = toPointCloud(frame_.camera, frame_.depth);
  EXPECT_LT(computeRmsDifference(toPoints(runFilter(clean)), toPoints(*clean)), 1e-4);
}

TEST_F(DepthFrames, ADuplicateMovesWithItsOriginal) {
  const Cloud::Ptr input = makeStepFrame();
  input->at(5, 5) = input->at(70, 50);
  const Cloud output = runFilter(input);
  EXPECT_EQ(output.at(5, 5).getVector3fMap(), output.at(70, 50).getVector3fMap());
  EXPECT_NE(output.at(5, 5).z, input->at(5, 5).z);
}

TEST_F(DepthFrames, AFullSelectionAndAReusedOutputGiveTheSameResultForAnyMaxMove) {
  const auto input = std::make_shared<Cloud>();
  transformPointCloud(*frame_.cloud, *input, Eigen::Affine3f(Eigen::Translation3f(1, 2, 3)));
  const Points before = selectFinitePoints(toPoints(*input));
  const auto all = std::make_shared<Indices>(input->size());
  std::iota(all->begin(), all->end(), 0);
  for (const double limit : {1e3, 0.004}) {
    filter_ = XyzFilter();
    filter_.setMaxMove(limit);
    const Points expected = selectFinitePoints(toPoints(runFilter(input)));
    const Report report = filter_.getReport();
    EXPECT_LE(computeMaxDifference(expected, before), limit);
    EXPECT_NEAR(report.largest_move, computeMaxDifference(expected, before), 1e-6);

    Cloud reused_output(input->size(), 1);
    filter_.filter(reused_output);
    EXPECT_EQ(std::tuple(reused_output.width, reused_output.height, reused_output.is_dense),
              std::tuple(321U, 243U, false));
    EXPECT_EQ(selectFinitePoints(toPoints(reused_output)), expected);

    filter_.setIndices(all);
    EXPECT_EQ(selectFinitePoints(toPoints(runFilter(input))), expected);
    EXPECT_EQ(filter_.getReport().left_alone, report.left_alone);
    EXPECT_NEAR(filter_.getReport().rms_move, report.rms_move, 1e-7);
  }
}

TEST_F(DepthFrames, OrganizedLidarAndHeightMapsAreNotFrames) {
  const Surface room(makeRoomWithBox());
  std::vector<Cloud::Ptr> clouds;
  for (const float half_turn : {kPi, 0.6F, 0.3F}) {
    const Scanner scanner{
        Eigen::Vector3f::Zero(), Eigen::Matrix3f::Identity(), half_turn, 0.2F, half_turn / 64, 0.2F / 16};
    clouds.push_back(toPointCloud(simulateScan(room, scanner)));
  }
  Points heights;
  for (int row = 0; row < 33; ++row)
    for (int column = 0; column < 128; ++column) heights.emplace_back(column, row, 0.3F * random_.normal());
  clouds.push_back(toPointCloud(heights));
  for (const Cloud::Ptr& cloud : clouds) {
    cloud->width = 128;
    cloud->height = 33;
    EXPECT_EQ(runFilter(cloud).height, 33U);
    EXPECT_EQ(filter_.getReport().model, "cloud");
  }
  filter_.setModel("depth");
  EXPECT_TRUE(runFilter(clouds[0]).empty());
  EXPECT_CONTAINS(filter_.getError(), "pinhole");
}

TEST_F(DepthFrames, NormalsFaceTheCameraAndIndicesSelect) {
  const Cloud::Ptr input = makeStepFrame();
  const Cloud unselected_output = runFilter(input);
  filter_.setComputeNormals(true);
  filter_.setIndices(std::make_shared<Indices>(Indices{50 * 150 + 70, 10 * 150 + 10}));
  const Cloud output = runFilter(input);
  ASSERT_EQ(output.size(), 2U);
  EXPECT_NEAR(output[0].z, unselected_output.at(70, 50).z, 1e-5);
  for (const Normal& normal : *filter_.getNormals()) EXPECT_LT(normal.normal_z, -0.99);
  EXPECT_NEAR(filter_.getField()->evaluate(Eigen::Vector3d(0, 0, 1.98)).distance, 0.02, 0.005);
}

TEST_F(DepthFrames, FlyingPixelsAreRemovedAndAThinPoleIsKept) {
  const Cloud::Ptr input = makeStepFrame();
  Indices flying;
  for (int y = 0; y < camera_.height; ++y) {
    input->at(120, y).getVector3fMap() = 1.5F * camera_.getRay(y, 120);
    if (y < 32 || y >= 78) continue;
    input->at(39, y).getVector3fMap() = random_.uniform(2.35F, 2.65F) * camera_.getRay(y, 39);
    flying.push_back(y * camera_.width + 39);
  }
  EXPECT_EQ(selectFinitePoints(toPoints(runFilter(input))).size(), input->size());
  filter_.setRemoveOutliers(true);
  EXPECT_EQ(runFilter(input).size(), input->size() - flying.size());
  EXPECT_EQ(*filter_.getRemovedIndices(), flying);
  filter_.setKeepOrganized(true);
  const Cloud output = runFilter(input);
  EXPECT_EQ(output.height, input->height);
  EXPECT_TRUE(std::isnan(output.at(39, 50).x));
  EXPECT_NEAR(output.at(120, 50).z, 1.5, 0.02);
}

TEST_F(DepthFrames, TheSurfaceFindsWallsFloorAndABox) {
  Camera camera{320, 240, 260};
  const Surface room(makeRoomWithBox());
  const Image depth = camera.lookAt({2, 1.5F, -0.9F}).render(room).inverse();
  const Cloud::Ptr input =
      toPointCloud(camera, depth.unaryExpr([&](float z) { return 1 / (1 / z + 0.002F * random_.normal()); }));
  MLS2SharpSurface<PointXYZ, PointXYZ> surface;
  surface.setInputCloud(input);
  Cloud output;
  surface.process(output);
  const Points truth = transformPoints(toPoints(*toPointCloud(camera, depth)), Eigen::Affine3f(camera.axes));
  EXPECT_GT(computeFaceAgreement(room, truth, surface.getLabels()), 0.93);
  EXPECT_GE(surface.getSkeleton().curves.size(), 6U);
}

}  // namespace
}  // namespace pcl::learned::test
