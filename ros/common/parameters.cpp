#include "parameters.h"

#include <pcl/learned/option_table.h>

#include <cmath>
#include <stdexcept>

namespace pcl_learned_ros {
namespace {

using pcl::learned::getOptionTable;
using pcl::learned::OptionInfo;
using pcl::learned::OptionType;
using pcl::learned::OptionValue;

Value getDefaultValue(const OptionInfo& option) {
  const OptionValue& value = option.default_value;
  switch (option.type) {
    case OptionType::kBoolean:
      return std::get<bool>(value);
    case OptionType::kInteger:
      return option.ros_zero_is_default ? 0 : static_cast<int>(std::get<std::int64_t>(value));
    case OptionType::kReal:
      return option.ros_zero_is_default ? 0.0 : std::get<double>(value);
    case OptionType::kString:
      return std::get<std::string>(value);
    default:
      throw std::logic_error("option '" + option.name + "' has a type that no ROS parameter can have");
  }
}

Parameter makeParameter(const OptionInfo& option) {
  const auto& [min, max, excludes_min] = option.range;
  Parameter parameter{option.ros_name, getDefaultValue(option), option.help,
                      excludes_min ? std::nextafter(min, max) : min, max};
  parameter.shipped_models = option.shipped_models;
  if (!option.shipped_models.empty()) parameter.description += ". A file can be set only at start-up";
  if (option.ros_zero_is_default) {
    parameter.min = std::min(parameter.min, 0.0);
    parameter.description += ". 0: " + pcl::learned::formatOptionValue(option.default_value);
  }
  return parameter;
}

template <class Options>
Parameters makeLibraryParameters() {
  Parameters parameters;
  for (const OptionInfo& option : getOptionTable<Options>())
    if (!option.ros_name.empty()) parameters.push_back(makeParameter(option));
  return parameters;
}

}  // namespace

Parameters makeDefaultParameters(NodeKind kind) {
  Parameters parameters = kind == NodeKind::kFilter ? makeLibraryParameters<pcl::learned::FilterOptions>()
                                                    : makeLibraryParameters<pcl::learned::SurfaceOptions>();
  parameters.push_back(
      {"viewpoint_frame", std::string(), "TF frame of the sensor. Empty: the input's frame"});
  parameters.push_back({"output_frame", std::string(), "TF frame of the output. Empty: the input's frame"});
  Parameters transport = {{"lazy", true, "Subscribe only while an output has a subscriber"},
                          {"use_indices", false, "Process the points listed on the indices topic"},
                          {"latched_indices", false, "Apply the latest indices to every cloud"},
                          {"approximate_sync", false, "Pair clouds and indices by nearest stamp"},
                          {"max_queue_size", 3, "Messages queued to pair clouds with indices", 1}};
  for (Parameter& parameter : transport) parameter.startup_only = true;
  parameters.insert(parameters.end(), transport.begin(), transport.end());
  return parameters;
}

template <class Options>
Options makeOptions(const Parameters& parameters) {
  Options options;
  for (const auto& option : getOptionTable<Options>()) {
    if (option.ros_name.empty()) continue;
    const Value& value = findParameter(parameters, option.ros_name)->value;
    if (value == getDefaultValue(option)) continue;
    option.set_value(options,
                     std::visit([](const auto& alternative) { return OptionValue(alternative); }, value));
  }
  return options;
}

template pcl::learned::FilterOptions makeOptions(const Parameters&);
template pcl::learned::SurfaceOptions makeOptions(const Parameters&);

}  // namespace pcl_learned_ros
