#pragma once

#include "cloud/columns.h"

// Reshaping a PCLPointCloud2 without knowing its fields.
namespace pcl::learned {

std::size_t getFieldByteCount(const PCLPointField& field);

/// Appends a field to the record layout. The data is not resized.
void appendField(PCLPointCloud2& cloud, const std::string& name, std::uint8_t type, std::uint32_t count = 1);

/// Copies the records at `selection`, or all in their shape if it is null, and appends `added_fields` to
/// each. New floats start as NaN and other new fields as zero.
PCLPointCloud2 copyRecords(const PCLPointCloud2& cloud, const Indices* selection, const Fields& added_fields);

/// Returns an unused name `input_NAME` for an input field that a computed field replaces.
std::string makeInputFieldName(const Fields& fields, const std::string& name);

/// Returns the three normal fields, unless `fields` has them.
Fields getMissingNormalFields(const Fields& fields);

}  // namespace pcl::learned
