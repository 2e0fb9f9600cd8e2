#pragma once

#include "geometry/neighbors.h"
#include "io/cloud_file.h"

// For generated clouds and benchmarks, which have no field but x, y and z.
namespace pcl::learned {

PCLPointCloud2 makeBlob(const Points& points);
Points toPoints(const PCLPointCloud2& cloud);
void writePoints(const std::filesystem::path& path, const Points& points);

}  // namespace pcl::learned
