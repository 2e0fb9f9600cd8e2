#pragma once

#include <pcl/learned/records.h>

#include <array>
#include <optional>

#include "cloud/field_types.h"

namespace pcl::learned {

using Fields = std::vector<PCLPointField>;

constexpr std::array kColorChannels = {"red", "green", "blue"};

/// Prefers an exact match of `name` to a case-insensitive one. Returns null if there is neither.
const PCLPointField* findField(const Fields& fields, const std::string& name);

/// Returns the letters and digits of `text` in lowercase.
std::string toLowerAlphanumeric(std::string_view text);

/// As `toLowerAlphanumeric`, and strips CloudCompare's prefix: "scalar_Gps_Time" becomes "gpstime".
std::string normalizeFieldName(std::string_view name);

/// Returns the numeric field of count 1 whose normalized name is that of `name`, or null.
const PCLPointField* findScalarField(const Fields& fields, const std::string& name);

/// Returns a record view of items that each start with three doubles.
template <class Item>
Records makePositionRecords(const std::vector<Item>& items) {
  constexpr auto kType = PCLPointField::FLOAT64;
  return {reinterpret_cast<const std::uint8_t*>(items.data()),
          items.size(),
          1,
          sizeof(Item),
          items.size() * sizeof(Item),
          {{"x", 0, kType, 1}, {"y", 8, kType, 1}, {"z", 16, kType, 1}}};
}

/// Three floating-point fields of a record, read and written as one vector.
class VectorColumn {
 public:
  /// Throws unless x, y and z exist as floats or doubles.
  static VectorColumn findPositions(const Fields& fields);
  static std::optional<VectorColumn> findNormals(const Fields& fields);

  Eigen::Vector3d read(const std::uint8_t* record) const {
    if (has_double_) return {loadComponent(record, 0), loadComponent(record, 1), loadComponent(record, 2)};
    return {loadValue<float>(record + offsets_[0]), loadValue<float>(record + offsets_[1]),
            loadValue<float>(record + offsets_[2])};
  }
  void write(std::uint8_t* record, const Eigen::Vector3d& value) const;
  const std::array<std::size_t, 3>& getOffsets() const { return offsets_; }
  /// Returns null if any field is a double.
  const std::array<std::size_t, 3>* getFloatOffsets() const { return has_double_ ? nullptr : &offsets_; }
  /// Adds `displacement` to the stored value, shortened so that the change is at most `max_length` after
  /// rounding. Returns the squared length of the change.
  double applyDisplacement(std::uint8_t* record, const Eigen::Vector3d& displacement,
                           double max_length) const;

 private:
  static std::optional<VectorColumn> find(const Fields& fields, const std::array<const char*, 3>& names);

  /// Returns the value as stored.
  double storeComponent(std::uint8_t* record, int axis, double value) const;
  double loadComponent(const std::uint8_t* record, int axis) const {
    return is_double_[axis] ? loadValue<double>(record + offsets_[axis])
                            : loadValue<float>(record + offsets_[axis]);
  }

  std::array<std::size_t, 3> offsets_{};
  std::array<bool, 3> is_double_{};
  bool has_double_ = false;
};

}  // namespace pcl::learned
