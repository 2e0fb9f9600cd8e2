#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <string>
#include <variant>
#include <vector>

namespace pcl_learned_ros {

enum class NodeKind : std::uint8_t { kFilter, kSurface };

using Value = std::variant<bool, int, double, std::string>;

constexpr double kMaxFiniteValue = std::numeric_limits<double>::max();

struct Parameter {
  std::string name;
  Value value;
  std::string description;
  /// Inclusive bounds of a numeric value.
  double min = 0;
  double max = kMaxFiniteValue;
  bool startup_only = false;
  /// For a model parameter, the names that the library resolves in its installation directory.
  std::vector<std::string> shipped_models{};
};

using Parameters = std::vector<Parameter>;

template <class List>
auto findParameter(List& parameters, const std::string& name) {
  return std::find_if(parameters.begin(), parameters.end(),
                      [&](const Parameter& parameter) { return parameter.name == name; });
}

template <class T>
T getValue(const Parameters& parameters, const std::string& name) {
  return std::get<T>(findParameter(parameters, name)->value);
}

/// Returns the parameters from the library's option table, then the node's own. ROS 1's dynamic_reconfigure
/// files are generated from them.
Parameters makeDefaultParameters(NodeKind kind);

/// Returns the library options that `parameters` specify. `Options` is FilterOptions or SurfaceOptions.
template <class Options>
Options makeOptions(const Parameters& parameters);

}  // namespace pcl_learned_ros
