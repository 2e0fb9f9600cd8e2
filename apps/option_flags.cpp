#include "option_flags.h"

#include <boost/algorithm/string/predicate.hpp>

#include <format>
#include <utility>

namespace pcl::learned {
namespace {

CLI::Option* addTypedFlag(CLI::App& app, const OptionInfo& option,
                          const std::function<void(const OptionValue&)>& store) {
  switch (option.type) {
    case OptionType::kBoolean:
      return app.add_flag_function(option.flag, [store](std::int64_t count) { store(count > 0); });
    case OptionType::kInteger:
      return app.add_option_function<std::int64_t>(option.flag, store);
    case OptionType::kReal:
      return app.add_option_function<double>(option.flag, store);
    case OptionType::kString:
      return app.add_option_function<std::string>(option.flag, store);
    case OptionType::kVector:
      return app
          .add_option_function<std::vector<double>>(
              option.flag, [store](const std::vector<double>& xyz) { store(Eigen::Vector3d(xyz.data())); })
          ->delimiter(',')
          ->expected(3)
          ->allow_extra_args(false);
  }
  std::unreachable();
}

}  // namespace

void addOptionFlag(CLI::App& app, const OptionInfo& option,
                   const std::function<void(const OptionValue&)>& set_value) {
  CLI::Option* flag = addTypedFlag(app, option, [name = option.flag, set_value](const OptionValue& value) {
    try {
      set_value(value);
    } catch (const std::invalid_argument& error) {
      throw CLI::ValidationError(name, error.what());
    }
  });
  flag->description(option.help);
  if (option.type == OptionType::kBoolean) return;
  // A later call of default_val must reach the field, as it would if the flag were bound to a variable.
  flag->type_name(option.flag_argument)->run_callback_for_default();
  if (!std::holds_alternative<std::monostate>(option.default_value))
    flag->default_str(formatOptionValue(option.default_value));
}

void addFileFlag(CLI::App& app, const std::string& flag, std::filesystem::path& path,
                 const std::string& extension, const std::string& help) {
  app.add_option(flag, path, help)
      ->type_name("FILE" + extension)
      ->check([extension](const std::string& name) {
        return boost::iends_with(name, extension)
                   ? ""
                   : std::format("expected a {} file, got '{}'", extension, name);
      });
}

}  // namespace pcl::learned
