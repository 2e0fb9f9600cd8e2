// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <pcl/learned/options.h>

#include <cstdint>
#include <variant>
#include <vector>

namespace pcl::learned {

/** \brief The type of an option's value. An enumeration is an integer. */
enum class OptionType : std::uint8_t { kBoolean, kInteger, kReal, kString, kVector };

/** \brief The value of any option. `std::monostate` is an optional value that is not set. */
using OptionValue = std::variant<std::monostate, bool, std::int64_t, double, std::string, Eigen::Vector3d>;

/** \brief The valid values of a number, or of each element of a vector. A finite `min` excludes NaN. */
struct OptionRange {
  double min = -std::numeric_limits<double>::infinity();
  /** \brief Inclusive. The largest finite double excludes only infinity. */
  double max = std::numeric_limits<double>::infinity();
  bool excludes_min = false;
};

/** \brief Describes an option to adapters such as the commands and the ROS nodes. */
struct OptionInfo {
  /** \brief The name of the field in FilterOptions or SurfaceOptions. */
  std::string name;
  /** \brief The name of the setter in the PCL class. */
  std::string setter;
  /** \brief One line of plain text. */
  std::string help;
  OptionRange range{};
  /** \brief The command-line flag, such as "--max-move". Empty if the commands have none. */
  std::string flag{};
  /** \brief The placeholder for the flag's argument. */
  std::string flag_argument{};
  /** \brief The name of the ROS parameter. Empty if the nodes have none. */
  std::string ros_name{};
  /** \brief Whether zero selects the default in ROS, which has no unset values. */
  bool ros_zero_is_default = false;
  /** \brief For an enumeration, the names of the values 0, 1, and so on. */
  std::vector<std::string> enumerators{};
  /** \brief For a model option, the names of the shipped models. Any other value may be a path to executable
   * code. */
  std::vector<std::string> shipped_models{};
  /** \brief False if a tile's stored result is the same for every value, so that a tiled run can resume
   * after a change. */
  bool affects_tiles = true;
  /** \brief Derived from the field's type. */
  OptionType type{};
  /** \brief Derived from the field's initializer. */
  OptionValue default_value{};
};

/** \brief An option's description, and access to its field.
 * \tparam Options FilterOptions or SurfaceOptions
 */
template <class Options>
struct OptionDescriptor : OptionInfo {
  /** \brief Returns the field's value. */
  std::function<OptionValue(const Options&)> get_value;
  /** \brief Stores a value. Throws as validateOptionValue does, or if the field's type cannot hold it. */
  std::function<void(Options&, const OptionValue&)> set_value;
  /** \brief Returns whether the other options give this one an effect. Only then is it validated. */
  std::function<bool(const Options&)> is_active;
};

/** \brief One descriptor for each field of `Options`, except the progress callback. */
template <class Options>
using OptionTable = std::vector<OptionDescriptor<Options>>;

/** \brief Returns the table of a class's options.
 * \tparam Options FilterOptions, SurfaceOptions, or Settings for the options that they share
 */
template <class Options>
const OptionTable<Options>& getOptionTable();

/// \cond
template <>
PCL_LEARNED_EXPORT const OptionTable<Settings>& getOptionTable<Settings>();
template <>
PCL_LEARNED_EXPORT const OptionTable<FilterOptions>& getOptionTable<FilterOptions>();
template <>
PCL_LEARNED_EXPORT const OptionTable<SurfaceOptions>& getOptionTable<SurfaceOptions>();
/// \endcond

/** \brief Checks one value.
 * \param[in] option the option to which the value belongs
 * \param[in] value the value to check
 * \throws std::invalid_argument with the option's name, if the value has the wrong type or is out of range
 */
PCL_LEARNED_EXPORT void validateOptionValue(const OptionInfo& option, const OptionValue& value);

/** \brief Formats a value exactly, and independently of the locale.
 * \param[in] value the value to format
 * \return text such as "0.5", "cpu", "1,2,3" or "unset"
 */
PCL_LEARNED_EXPORT std::string formatOptionValue(const OptionValue& value);

/** \brief Describes a range.
 * \param[in] range the range to describe
 * \return text such as ">= 0" or "in [1, 100]"; empty if every value is valid
 */
PCL_LEARNED_EXPORT std::string formatOptionRange(const OptionRange& range);

/** \brief Formats every option that can affect a tile's result, for the resume fingerprint.
 * \param[in] options the options to format
 * \return one line of the form `name=value` for each option
 */
PCL_LEARNED_EXPORT std::string formatOptions(const FilterOptions& options);

}  // namespace pcl::learned
