#include <sys/wait.h>

#include <class_loader/class_loader.hpp>
#include <pcl_msgs/msg/point_indices.hpp>
#include <rclcpp/rclcpp.hpp>
#include <rclcpp_components/node_factory.hpp>
#include <sensor_msgs/msg/point_cloud2.hpp>
#include <tf2_msgs/msg/tf_message.hpp>
#include <visualization_msgs/msg/marker_array.hpp>

#include "test_clouds.h"
#include "test_model_file.h"

namespace pcl_learned_ros::test {
namespace {

using Cloud = sensor_msgs::msg::PointCloud2;
using Markers = visualization_msgs::msg::MarkerArray;

constexpr std::chrono::milliseconds kTimeout(60000);
/// For an event that must not occur.
constexpr std::chrono::milliseconds kShortTimeout(500);
constexpr std::chrono::milliseconds kPollInterval(10);

class Components : public ::testing::Test {
 protected:
  Components() {
    wall_.header.stamp = rclcpp::Time(100, 123456789);
    executor_.add_node(node_);
  }

  /// As a component container does.
  void loadComponent(const std::string& type, const std::vector<rclcpp::Parameter>& parameters = {},
                     bool use_intra_process = false) {
    static auto& loader = *new class_loader::ClassLoader(COMPONENTS);  // outlives every node
    component_ = loader
                     .createInstance<rclcpp_components::NodeFactory>(
                         "rclcpp_components::NodeFactoryTemplate<pcl_learned_ros::" + type + ">")
                     ->create_node_instance(rclcpp::NodeOptions()
                                                .parameter_overrides(parameters)
                                                .use_intra_process_comms(use_intra_process)
                                                .arguments({"--ros-args", "-r", "__node:=it", "-r",
                                                            "/tf_static:=/robot/tf_static"}));
    executor_.add_node(component_.get_node_base_interface());
  }

  void subscribeToOutput() {
    output_ = node_->create_subscription<Cloud>("/it/output", 100,
                                                [this](const Cloud& cloud) { results_.push_back(cloud); });
    ASSERT_TRUE(waitUntil([&] { return input_->get_subscription_count() > 0; }));
  }

  bool waitUntil(const std::function<bool()>& condition, std::chrono::milliseconds timeout = kTimeout) {
    const auto deadline = std::chrono::steady_clock::now() + timeout;
    while (!condition()) {
      if (std::chrono::steady_clock::now() > deadline) return false;
      std::this_thread::sleep_for(kPollInterval);
      executor_.spin_some();
    }
    return true;
  }

  Cloud processCloud(const Cloud& cloud) {
    results_.clear();
    input_->publish(cloud);
    EXPECT_TRUE(waitUntil([&] { return !results_.empty(); }));
    return results_.at(0);
  }

  bool setParameters(const std::vector<rclcpp::Parameter>& parameters) {
    return std::static_pointer_cast<rclcpp::Node>(component_.get_node_instance())
        ->set_parameters_atomically(parameters)
        .successful;
  }

  rclcpp::Node::SharedPtr node_ = std::make_shared<rclcpp::Node>("components_test");
  rclcpp_components::NodeInstanceWrapper component_;
  rclcpp::executors::SingleThreadedExecutor executor_;
  rclcpp::Publisher<Cloud>::SharedPtr input_ = node_->create_publisher<Cloud>("/it/input", 100);
  rclcpp::Subscription<Cloud>::SharedPtr output_;
  std::vector<Cloud> results_;
  Cloud wall_ = makeWallFrame<Cloud>();
};

TEST_F(Components, SubscribeLazilyAndPreserveFieldsAndHeader) {
  loadComponent("SDFLearnedFilter");
  EXPECT_FALSE(waitUntil([&] { return input_->get_subscription_count() > 0; }, kShortTimeout));
  subscribeToOutput();
  expectCleanWall(wall_, processCloud(wall_));
  output_.reset();
  EXPECT_TRUE(waitUntil([&] { return input_->get_subscription_count() == 0; }));
}

TEST_F(Components, ContinueAfterAnInvalidFrameOrParameter) {
  loadComponent("SDFLearnedFilter", {{"max_move", 1}});
  subscribeToOutput();
  Cloud truncated = wall_;
  truncated.data.pop_back();
  input_->publish(truncated);
  EXPECT_FALSE(waitUntil([&] { return !results_.empty(); }, kShortTimeout));
  EXPECT_FALSE(setParameters({{"iterations", -1}}));
  EXPECT_TRUE(setParameters({{"compute_normals", true}}));
  EXPECT_LT(computeRmsError(processCloud(wall_), "normal_z", -1), 0.02);
}

TEST_F(Components, RefuseToStartWithAnInvalidParameter) {
  const std::vector<rclcpp::Parameter> cases = {
      {"model", "misspelled"},
      {"threads", "many"},
      {"threads", std::int64_t{1} << 32},
      {"output_frame", std::vector<std::string>{"map"}},
      {"max_queue_size", 0},
      {"lazy", 1},
      {"qos_overrides./it/input.subscription.reliability", "misspelled"},
      {"qos_overrides./it/output.publisher.depth", -1},
      {"qos_overrides./it/output.publisher.deadline", 1}};
  for (const rclcpp::Parameter& parameter : cases) {
    try {
      loadComponent("SDFLearnedFilter", {parameter});
      FAIL() << "expected an exception for " << parameter.get_name();
    } catch (const std::invalid_argument& error) {
      const std::string message = error.what();
      EXPECT_NE(message.find(parameter.get_name()), std::string::npos) << message;
      EXPECT_NE(message.find(parameter.value_to_string()), std::string::npos) << message;
    }
  }
  EXPECT_TRUE(waitUntil([&] { return node_->count_publishers("/it/output") == 0; }));
}

TEST(Program, ExitsWithFailureOnAnInvalidParameter) {
  // NOLINTNEXTLINE(bugprone-command-processor): the command is a constant
  const int status = std::system("timeout 1m '" FILTER_PROGRAM "' --ros-args -p max_move:=-0.5");
  EXPECT_TRUE(WIFEXITED(status) && WEXITSTATUS(status) == EXIT_FAILURE) << status;
}

TEST_F(Components, AcceptAModelPathOnlyAtStartup) {
  const WatchedModelFile startup_model("cloud");
  const WatchedModelFile other_model("cloud");
  loadComponent("SDFLearnedFilter", {{"model", startup_model.getPath()}});
  EXPECT_FALSE(setParameters({{"model", other_model.getPath()}}));
  EXPECT_FALSE(setParameters({{"model", other_model.getPath()}, {"model", "cloud"}}));
  EXPECT_FALSE(other_model.wasOpened());
  EXPECT_TRUE(setParameters({{"model", "depth"}}));
  EXPECT_TRUE(setParameters({{"model", startup_model.getPath()}}));
}

TEST_F(Components, ApplyQosOverridesToEachLazySubscription) {
  loadComponent("SDFLearnedFilter", {{"qos_overrides./it/input.subscription.reliability", "reliable"},
                                     {"qos_overrides./it/output.publisher.durability", "transient_local"}});
  for (int round = 0; round < 2; ++round) {
    subscribeToOutput();
    EXPECT_TRUE(waitUntil([&] {
      const auto subscriptions = node_->get_subscriptions_info_by_topic("/it/input");
      return subscriptions.size() == 1 &&
             subscriptions[0].qos_profile().reliability() == rclcpp::ReliabilityPolicy::Reliable;
    }));
    output_.reset();
    ASSERT_TRUE(waitUntil([&] { return input_->get_subscription_count() == 0; }));
  }
  EXPECT_EQ(node_->get_publishers_info_by_topic("/it/output").at(0).qos_profile().durability(),
            rclcpp::DurabilityPolicy::TransientLocal);
}

TEST_F(Components, PublishARowStepThatMatchesTheData) {
  loadComponent("SDFLearnedFilter");
  subscribeToOutput();
  Cloud stale = wall_;
  stale.row_step = 0;
  EXPECT_EQ(processCloud(stale).row_step, wall_.row_step);
}

TEST_F(Components, DropOldFramesUnderLoad) {
  constexpr int kFrameCount = 40;
  loadComponent("SDFLearnedFilter");
  subscribeToOutput();
  auto cube = makeNoisyCube<Cloud>(30000);
  for (cube.header.stamp.sec = 1; cube.header.stamp.sec <= kFrameCount; ++cube.header.stamp.sec) {
    input_->publish(cube);
    executor_.spin_some();
  }
  ASSERT_TRUE(
      waitUntil([&] { return !results_.empty() && results_.back().header.stamp.sec == kFrameCount; }));
  EXPECT_LT(results_.size(), kFrameCount / 2U);
}

TEST_F(Components, SelectByIndicesAndTransformThroughARemappedTfTopic) {
  tf2_msgs::msg::TFMessage poses;
  geometry_msgs::msg::TransformStamped& pose = poses.transforms.emplace_back();
  pose.header.frame_id = "world";
  pose.child_frame_id = "sensor";
  pose.transform.translation.z = 5;
  const auto broadcaster =
      node_->create_publisher<tf2_msgs::msg::TFMessage>("/robot/tf_static", rclcpp::QoS(1).transient_local());
  broadcaster->publish(poses);
  loadComponent("SDFLearnedFilter", {{"use_indices", true}, {"output_frame", "world"}},
                /*use_intra_process=*/true);
  subscribeToOutput();
  pcl_msgs::msg::PointIndices indices;
  indices.header = wall_.header;
  indices.indices = {2000, 5};
  const auto selection = node_->create_publisher<pcl_msgs::msg::PointIndices>("/it/indices", 1);
  ASSERT_TRUE(waitUntil([&] { return selection->get_subscription_count() > 0; }));
  selection->publish(indices);
  const Cloud result = processCloud(wall_);
  EXPECT_EQ(result.width, 2U);
  EXPECT_EQ(result.header.frame_id, "world");
  EXPECT_LT(computeRmsError(result, "z", 6), kNoise);
}

TEST_F(Components, PublishTheSurfaceAndItsSkeleton) {
  loadComponent("MLS2SharpSurface");
  Markers skeleton;
  const auto subscription = node_->create_subscription<Markers>(
      "/it/skeleton", 1, [&](const Markers& markers) { skeleton = markers; });
  subscribeToOutput();
  const auto cube = makeNoisyCube<Cloud>();
  EXPECT_EQ(readField(processCloud(cube), "sharpness").size(), cube.width);
  ASSERT_TRUE(waitUntil([&] { return !skeleton.markers.empty(); }));
  EXPECT_EQ(skeleton.markers.at(1).points.size(), 8U);
}

}  // namespace
}  // namespace pcl_learned_ros::test

int main(int argc, char** argv) {
  ::testing::InitGoogleTest(&argc, argv);
  rclcpp::init(argc, argv);
  const int status = RUN_ALL_TESTS();
  rclcpp::shutdown();
  return status;
}
