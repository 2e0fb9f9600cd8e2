#include <pcl/learned/option_table.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <stdexcept>
#include <utility>

namespace pcl::learned {
namespace {

bool isInRange(double number, const OptionRange& range) {
  if (std::isnan(number)) return std::isinf(range.min);
  return (range.excludes_min ? number > range.min : number >= range.min) && number <= range.max;
}

bool isValueInRange(const OptionValue& value, const OptionRange& range) {
  if (const auto* integer = std::get_if<std::int64_t>(&value))
    return isInRange(static_cast<double>(*integer), range);
  if (const auto* real = std::get_if<double>(&value)) return isInRange(*real, range);
  if (const auto* vector = std::get_if<Eigen::Vector3d>(&value))
    return std::ranges::all_of(*vector, [&](double element) { return isInRange(element, range); });
  return true;
}

template <class Options>
void validateActiveOptions(const Options& options) {
  for (const auto& option : getOptionTable<Options>())
    if (option.is_active(options)) validateOptionValue(option, option.get_value(options));
}

}  // namespace

void validateOptionValue(const OptionInfo& option, const OptionValue& value) {
  const auto reject = [&](const std::string& requirement) {
    throw std::invalid_argument(
        std::format("{} must be {}, got {}", option.name, requirement, formatOptionValue(value)));
  };
  constexpr std::array kTypeNames = {"a boolean", "an integer", "a real number", "a string", "a vector"};
  const std::size_t type_index = std::to_underlying(option.type);
  // The alternatives follow OptionType, after std::monostate. That is the default of every optional field.
  if (value.index() != type_index + 1 && value.index() != option.default_value.index())
    reject(kTypeNames.at(type_index));
  if (!isValueInRange(value, option.range)) reject(formatOptionRange(option.range));
}

void Settings::check() const { validateActiveOptions(*this); }

void validateOptions(const FilterOptions& options) { validateActiveOptions(options); }

void validateOptions(const SurfaceOptions& options) { validateActiveOptions(options); }

}  // namespace pcl::learned
