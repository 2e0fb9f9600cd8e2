#pragma once

#include "io/cloud_file.h"

// The format-independent steps between reading a file and writing its result as `format`.
namespace pcl::learned {

/// Throws if removing points would invalidate the output, as it would the faces of a mesh.
void checkPointsCanBeDropped(const CloudFile& file, FileFormat format);

/// Throws what `writeCloud` would throw, where that is known before processing.
void checkCanWrite(const CloudFile& file, FileFormat format);

/// Returns the maximum distance by which writing as `format` shifts a displaced point.
double getMaxRoundingError(const CloudFile& file, FileFormat format);

/// Makes the rest of `file` consistent with its processed cloud. Returns notes for the user.
std::vector<std::string> prepareResult(CloudFile& file, std::size_t input_field_count,
                                       std::size_t input_point_count, FileFormat format);

/// Returns the header lines for the comments of `file`. Those of another format start with `marker`.
std::string formatComments(const CloudFile& file, FileFormat format, std::string_view marker);

/// Returns a note for each part of `file` that `format` cannot store.
std::vector<std::string> listConversionLosses(const CloudFile& file, FileFormat format);

}  // namespace pcl::learned
