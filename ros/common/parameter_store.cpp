#include "parameter_store.h"

#include "stage.h"

namespace pcl_learned_ros {
namespace {

/// A model file is executable code, so a peer must not choose one. Compares strings and opens no file.
void checkRuntimeValue(const Parameter& startup, const Value& value, const RawValue& raw_value) {
  if (value == startup.value) return;
  if (startup.startup_only) throw InvalidParameter(startup.name, raw_value, "it can be set only at start-up");
  const std::vector<std::string>& models = startup.shipped_models;
  if (models.empty() || std::count(models.begin(), models.end(), std::get<std::string>(value)) > 0) return;
  std::string reason = "a path can be set only at start-up; expected ";
  for (const std::string& model : models) reason += "'" + model + "', ";
  throw InvalidParameter(startup.name, raw_value, reason + "or the start-up value");
}

/// Loads a changed model or device at once, so that a failure names its parameter.
void assignValue(NodeKind kind, Parameters& parameters, const std::string& name, const Value& value,
                 const RawValue& raw_value) {
  Parameter& parameter = *findParameter(parameters, name);
  const bool changed = std::exchange(parameter.value, value) != value;
  if (!changed || (name != "device" && parameter.shipped_models.empty())) return;
  try {
    checkModels(kind, parameters);
  } catch (const std::exception& error) {
    throw InvalidParameter(name, raw_value, error.what());
  }
}

}  // namespace

ParameterStore::ParameterStore(NodeKind kind, const ReadValue& read_value)
    : kind_(kind), parameters_(makeDefaultParameters(kind)) {
  for (const Parameter& parameter : parameters_)
    if (const std::optional<RawValue> raw_value = read_value(parameter.name))
      assignValue(kind_, parameters_, parameter.name, validateParameter(parameter, *raw_value), *raw_value);
  startup_parameters_ = parameters_;
}

Parameters ParameterStore::getParameters() const {
  const std::lock_guard<std::mutex> lock(mutex_);
  return parameters_;
}

void ParameterStore::updateParameters(const Changes& changes) {
  Parameters updated = getParameters();
  for (const auto& [name, raw_value] : changes) {
    const auto startup = findParameter(startup_parameters_, name);
    if (startup == startup_parameters_.end()) continue;
    const Value value = validateParameter(*startup, raw_value);
    checkRuntimeValue(*startup, value, raw_value);
    assignValue(kind_, updated, name, value, raw_value);
  }
  const std::lock_guard<std::mutex> lock(mutex_);
  parameters_ = std::move(updated);
}

}  // namespace pcl_learned_ros
