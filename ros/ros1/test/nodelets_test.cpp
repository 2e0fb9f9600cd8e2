#include <pcl_msgs/PointIndices.h>
#include <tf2_ros/static_transform_broadcaster.h>
#include <visualization_msgs/MarkerArray.h>

#include <utility>

#include "test_client.h"
#include "test_clouds.h"

namespace pcl_learned_ros::test {
namespace {

class Nodelets : public ::testing::Test {
 protected:
  Nodelets() { wall_.header.stamp = {100, 123456789}; }

  Cloud wall_ = makeWallFrame<Cloud>();
};

TEST_F(Nodelets, SubscribeLazilyAndPreserveFieldsAndHeader) {
  ASSERT_TRUE(ros::service::waitForService("/filter/set_parameters", 60000));
  const ros::Publisher input = ros::NodeHandle().advertise<Cloud>("/filter/input", 1);
  ros::WallDuration(1).sleep();
  EXPECT_EQ(input.getNumSubscribers(), 0U);
  {
    Recorder<Cloud> output("/filter/output");
    connectPublisher<Cloud>("/filter/input").publish(wall_);
    Cloud result = output.takeMessage();
    result.header.seq = 0;  // roscpp numbers what it sends to another process
    expectCleanWall(wall_, result);
  }
  EXPECT_TRUE(waitUntil([&] { return input.getNumSubscribers() == 0; }));
}

TEST_F(Nodelets, LogAnInvalidFrameOrParameterAndContinue) {
  LogRecorder log;
  Recorder<Cloud> output("/filter/output");
  const ros::Publisher input = connectPublisher<Cloud>("/filter/input");
  Cloud truncated = wall_;
  truncated.data.pop_back();
  EXPECT_TRUE(waitUntil([&] {
    return input.publish(truncated), log.containsText("size of its data");
  }));  // until the log is connected
  EXPECT_EQ(setParameter<std::string>("/filter", "model", "absent.pt"), "auto");
  EXPECT_TRUE(waitUntil([&] { return log.containsText("absent.pt"); }));
  input.publish(Cloud());
  EXPECT_TRUE(output.takeMessage().data.empty());

  EXPECT_TRUE(setParameter("/filter", "compute_normals", true));
  input.publish(wall_);
  EXPECT_LT(computeRmsError(output.takeMessage(), "normal_z", -1), 0.02);
  setParameter("/filter", "compute_normals", false);
}

TEST_F(Nodelets, PublishARowStepThatMatchesTheData) {
  Recorder<Cloud> output("/filter/output");
  const ros::Publisher input = connectPublisher<Cloud>("/filter/input");
  for (const std::uint32_t stale_row_step : {0U, wall_.point_step, 2 * wall_.row_step}) {
    Cloud stale = wall_;
    stale.row_step = stale_row_step;
    input.publish(stale);
    EXPECT_EQ(output.takeMessage().row_step, wall_.row_step) << "input row_step " << stale_row_step;
  }
}

TEST_F(Nodelets, DropOldFramesUnderLoad) {
  constexpr std::uint32_t kFrameCount = 40;
  Recorder<Cloud> output("/filter/output");
  const ros::Publisher input = connectPublisher<Cloud>("/filter/input");
  auto cube = makeNoisyCube<Cloud>(30000);
  for (cube.header.stamp.sec = 1; cube.header.stamp.sec <= kFrameCount; ++cube.header.stamp.sec)
    input.publish(cube);
  ASSERT_TRUE(waitUntil(
      [&] { return !output.messages.empty() && output.messages.back().header.stamp.sec == kFrameCount; }));
  EXPECT_LT(output.messages.size(), kFrameCount / 2);
}

TEST_F(Nodelets, SelectByIndices) {
  pcl_msgs::PointIndices indices;
  indices.header = wall_.header;
  indices.indices = {2000, 5};
  Recorder<Cloud> output("/selecting/output");
  const ros::Publisher input = connectPublisher<Cloud>("/selecting/input");
  const ros::Publisher selection = connectPublisher<pcl_msgs::PointIndices>("/selecting/indices");
  input.publish(wall_);
  selection.publish(indices);
  const std::vector<float> found = readField(output.takeMessage(), "x");
  ASSERT_EQ(found.size(), 2U);
  for (std::size_t i = 0; i < 2; ++i) EXPECT_NEAR(found[i], readField(wall_, "x")[indices.indices[i]], 0.001);

  indices.header.stamp = {1, 0};
  Recorder<Cloud> latched("/latched/output");
  const ros::Publisher once = connectPublisher<pcl_msgs::PointIndices>("/latched/indices");
  const ros::Publisher stream = connectPublisher<Cloud>("/latched/input");
  once.publish(indices);
  EXPECT_TRUE(waitUntil([&] { return stream.publish(wall_), !latched.messages.empty(); }));
  EXPECT_EQ(latched.takeMessage().width, 2U);
}

TEST_F(Nodelets, TakeTheViewpointAndTheOutputFrameFromTf) {
  std::vector<geometry_msgs::TransformStamped> poses(2);
  poses[0].header.frame_id = poses[1].header.frame_id = "sensor";
  poses[0].child_frame_id = "eye";  // behind the wall
  poses[0].transform.translation.z = 3;
  poses[0].transform.rotation.w = 1;
  poses[1].child_frame_id = "world";  // upside down
  poses[1].transform.translation.z = 5;
  poses[1].transform.rotation.x = 1;
  tf2_ros::StaticTransformBroadcaster broadcaster;
  broadcaster.sendTransform(poses);
  Recorder<Cloud> output("/posed/output");
  const ros::Publisher input = connectPublisher<Cloud>("/posed/input");
  wall_.width *= std::exchange(wall_.height, 1);
  EXPECT_TRUE(waitUntil([&] { return input.publish(wall_), !output.messages.empty(); }));
  const Cloud result = output.takeMessage();
  EXPECT_EQ(result.header.frame_id, "world");
  EXPECT_EQ(result.header.stamp, wall_.header.stamp);
  EXPECT_LT(computeRmsError(result, "z", 4), kNoise / 3);
  EXPECT_LT(computeRmsError(result, "normal_z", -1), 0.02);
}

TEST_F(Nodelets, ChainBetweenPclRosFilterAndSegmentation) {
  Recorder<pcl_msgs::PointIndices> inliers("/plane/inliers");
  const ros::Publisher input = connectPublisher<Cloud>("/crop/input");
  EXPECT_TRUE(waitUntil([&] { return input.publish(wall_), !inliers.messages.empty(); }));
  // Only 38% of the noisy points lie within half a standard deviation.
  EXPECT_NEAR(inliers.takeMessage().indices.size(), wall_.width * wall_.height / 2.0, 100);
}

TEST_F(Nodelets, PublishTheSurfaceAndItsSkeleton) {
  Recorder<Cloud> output("/surface/output");
  Recorder<visualization_msgs::MarkerArray> skeleton("/surface/skeleton");
  const ros::Publisher input = connectPublisher<Cloud>("/surface/input");
  auto cube = makeNoisyCube<Cloud>();
  cube.header = wall_.header;
  input.publish(cube);
  EXPECT_EQ(readField(output.takeMessage(), "sharpness").size(), cube.width);
  const auto markers = skeleton.takeMessage().markers;
  EXPECT_EQ(markers.at(0).header, cube.header);
  EXPECT_GT(markers.at(0).points.size(), 24U);
  EXPECT_EQ(markers.at(1).points.size(), 8U);
  input.publish(wall_);
  EXPECT_EQ(skeleton.takeMessage().markers.at(1).action, visualization_msgs::Marker::DELETE);
}

}  // namespace
}  // namespace pcl_learned_ros::test

int main(int argc, char** argv) {
  ::testing::InitGoogleTest(&argc, argv);
  ros::init(argc, argv, "nodelets_test");
  const ros::NodeHandle node;
  return RUN_ALL_TESTS();
}
