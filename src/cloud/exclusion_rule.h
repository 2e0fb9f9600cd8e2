#pragma once

#include "cloud/columns.h"

namespace pcl::learned {

constexpr unsigned kSyntheticFlag = 1;  // in LAS's classification flags
constexpr unsigned kWithheldFlag = 4;

/// Finds the points that LAS 1.4 excludes from processing: the withheld ones, and the noise classes 7 and 18.
/// It matches field names, so it also applies to a cloud that was converted from LAS.
class ExclusionRule {
 public:
  explicit ExclusionRule(const Fields& fields);

  bool isActive() const { return classification_ || flags_ || withheld_; }
  bool excludes(const std::uint8_t* record) const { return isActive() && matches(record); }

 private:
  bool matches(const std::uint8_t* record) const;

  std::optional<PCLPointField> classification_;
  std::optional<PCLPointField> flags_;
  std::optional<PCLPointField> withheld_;
};

}  // namespace pcl::learned
