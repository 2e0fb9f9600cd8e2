#pragma once

#include "io/cloud_file.h"

namespace pcl::learned {

/// Gives coordinates, normals, color, `intensity`, `curvature` and `label` the names and types that PCL's
/// point types load; PCL leaves zeros for any other type. Returns a note for each that must stay as it is.
std::vector<std::string> standardizeFields(CloudFile& file);

/// As `standardizeFields`, for x, y and z only.
std::vector<std::string> standardizeCoordinates(CloudFile& file);

}  // namespace pcl::learned
