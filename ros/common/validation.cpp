#include "validation.h"

#include <array>
#include <charconv>
#include <cmath>

namespace pcl_learned_ros {
namespace {

/// LibTorch stores a device index in a signed byte, so a larger one would wrap around.
constexpr int kMaxCudaDeviceIndex = 127;

std::string formatNumber(double number) {
  constexpr std::size_t kMaxCharacterCount = 32;
  std::array<char, kMaxCharacterCount> buffer{};
  return {buffer.data(), std::to_chars(buffer.data(), buffer.data() + buffer.size(), number).ptr};
}

/// Shows the type too: 2, 2.0 and '2' differ.
struct ValueFormatter {
  std::string operator()(bool value) const { return value ? "true" : "false"; }
  std::string operator()(std::int64_t value) const { return std::to_string(value); }
  std::string operator()(double value) const {
    const std::string text = formatNumber(value);
    return text.find_first_not_of("-0123456789") == std::string::npos ? text + ".0" : text;
  }
  std::string operator()(const std::string& value) const { return "'" + value + "'"; }
  std::string operator()(const UnsupportedValue& value) const { return value.text; }
};

template <class T>
T requireType(const Parameter& parameter, const RawValue& value, const std::string& type_name) {
  if (!std::holds_alternative<T>(value))
    throw InvalidParameter(parameter.name, value, "expected " + type_name);
  return std::get<T>(value);
}

int validateInteger(const Parameter& parameter, const RawValue& value) {
  const auto number = requireType<std::int64_t>(parameter, value, "an integer");
  const auto min =
      static_cast<int>(std::max<double>(std::ceil(parameter.min), std::numeric_limits<int>::min()));
  const auto max = static_cast<int>(std::min<double>(parameter.max, std::numeric_limits<int>::max()));
  if (number < min || number > max)
    throw InvalidParameter(parameter.name, value,
                           "expected an integer from " + std::to_string(min) + " to " + std::to_string(max));
  return static_cast<int>(number);
}

double validateDouble(const Parameter& parameter, const RawValue& value) {
  const double number = std::holds_alternative<std::int64_t>(value)
                            ? static_cast<double>(std::get<std::int64_t>(value))
                            : requireType<double>(parameter, value, "a number");
  if (!(number >= parameter.min))  // NaN too
    throw InvalidParameter(parameter.name, value, "expected at least " + formatNumber(parameter.min));
  if (number > parameter.max)
    throw InvalidParameter(parameter.name, value, "expected at most " + formatNumber(parameter.max));
  return number;
}

/// Stricter than LibTorch's parser: the library caches a model for each distinct device string.
bool isDeviceName(const std::string& text) {
  for (int index = 0; index <= kMaxCudaDeviceIndex; ++index)
    if (text == "cuda:" + std::to_string(index)) return true;
  return text == "cpu" || text == "cuda";
}

std::string validateString(const Parameter& parameter, const RawValue& value) {
  auto text = requireType<std::string>(parameter, value, "a string");
  if (parameter.name == "device" && !isDeviceName(text))
    throw InvalidParameter(parameter.name, value, "expected cpu, cuda or cuda:N");
  // Without its leading slash, this would be the empty string, which disables the transform.
  if ((parameter.name == "viewpoint_frame" || parameter.name == "output_frame") && text == "/")
    throw InvalidParameter(parameter.name, value, "expected a TF frame or an empty string");
  return text;
}

}  // namespace

InvalidParameter::InvalidParameter(const std::string& name, const RawValue& value, const std::string& reason)
    : std::invalid_argument("invalid value " + std::visit(ValueFormatter(), value) + " for parameter '" +
                            name + "': " + reason) {}

Value validateParameter(const Parameter& parameter, const RawValue& value) {
  if (std::holds_alternative<bool>(parameter.value)) return requireType<bool>(parameter, value, "a boolean");
  if (std::holds_alternative<int>(parameter.value)) return validateInteger(parameter, value);
  if (std::holds_alternative<double>(parameter.value)) return validateDouble(parameter, value);
  return validateString(parameter, value);
}

}  // namespace pcl_learned_ros
