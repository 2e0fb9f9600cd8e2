#pragma once

#include <memory>

#include "io/format_interfaces.h"

// Leica's PTX: one or more scans, each a grid of rows in its scanner's coordinates.
namespace pcl::learned {

std::unique_ptr<CloudReader> makePtxReader();
std::unique_ptr<CloudWriter> makePtxWriter();

}  // namespace pcl::learned
