#pragma once

#include <stdexcept>

#include "parameters.h"

namespace pcl_learned_ros {

/// A value of a type that no parameter has, such as an array.
struct UnsupportedValue {
  std::string text;
};

/// A value as ROS delivers it, before any conversion.
using RawValue = std::variant<bool, std::int64_t, double, std::string, UnsupportedValue>;

class InvalidParameter : public std::invalid_argument {
 public:
  InvalidParameter(const std::string& name, const RawValue& value, const std::string& reason);
};

/// Converts `value` to the parameter's type; only an integer converts, to a double. Throws InvalidParameter
/// on a wrong type, range or syntax. Opens no file.
Value validateParameter(const Parameter& parameter, const RawValue& value);

}  // namespace pcl_learned_ros
