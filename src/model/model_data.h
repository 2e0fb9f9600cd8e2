#pragma once

#include <cstdint>
#include <map>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

// The contents of a model file, independent of its container. docs/model_format.md describes them.
// This header is C++17, since backend.h includes it.
namespace pcl::learned {

// The interfaces that a model file may declare.
constexpr const char* kFilterKind = "filter";
constexpr const char* kPatchKind = "patch";
constexpr const char* kDepthKind = "depth";
constexpr const char* kSharpnessKind = "sharpness";

/// The version that is written. Every version from 1 up to it is read.
constexpr std::int64_t kModelFormatVersion = 2;

using IntegerList = std::vector<std::int64_t>;
using AttributeValue =
    std::variant<bool, std::int64_t, double, std::string, IntegerList, std::vector<std::string>>;

struct WeightTensor {
  IntegerList shape;
  std::vector<float> values;  // row-major
};

struct TensorLayout {
  std::string name;
  IntegerList shape;
};

struct ModelData {
  /// Returns the attribute `name`, or null if there is none of type `Value`.
  template <class Value>
  const Value* findAttribute(const std::string& name) const {
    const auto found = attributes.find(name);
    return found == attributes.end() ? nullptr : std::get_if<Value>(&found->second);
  }

  /// Returns the optional attribute `name`. Throws if it has another type than `default_value`.
  template <class Value>
  Value getAttribute(const std::string& name, const Value& default_value) const {
    if (const auto* value = findAttribute<Value>(name)) return *value;
    if (attributes.count(name) > 0) throw makeError("its attribute '" + name + "' has the wrong type");
    return default_value;
  }

  std::string getKind() const { return getAttribute<std::string>("kind", ""); }

  /// Returns whether every tensor of `layouts` exists with that shape. Throws if one has another rank.
  bool hasTensors(const std::vector<TensorLayout>& layouts) const;

  /// Returns an error that names the file.
  std::runtime_error makeError(const std::string& cause) const;

  std::string path;
  std::map<std::string, AttributeValue> attributes;
  /// Whether the file's methods are those of models/*.torchscript, which a backend may replace by kernels.
  bool has_reference_script = false;
  std::map<std::string, WeightTensor> tensors;  // empty unless `has_reference_script`
};

std::runtime_error makeModelError(const std::string& path, const std::string& cause);

/// Throws unless the model is of `expected_kind`.
void checkModelKind(const ModelData& model, const std::string& expected_kind);

}  // namespace pcl::learned
