#pragma once

#include <rclcpp/node.hpp>

#include "parameter_store.h"

namespace pcl_learned_ros {

RawValue convertToRawValue(const rclcpp::ParameterValue& value);

/// Connects a ParameterStore to a node's parameter overrides and services.
class NodeParameters {
 public:
  /// Declares the parameters. Throws InvalidParameter on an invalid override.
  NodeParameters(NodeKind kind, const rclcpp::node_interfaces::NodeParametersInterface::SharedPtr& node,
                 const rclcpp::Logger& logger);

  const ParameterStore& getStore() const { return store_; }

 private:
  ParameterStore store_;
  rclcpp::node_interfaces::OnSetParametersCallbackHandle::SharedPtr callback_handle_;
};

}  // namespace pcl_learned_ros
