#pragma once

#include <pcl/PCLPointField.h>

#include <cmath>
#include <cstring>
#include <limits>
#include <stdexcept>
#include <string>

namespace pcl::learned {

/// Calls `visit` with a zero of the C++ type that corresponds to the PCLPointField `type`.
template <class Visit>
auto visitType(std::uint8_t type, const Visit& visit) {
  switch (type) {
    case PCLPointField::INT8:
      return visit(std::int8_t{});
    case PCLPointField::UINT8:
      return visit(std::uint8_t{});
    case PCLPointField::INT16:
      return visit(std::int16_t{});
    case PCLPointField::UINT16:
      return visit(std::uint16_t{});
    case PCLPointField::INT32:
      return visit(std::int32_t{});
    case PCLPointField::UINT32:
      return visit(std::uint32_t{});
    case PCLPointField::INT64:
      return visit(std::int64_t{});
    case PCLPointField::UINT64:
      return visit(std::uint64_t{});
    case PCLPointField::FLOAT32:
      return visit(float{});
    case PCLPointField::FLOAT64:
      return visit(double{});
    default:
      throw std::invalid_argument("a field's datatype must be numeric, got " + std::to_string(type));
  }
}

inline bool isFloatingPoint(std::uint8_t type) {
  return type == PCLPointField::FLOAT32 || type == PCLPointField::FLOAT64;
}

/// `bytes` need not be aligned.
template <class T>
T loadValue(const void* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

template <class T>
void storeValue(void* bytes, const T& value) {
  std::memcpy(bytes, &value, sizeof value);
}

/// Converts `value` to the nearest `T`. For an integer type, NaN becomes zero.
template <class T>
T convertSaturated(double value) {
  if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(value);
  } else {
    using Limits = std::numeric_limits<T>;
    if (std::isnan(value)) return 0;
    if (value >= static_cast<double>(Limits::max())) return Limits::max();
    return value <= static_cast<double>(Limits::min()) ? Limits::min()
                                                       : static_cast<T>(value + std::copysign(0.5, value));
  }
}

inline double loadAsDouble(const std::uint8_t* bytes, std::uint8_t type) {
  return visitType(type, [bytes]<class T>(T) { return static_cast<double>(loadValue<T>(bytes)); });
}

}  // namespace pcl::learned
