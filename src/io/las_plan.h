#pragma once

#include "cloud/columns.h"
#include "io/cloud_file.h"
#include "io/las_metadata.h"

namespace pcl::learned {

/// Maps the fields of a cloud to the point records of a LAS output.
struct LasPlan {
  /// Keeps the layout of a LAS input. Any other input becomes LAS 1.4, which takes a pass over its records.
  explicit LasPlan(const CloudFile& file);

  struct FieldMapping {
    std::size_t source_offset;  // in the cloud's record
    std::uint8_t source_type;
    std::size_t byte_count;
    las::Field target;
    double gain = 1;
    double bias = 0;
  };

  LasMetadata metadata;
  std::vector<FieldMapping> field_mappings;
  std::string default_record;  // has the values of the fields that the cloud lacks
  std::string descriptors;     // of the extra bytes; empty if the input's descriptors are still valid

 private:
  void keepLayout(const Fields& fields);
  void chooseLayout(const CloudFile& file);
  void appendExtraMapping(const PCLPointField& field);
  void addExtraField(const PCLPointField& field);
};

}  // namespace pcl::learned
