#pragma once

#include <rclcpp/node.hpp>

namespace pcl_learned_ros {

/// Publisher or subscription options that enable the `qos_overrides` parameters.
template <class Options>
Options makeOverridableOptions() {
  Options options;
  options.qos_overriding_options =
      rclcpp::QosOverridingOptions{rclcpp::QosPolicyKind::Depth, rclcpp::QosPolicyKind::Durability,
                                   rclcpp::QosPolicyKind::History, rclcpp::QosPolicyKind::Reliability};
  return options;
}

/// Throws InvalidParameter on an invalid override for one of `topics`. rclcpp would ignore an unknown policy,
/// wrap a negative depth around, and omit the parameter's name from its error.
/// `entity_type` is "publisher" or "subscription".
void validateQosOverrides(rclcpp::Node& node, const std::string& entity_type,
                          const std::vector<std::string>& topics);

}  // namespace pcl_learned_ros
