#include "node_parameters.h"

#include <rclcpp/logging.hpp>

namespace pcl_learned_ros {

RawValue convertToRawValue(const rclcpp::ParameterValue& value) {
  switch (value.get_type()) {
    case rclcpp::PARAMETER_BOOL:
      return value.get<bool>();
    case rclcpp::PARAMETER_INTEGER:
      return value.get<std::int64_t>();
    case rclcpp::PARAMETER_DOUBLE:
      return value.get<double>();
    case rclcpp::PARAMETER_STRING:
      return value.get<std::string>();
    default:
      return UnsupportedValue{rclcpp::to_string(value)};
  }
}

NodeParameters::NodeParameters(NodeKind kind,
                               const rclcpp::node_interfaces::NodeParametersInterface::SharedPtr& node,
                               const rclcpp::Logger& logger)
    : store_(kind, [&](const std::string& name) -> std::optional<RawValue> {
        const auto& overrides = node->get_parameter_overrides();
        const auto entry = overrides.find(name);
        if (entry == overrides.end()) return std::nullopt;
        return convertToRawValue(entry->second);
      }) {
  for (const Parameter& parameter : store_.getParameters()) {
    rcl_interfaces::msg::ParameterDescriptor descriptor;
    descriptor.description = parameter.description;
    descriptor.read_only = parameter.startup_only;
    // The store has applied the override, and has converted an integer that rclcpp would reject as a double.
    node->declare_parameter(
        parameter.name,
        std::visit([](const auto& value) { return rclcpp::ParameterValue(value); }, parameter.value),
        descriptor, /*ignore_override=*/true);
  }
  // Both set_parameters and set_parameters_atomically call this.
  callback_handle_ =
      node->add_on_set_parameters_callback([this, logger](const std::vector<rclcpp::Parameter>& requested) {
        ParameterStore::Changes changes;
        for (const rclcpp::Parameter& parameter : requested)
          changes.emplace_back(parameter.get_name(), convertToRawValue(parameter.get_parameter_value()));
        rcl_interfaces::msg::SetParametersResult result;
        try {
          store_.updateParameters(changes);
          result.successful = true;
        } catch (const InvalidParameter& error) {
          RCLCPP_ERROR(logger, "%s", error.what());
          result.successful = false;
          result.reason = error.what();
        }
        return result;
      });
}

}  // namespace pcl_learned_ros
