#pragma once

#include "cloud/columns.h"
#include "geometry/local_transform.h"
#include "io/cloud_file.h"

// Each of these takes one pass over a file's records.
namespace pcl::learned {

/// Statistics of the values of one field. `min` and `max` ignore NaN.
struct ValueRange {
  void add(const ValueRange& other);
  bool isWithin(double low, double high) const { return min >= low && max <= high; }
  /// Whether an integer type with this range represents every value.
  bool fitsIntegers(double low, double high) const { return is_integral && !has_nan && isWithin(low, high); }

  double min = std::numeric_limits<double>::infinity();
  double max = -std::numeric_limits<double>::infinity();
  bool has_nan = false;
  bool is_integral = true;
  bool is_widened_byte = true;  // every value is a byte times 256 or 257, or divided by 255
};

struct FieldStatistics {
  enum class Scope : std::uint8_t { kAllPoints, kFinitePoints };

  FieldStatistics(const CloudFile& file, const Fields& fields, Scope scope);

  Eigen::AlignedBox3d box;         // of the finite points
  std::vector<ValueRange> ranges;  // for each of `fields`
};

/// Returns the finite positions among at most `max_count` evenly spread records. Extends `box`, if set, by
/// all finite positions of the file.
Positions samplePositions(const CloudFile& file, std::size_t max_count, Eigen::AlignedBox3d* box = nullptr);

/// As `sampleForRounding`, for a file whose finite positions have the bounding box `box`. Takes further
/// passes if nearly all points are duplicates.
Positions sampleFileForRounding(const CloudFile& file, const Eigen::AlignedBox3d& box);

}  // namespace pcl::learned
