#include <gtest/gtest.h>
#include <pcl/learned/option_table.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "temporary_directory.h"

namespace pcl::learned::test {
namespace {

/// Returns a valid value that differs from the default.
OptionValue makeOtherValue(const OptionInfo& option) {
  const OptionValue& value = option.default_value;
  switch (option.type) {
    case OptionType::kBoolean:
      return !std::get<bool>(value);
    case OptionType::kInteger:
      return value == OptionValue(2) ? 1 : 2;
    case OptionType::kReal:
      return 0.25;
    case OptionType::kString:
      return "other";
    default:
      return Eigen::Vector3d(1, 2, 3);
  }
}

template <class Options>
void expectOneFieldPerRow() {
  std::set<std::string> names;
  for (const auto& changed : getOptionTable<Options>()) {
    EXPECT_TRUE(names.insert(changed.name).second) << changed.name;
    Options options;
    changed.set_value(options, makeOtherValue(changed));
    for (const auto& option : getOptionTable<Options>())
      EXPECT_TRUE(option.get_value(options) ==
                  (&option == &changed ? makeOtherValue(option) : option.default_value))
          << "setting " << changed.name << ", reading " << option.name;
  }
}

template <class Options>
std::string getValidationError(void (*modify)(Options&)) {
  Options options;
  modify(options);
  return captureErrorMessage([&] { validateOptions(options); });
}

TEST(OptionTable, EachRowAccessesItsOwnField) {
  expectOneFieldPerRow<FilterOptions>();
  expectOneFieldPerRow<SurfaceOptions>();
}

TEST(OptionTable, ErrorsNameTheOptionRangeAndValue) {
  const auto validate = getValidationError<FilterOptions>;
  EXPECT_EQ(validate([](auto& options) { options.max_move = -1; }), "max_move must be >= 0, got -1");
  EXPECT_EQ(validate([](auto& options) { options.max_move = NAN; }), "max_move must be >= 0, got nan");
  EXPECT_EQ(validate([](auto& options) { options.noise = HUGE_VAL; }),
            "noise must be finite and >= 0, got inf");
  EXPECT_EQ(validate([](auto& options) { options.iterations = 101; }),
            "iterations must be in [1, 100], got 101");
  EXPECT_EQ(validate([](auto& options) { options.viewpoint.emplace(1, NAN, 3); }),
            "viewpoint must be finite, got 1,nan,3");
}

TEST(OptionTable, ValidatesUpsamplingOptionsOnlyForTheirMethod) {
  SurfaceOptions options;
  EXPECT_NO_THROW(validateOptions(options));
  options.upsampling_factor = 0;
  options.dilation_iterations = -1;
  for (const auto& [method, expected] :
       {std::pair{Upsampling::NONE, "upsampling_factor must be >= 1, got 0"},
        {Upsampling::DISTINCT_CLOUD, "no error"},
        {Upsampling::SAMPLE_LOCAL_PLANE, "upsampling_radius must be > 0, got 0"},
        {Upsampling::RANDOM_UNIFORM_DENSITY, "point_density must be > 0, got 0"},
        {Upsampling::VOXEL_GRID_DILATION, "dilation_iterations must be >= 0, got -1"}}) {
    options.upsampling_method = method;
    EXPECT_EQ(captureErrorMessage([&] { validateOptions(options); }), expected);
  }
}

TEST(OptionTable, SetValueRejectsWrongTypesAndOverflow) {
  const auto& threads = *std::ranges::find(getOptionTable<FilterOptions>(), "threads", &OptionInfo::name);
  FilterOptions options;
  for (const OptionValue& value : {OptionValue(), {1.0}, {true}, {-1}, {std::int64_t{1} << 32}})
    EXPECT_THROW(threads.set_value(options, value), std::invalid_argument) << formatOptionValue(value);
  EXPECT_EQ(options.threads, 0U);
}

TEST(OptionTable, FingerprintCoversEveryOptionThatAffectsTiles) {
  // The last two apply only when the output is written.
  const std::set<std::string> omitted = {"threads", "max_move", "keep_organized"};
  for (const auto& option : getOptionTable<FilterOptions>()) {
    FilterOptions options;
    option.set_value(options, makeOtherValue(option));
    EXPECT_EQ(formatOptions(options) == formatOptions({}), omitted.contains(option.name)) << option.name;
  }
  FilterOptions first;
  FilterOptions second;
  first.noise = 0.1;
  second.noise = std::nextafter(0.1, 1.0);
  EXPECT_NE(formatOptions(first), formatOptions(second));
}

}  // namespace
}  // namespace pcl::learned::test
