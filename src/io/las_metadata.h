#pragma once

#include <Eigen/Core>

#include "io/coordinate_system.h"
#include "io/format_interfaces.h"
#include "io/las_layout.h"

namespace pcl::learned {

/// A LAS file without its points. The views refer to the file's bytes.
struct LasMetadata final : FormatMetadata {
  std::vector<std::string> prepareResult(CloudFile& file, InputCloudSize input_size,
                                         FileFormat output_format) const override;
  std::vector<std::string> listLosses(const CloudFile& file, FileFormat output_format) const override;

  Eigen::Array3d readVector(las::HeaderValue<double> value) const {
    return {value.read(header, 0), value.read(header, 1), value.read(header, 2)};
  }
  int getMinorVersion() const { return las::kMinorVersion.read(header); }
  int getPointFormat() const { return las::kPointFormat.read(header) & las::kFormatNumberMask; }
  CoordinateSystem parseCoordinateSystem() const;

  std::string header;
  std::vector<las::Vlr> vlrs;
  std::string_view padding;  // before the points
  std::vector<las::Vlr> extended_vlrs;
  std::vector<las::ExtraBytes> extra_fields;  // the cloud's fields after those of the point format
  bool has_lax_index = false;                 // that LASzip appended to the compressed points
};

}  // namespace pcl::learned
