#pragma once

#include <torch/script.h>

#include "geometry/image.h"
#include "geometry/neighbors.h"

namespace pcl::learned {

/// The view is valid while `data` is.
torch::Tensor viewAsMatrix(const void* data, std::size_t row_count, std::size_t column_count,
                           torch::Dtype type);

/// Returns [point, 3]. The view is valid while `points` is.
torch::Tensor viewAsTensor(const Points& points);

/// Returns [1, 1, row, column].
torch::Tensor copyToTensor(const Image& image);

Points copyToPoints(const torch::Tensor& rows);

/// Returns [set, point, 3]. Shorter sets repeat their points.
torch::Tensor stackPointSets(const std::vector<Points>& sets);

}  // namespace pcl::learned
