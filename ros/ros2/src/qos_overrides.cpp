#include "qos_overrides.h"

#include <rmw/qos_string_conversions.h>

#include "node_parameters.h"

namespace pcl_learned_ros {
namespace {

void validatePolicy(const std::string& name, const std::string& policy, const RawValue& value) {
  if (policy == "depth") {
    validateParameter({name, 0, ""}, value);
    return;
  }
  if (policy != "durability" && policy != "history" && policy != "reliability")
    throw InvalidParameter(name, value, "only depth, durability, history and reliability can be overridden");
  const auto text = std::get<std::string>(validateParameter({name, std::string(), ""}, value));
  if (policy == "durability" &&
      rmw_qos_durability_policy_from_str(text.c_str()) == RMW_QOS_POLICY_DURABILITY_UNKNOWN)
    throw InvalidParameter(name, value, "expected volatile, transient_local or system_default");
  if (policy == "history" && rmw_qos_history_policy_from_str(text.c_str()) == RMW_QOS_POLICY_HISTORY_UNKNOWN)
    throw InvalidParameter(name, value, "expected keep_last, keep_all or system_default");
  if (policy == "reliability" &&
      rmw_qos_reliability_policy_from_str(text.c_str()) == RMW_QOS_POLICY_RELIABILITY_UNKNOWN)
    throw InvalidParameter(name, value, "expected reliable, best_effort or system_default");
}

}  // namespace

void validateQosOverrides(rclcpp::Node& node, const std::string& entity_type,
                          const std::vector<std::string>& topics) {
  for (const std::string& topic : topics) {
    const std::string prefix = "qos_overrides." +
                               node.get_node_topics_interface()->resolve_topic_name(topic) + "." +
                               entity_type + ".";
    for (const auto& [name, value] : node.get_node_parameters_interface()->get_parameter_overrides())
      if (name.rfind(prefix, 0) == 0)
        validatePolicy(name, name.substr(prefix.size()), convertToRawValue(value));
  }
}

}  // namespace pcl_learned_ros
