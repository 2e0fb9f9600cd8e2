#pragma once

#include <memory>

#include "io/format_interfaces.h"

// PCL's own reader and writer rename, retype and drop properties.
namespace pcl::learned {

std::unique_ptr<CloudReader> makePlyReader();
std::unique_ptr<CloudWriter> makePlyWriter();

/// Writes binary little-endian PLY.
void writePly(const CloudFile& file, std::ostream& out);

/// Returns whether `file` is PLY with faces or triangle strips.
bool hasPlyFaces(const CloudFile& file);

}  // namespace pcl::learned
