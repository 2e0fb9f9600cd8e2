#pragma once

#include <ros/node_handle.h>

#include <optional>
#include <sstream>

#include "validation.h"

namespace pcl_learned_ros {

/// Keeps the stored type. The typed getParam overloads round a double to an integer, and treat any other
/// mismatch as an absent parameter.
inline std::optional<RawValue> readRawValue(const ros::NodeHandle& node, const std::string& name) {
  XmlRpc::XmlRpcValue value;
  if (!node.getParam(name, value)) return std::nullopt;
  switch (value.getType()) {
    case XmlRpc::XmlRpcValue::TypeBoolean:
      return static_cast<bool>(value);
    case XmlRpc::XmlRpcValue::TypeInt:
      return std::int64_t{static_cast<int>(value)};
    case XmlRpc::XmlRpcValue::TypeDouble:
      return static_cast<double>(value);
    case XmlRpc::XmlRpcValue::TypeString:
      return static_cast<std::string&>(value);
    default:
      std::ostringstream text;
      value.write(text);
      return UnsupportedValue{text.str()};
  }
}

/// Validates the parameters that the base class NodeletLazy reads. Throws InvalidParameter.
inline void validateLoggingParameters(const ros::NodeHandle& node) {
  for (const Parameter& parameter : {Parameter{"verbose_connection", false, ""},
                                     Parameter{"duration_to_warn_no_connection", 0.0, "", -kMaxFiniteValue}})
    if (const std::optional<RawValue> value = readRawValue(node, parameter.name))
      validateParameter(parameter, *value);
}

}  // namespace pcl_learned_ros
