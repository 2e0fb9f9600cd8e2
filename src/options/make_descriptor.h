#pragma once

#include <pcl/learned/option_table.h>

#include <format>
#include <stdexcept>
#include <utility>

namespace pcl::learned {

/// Maps a field's type to its OptionType, and to the alternative of OptionValue that holds it.
template <class Field>
struct FieldTraits {
  static constexpr OptionType kType = std::is_same_v<Field, bool>          ? OptionType::kBoolean
                                      : std::is_floating_point_v<Field>    ? OptionType::kReal
                                      : std::is_scalar_v<Field>            ? OptionType::kInteger
                                      : std::is_same_v<Field, std::string> ? OptionType::kString
                                                                           : OptionType::kVector;
  using Alternative = std::variant_alternative_t<std::to_underlying(kType) + 1, OptionValue>;

  static OptionValue toValue(const Field& field) { return static_cast<Alternative>(field); }

  static Field fromValue(const std::string& name, const OptionValue& value) {
    const auto& alternative = std::get<Alternative>(value);
    if constexpr (kType == OptionType::kInteger && std::is_integral_v<Field>) {
      if (!std::in_range<Field>(alternative))
        throw std::invalid_argument(
            std::format("{} must be <= {}, got {}", name, std::numeric_limits<Field>::max(), alternative));
    }
    return static_cast<Field>(alternative);
  }
};

template <class Field>
struct FieldTraits<std::optional<Field>> {
  static constexpr OptionType kType = FieldTraits<Field>::kType;

  static OptionValue toValue(const std::optional<Field>& field) {
    return field ? FieldTraits<Field>::toValue(*field) : OptionValue();
  }

  static std::optional<Field> fromValue(const std::string& name, const OptionValue& value) {
    if (std::holds_alternative<std::monostate>(value)) return std::nullopt;
    return FieldTraits<Field>::fromValue(name, value);
  }
};

/// Completes `info` from the field's type and initializer. `Owner` is `Options` or its base class.
template <class Options, class Field, class Owner>
OptionDescriptor<Options> makeDescriptor(
    Field Owner::* field, OptionInfo info,
    std::function<bool(const Options&)> is_active = [](const Options&) { return true; }) {
  using Traits = FieldTraits<Field>;
  static const Options defaults;
  info.type = Traits::kType;
  info.default_value = Traits::toValue(defaults.*field);
  if (!info.enumerators.empty()) info.range = {0, static_cast<double>(info.enumerators.size() - 1)};
  return {info, [field](const Options& options) { return Traits::toValue(options.*field); },
          [field, info](Options& options, const OptionValue& value) {
            validateOptionValue(info, value);
            options.*field = Traits::fromValue(info.name, value);
          },
          std::move(is_active)};
}

}  // namespace pcl::learned
