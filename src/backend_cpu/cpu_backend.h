#pragma once

#include "model/backend.h"

namespace pcl::learned {

/// Returns the backend of the fused kernels. It supports the reference scripts at the kernels' layer widths.
std::unique_ptr<Backend> createCpuBackend();

}  // namespace pcl::learned
