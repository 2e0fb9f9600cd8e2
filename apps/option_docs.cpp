// Usage: pcl_learned_option_docs [--check] PAGE.md...
// Replaces the text between `<!-- BEGIN GENERATED name -->` and `<!-- END GENERATED -->` with a table of
// options. With --check, it writes nothing and fails if a page is out of date.
#include <pcl/learned/option_table.h>

#include <array>
#include <format>
#include <fstream>
#include <iostream>
#include <ranges>
#include <sstream>
#include <utility>

namespace pcl::learned {
namespace {

std::string formatCode(const std::string& text) { return std::format("`{}`", text); }

std::string formatDefault(const OptionInfo& option) {
  if (std::holds_alternative<std::monostate>(option.default_value)) return "Unset";
  if (option.enumerators.empty()) return formatCode(formatOptionValue(option.default_value));
  return formatCode(option.enumerators.at(std::get<std::int64_t>(option.default_value)));
}

std::string formatValidValues(const OptionInfo& option) {
  if (!option.enumerators.empty())
    return option.enumerators | std::views::transform(formatCode) |
           std::views::join_with(std::string_view(", ")) | std::ranges::to<std::string>();
  constexpr std::array kTypeNames = {"Boolean", "Integer", "Real", "String", "Three reals"};
  const std::string range = formatOptionRange(option.range);
  return kTypeNames.at(std::to_underlying(option.type)) + (range.empty() ? "" : ", " + range);
}

/// An interface's name and default for an option. The name is empty if the interface omits the option.
struct Cells {
  std::string name;
  std::string default_value;
};

Cells formatCells(const std::string& interface, const OptionInfo& option) {
  if (interface == "Setter")
    return {std::format("`{}` (`{}`)", option.setter, option.name), formatDefault(option)};
  if (interface == "Flag" && !option.flag.empty())
    return {formatCode(option.flag + (option.flag_argument.empty() ? "" : " " + option.flag_argument)),
            formatDefault(option)};
  if (interface == "Parameter" && !option.ros_name.empty())
    return {formatCode(option.ros_name),
            option.ros_zero_is_default
                ? std::format("`0`, which means {}", formatOptionValue(option.default_value))
                : formatDefault(option)};
  return {};
}

/// The tables of the classes omit the shared options, which come first.
template <class Options>
std::string formatTable(const std::string& interface) {
  const std::size_t first_index = std::is_same_v<Options, Settings> ? 0 : getOptionTable<Settings>().size();
  std::string table = std::format("| {} | Values | Default | Effect |\n|---|---|---|---|\n", interface);
  for (const OptionInfo& option : getOptionTable<Options>() | std::views::drop(first_index))
    if (const Cells cells = formatCells(interface, option); !cells.name.empty())
      table += std::format("| {} | {} | {} | {} |\n", cells.name, formatValidValues(option),
                           cells.default_value, option.help);
  return table;
}

/// `marker` starts with a group of options and an interface, such as "filter Flag".
std::string generateTable(const std::string& marker) {
  std::string group;
  std::string interface;
  std::istringstream(marker) >> group >> interface;
  if (group == "shared") return formatTable<Settings>(interface);
  if (group == "filter") return formatTable<FilterOptions>(interface);
  if (group == "surface") return formatTable<SurfaceOptions>(interface);
  throw std::runtime_error(std::format("group must be shared, filter or surface, got '{}'", group));
}

std::string replaceTables(std::string page) {
  constexpr std::string_view kBeginMarker = "<!-- BEGIN GENERATED ";
  for (std::size_t offset = 0; (offset = page.find(kBeginMarker, offset)) != std::string::npos;) {
    offset += kBeginMarker.size();
    const std::size_t begin = page.find('\n', offset);
    const std::size_t end = page.find("<!-- END GENERATED -->", begin);
    if (end == std::string::npos) throw std::runtime_error("a generated table has no end marker");
    page.replace(begin, end - begin, "\n\n" + generateTable(page.substr(offset, begin - offset)) + '\n');
  }
  return page;
}

void updatePage(const std::string& path, bool is_check_only) {
  std::ostringstream page;
  if (!(page << std::ifstream(path).rdbuf())) throw std::runtime_error(std::format("cannot read '{}'", path));
  const std::string updated = replaceTables(page.str());
  if (updated == page.str()) return;
  if (is_check_only)
    throw std::runtime_error(std::format("'{}' is out of date; run this program without --check", path));
  if (!(std::ofstream(path) << updated << std::flush))
    throw std::runtime_error(std::format("cannot write '{}'", path));
}

}  // namespace
}  // namespace pcl::learned

int main(int argc, char** argv) try {
  std::vector<std::string> paths(argv + 1, argv + argc);
  const bool is_check_only = std::erase(paths, "--check") > 0;
  if (paths.empty()) throw std::invalid_argument("expected [--check] PAGE.md...");
  for (const std::string& path : paths) pcl::learned::updatePage(path, is_check_only);
  return 0;
} catch (const std::exception& error) {
  std::cerr << "pcl_learned_option_docs: " << error.what() << '\n';
  return 1;
}
