#pragma once

#include <memory>

#include "io/format_interfaces.h"

// PCL's own reader turns a malformed line into zeros, and trusts the sizes in a header.
namespace pcl::learned {

std::unique_ptr<CloudReader> makePcdReader();
std::unique_ptr<CloudWriter> makePcdWriter();

}  // namespace pcl::learned
