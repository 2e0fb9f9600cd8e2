#include "backend_torch/tensor_conversion.h"

#include <algorithm>

namespace pcl::learned {

torch::Tensor viewAsMatrix(const void* data, std::size_t row_count, std::size_t column_count,
                           torch::Dtype type) {
  return torch::from_blob(const_cast<void*>(data),
                          {static_cast<std::int64_t>(row_count), static_cast<std::int64_t>(column_count)},
                          type);
}

torch::Tensor viewAsTensor(const Points& points) {
  return viewAsMatrix(points.data(), points.size(), 3, torch::kFloat);
}

torch::Tensor copyToTensor(const Image& image) {
  return torch::from_blob(const_cast<float*>(image.data()), {1, 1, image.rows(), image.cols()}).clone();
}

Points copyToPoints(const torch::Tensor& rows) {
  Points points(rows.size(0));
  viewAsTensor(points).copy_(rows.detach());
  return points;
}

torch::Tensor stackPointSets(const std::vector<Points>& sets) {
  std::size_t max_size = 0;
  for (const Points& set : sets) max_size = std::max(max_size, set.size());
  torch::Tensor stack =
      torch::empty({static_cast<std::int64_t>(sets.size()), static_cast<std::int64_t>(max_size), 3});
  auto* next = static_cast<Eigen::Vector3f*>(stack.data_ptr());
  for (const Points& set : sets)
    for (std::size_t filled = 0; filled < max_size; filled += set.size())
      next = std::copy_n(set.begin(), std::min(set.size(), max_size - filled), next);
  return stack;
}

}  // namespace pcl::learned
