#include <pcl/learned/option_table.h>

#include <cmath>
#include <format>

namespace pcl::learned {
namespace {

struct OptionValueFormatter {
  std::string operator()(std::monostate) const { return "unset"; }
  std::string operator()(const Eigen::Vector3d& value) const {
    return std::format("{},{},{}", value.x(), value.y(), value.z());
  }
  std::string operator()(const auto& value) const { return std::format("{}", value); }
};

}  // namespace

std::string formatOptionValue(const OptionValue& value) { return std::visit(OptionValueFormatter(), value); }

std::string formatOptionRange(const OptionRange& range) {
  constexpr double kMaxMagnitude = std::numeric_limits<double>::max();
  if (range.max < kMaxMagnitude)
    return std::format("in {}{}, {}]", range.excludes_min ? '(' : '[', range.min, range.max);
  const bool must_be_finite = std::isfinite(range.max);
  if (range.min <= -kMaxMagnitude) return must_be_finite ? "finite" : "";
  return std::format("{}{} {}", must_be_finite ? "finite and " : "",
                     range.excludes_min ? ">" : ">=", range.min);
}

std::string formatOptions(const FilterOptions& options) {
  std::string text;
  for (const auto& option : getOptionTable<FilterOptions>())
    if (option.affects_tiles)
      text += std::format("{}={}\n", option.name, formatOptionValue(option.get_value(options)));
  return text;
}

}  // namespace pcl::learned
