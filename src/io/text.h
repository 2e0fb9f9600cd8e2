#pragma once

#include <memory>

#include "io/format_interfaces.h"

// Delimited text: XYZ, CSV and PTS. CSV libraries support neither runs of spaces, titles nor decimal commas.
namespace pcl::learned {

std::unique_ptr<CloudReader> makeTextReader(FileFormat format);
std::unique_ptr<CloudWriter> makeTextWriter(FileFormat format);

}  // namespace pcl::learned
