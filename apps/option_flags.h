#pragma once

#include <pcl/learned/option_table.h>

#include <CLI/CLI.hpp>

#include <filesystem>

namespace pcl::learned {

/// Adds the flag that `option` describes. `set_value` receives its argument, and throws if that is invalid.
void addOptionFlag(CLI::App& app, const OptionInfo& option,
                   const std::function<void(const OptionValue&)>& set_value);

/// Adds every flag in the table of `Options`. Parsing stores their values in `options`.
template <class Options>
void addOptionFlags(CLI::App& app, Options& options) {
  for (const auto& option : getOptionTable<Options>())
    if (!option.flag.empty())
      addOptionFlag(app, option, [&](const OptionValue& value) { option.set_value(options, value); });
}

/// Adds a flag that names a file with this extension, in any letter case.
void addFileFlag(CLI::App& app, const std::string& flag, std::filesystem::path& path,
                 const std::string& extension, const std::string& help);

}  // namespace pcl::learned
