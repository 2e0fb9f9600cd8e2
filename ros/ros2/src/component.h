#pragma once

// First, since Humble's generated message headers use it without including it.
#include <cstdint>

#include <pcl_msgs/msg/point_indices.hpp>
#include <rclcpp/rclcpp.hpp>
#include <sensor_msgs/msg/point_cloud2.hpp>
#include <tf2_ros/buffer.hpp>
#include <tf2_ros/transform_listener.hpp>
#include <visualization_msgs/msg/marker_array.hpp>

#include "node_parameters.h"
#include "relay.h"

namespace pcl_learned_ros {

class Component : public rclcpp::Node {
 public:
  /// Throws InvalidParameter before it creates any publisher or subscription of its own.
  Component(NodeKind kind, const std::string& name, const rclcpp::NodeOptions& options);

 private:
  using Cloud = sensor_msgs::msg::PointCloud2;
  using Indices = pcl_msgs::msg::PointIndices;
  using Markers = visualization_msgs::msg::MarkerArray;

  Relay<Cloud, Markers>::Ports makePorts();
  template <class Policy>
  void createSynchronizer();
  void receiveFrame(const Cloud::ConstSharedPtr& cloud, const Indices::ConstSharedPtr& indices);
  void createSubscriptions();
  void updateLazySubscriptions();
  void createTransformListener();

  NodeParameters parameters_;
  const bool use_indices_ = get_parameter("use_indices").as_bool();
  const bool latched_indices_ = get_parameter("latched_indices").as_bool();
  const std::uint32_t queue_size_ = get_parameter("max_queue_size").as_int();

  tf2_ros::Buffer transforms_{get_clock()};
  std::unique_ptr<tf2_ros::TransformListener> listener_;
  rclcpp::Publisher<Cloud>::SharedPtr output_;
  rclcpp::Publisher<Markers>::SharedPtr skeleton_;
  Relay<Cloud, Markers> relay_{parameters_.getStore(), makePorts()};

  Indices::ConstSharedPtr latched_;
  std::function<void(Cloud::ConstSharedPtr)> on_cloud_ = [this](const Cloud::ConstSharedPtr& cloud) {
    if (latched_ || !use_indices_) receiveFrame(cloud, latched_);
  };
  std::function<void(Indices::ConstSharedPtr)> on_indices_ = [this](Indices::ConstSharedPtr indices) {
    latched_ = std::move(indices);
  };
  rclcpp::Subscription<Cloud>::SharedPtr input_;
  rclcpp::Subscription<Indices>::SharedPtr indices_;
  rclcpp::TimerBase::SharedPtr timer_;
};

struct SDFLearnedFilter final : Component {
  explicit SDFLearnedFilter(const rclcpp::NodeOptions& options)
      : Component(NodeKind::kFilter, "filter", options) {}
};

struct MLS2SharpSurface final : Component {
  explicit MLS2SharpSurface(const rclcpp::NodeOptions& options)
      : Component(NodeKind::kSurface, "surface", options) {}
};

}  // namespace pcl_learned_ros
