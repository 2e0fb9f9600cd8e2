#include "cloud/exclusion_rule.h"

#include "cloud/field_types.h"

namespace pcl::learned {
namespace {

constexpr double kLowNoiseClass = 7;
constexpr double kHighNoiseClass = 18;

std::optional<PCLPointField> findAnyField(const Fields& fields, std::initializer_list<const char*> names) {
  for (const char* name : names)
    if (const PCLPointField* field = findScalarField(fields, name)) return *field;
  return std::nullopt;
}

}  // namespace

ExclusionRule::ExclusionRule(const Fields& fields)
    : classification_(findAnyField(fields, {"classification"})),
      flags_(findAnyField(fields, {"classification_flags", "class_flags"})),
      withheld_(findAnyField(fields, {"withheld", "withheld_flag"})) {}

bool ExclusionRule::matches(const std::uint8_t* record) const {
  const auto read = [record](const std::optional<PCLPointField>& field) {
    return field ? loadAsDouble(record + field->offset, field->datatype) : 0;
  };
  const double classification = read(classification_);
  const double flags = read(flags_);
  return classification == kLowNoiseClass || classification == kHighNoiseClass || read(withheld_) > 0 ||
         (flags > 0 && flags <= UINT8_MAX && (static_cast<unsigned>(flags) & kWithheldFlag) != 0);
}

}  // namespace pcl::learned
