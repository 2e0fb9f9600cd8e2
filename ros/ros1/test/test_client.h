#pragma once

#include <dynamic_reconfigure/Reconfigure.h>
#include <dynamic_reconfigure/config_tools.h>
#include <gtest/gtest.h>
#include <ros/ros.h>
#include <rosgraph_msgs/Log.h>
#include <sensor_msgs/PointCloud2.h>

#include <utility>

// The peer's side of a nodelet's topics and services.
namespace pcl_learned_ros::test {

using Cloud = sensor_msgs::PointCloud2;

constexpr double kTimeoutSeconds = 60;
constexpr double kPollIntervalSeconds = 0.01;
constexpr std::uint32_t kQueueMessageCount = 100;

inline bool waitUntil(const std::function<bool()>& condition) {
  const ros::SteadyTime deadline = ros::SteadyTime::now() + ros::WallDuration(kTimeoutSeconds);
  while (!condition()) {
    if (ros::SteadyTime::now() > deadline) return false;
    ros::WallDuration(kPollIntervalSeconds).sleep();
    ros::spinOnce();
  }
  return true;
}

template <class Message>
struct Recorder {
  explicit Recorder(const std::string& topic)
      : subscriber(ros::NodeHandle().subscribe<Message>(
            topic, kQueueMessageCount,
            [this](const typename Message::ConstPtr& message) { messages.push_back(*message); })) {
    EXPECT_TRUE(waitUntil([&] { return subscriber.getNumPublishers() > 0; })) << topic;
  }

  /// Returns the oldest message and discards the others.
  Message takeMessage() {
    if (!waitUntil([&] { return !messages.empty(); }))
      throw std::runtime_error("timeout on topic " + subscriber.getTopic());
    return std::exchange(messages, {}).front();
  }

  std::vector<Message> messages;
  ros::Subscriber subscriber;
};

struct LogRecorder : Recorder<rosgraph_msgs::Log> {
  LogRecorder() : Recorder("/rosout") {}

  bool containsText(const std::string& text) const {
    return std::any_of(messages.begin(), messages.end(),
                       [&](const auto& line) { return line.msg.find(text) != std::string::npos; });
  }
};

template <class Message>
ros::Publisher connectPublisher(const std::string& topic) {
  const ros::Publisher publisher = ros::NodeHandle().advertise<Message>(topic, kQueueMessageCount);
  EXPECT_TRUE(waitUntil([&] { return publisher.getNumSubscribers() > 0; })) << topic;
  return publisher;
}

template <class Service>
bool callService(const std::string& name, Service& service) {
  EXPECT_TRUE(ros::service::waitForService(name, ros::Duration(kTimeoutSeconds))) << name;
  return ros::service::call(name, service);
}

/// Requests a value through dynamic_reconfigure, and returns the value in effect afterwards.
template <class T>
T setParameter(const std::string& node_name, const std::string& name, const T& value) {
  dynamic_reconfigure::Reconfigure call;
  dynamic_reconfigure::ConfigTools::appendParameter(call.request.config, name, value);
  EXPECT_TRUE(callService(node_name + "/set_parameters", call));
  T result{};
  EXPECT_TRUE(dynamic_reconfigure::ConfigTools::getParameter(call.response.config, name, result));
  return result;
}

}  // namespace pcl_learned_ros::test
