#pragma once

#include <charconv>
#include <limits>
#include <string_view>

namespace pcl::learned {

/// Returns whether all of `text` is one value of type `T`, independently of the locale.
template <class T>
bool parseExact(std::string_view text, T& value) {
  if (text.size() > 1 && text.front() == '+' && text[1] != '-') text.remove_prefix(1);
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size();
}

/// As `parseExact`, but also accepts an integer written as "255.0", and a value that underflows a float.
template <class T>
bool parseNumber(std::string_view text, T& value) {
  if (parseExact(text, value)) return true;
  double as_double = 0;
  if (!parseExact(text, as_double)) return false;
  if (!(as_double >= static_cast<double>(std::numeric_limits<T>::lowest()) &&
        as_double < static_cast<double>(std::numeric_limits<T>::max()) + 1))
    return false;
  value = static_cast<T>(as_double);
  return std::is_floating_point_v<T> || static_cast<double>(value) == as_double;
}

}  // namespace pcl::learned
