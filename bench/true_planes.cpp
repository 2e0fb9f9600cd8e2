#include "true_planes.h"

#include "geometry/parity_union_find.h"

namespace pcl::learned {

TruePlanes::TruePlanes(const SimulatedFrame& frame) : frame_(frame) {
  const Image inverse = frame.depth.inverse();  // a plane's inverse depth is affine in the pixel coordinates
  const auto width = static_cast<index_t>(inverse.cols());
  const auto size = static_cast<index_t>(inverse.size());
  constexpr float kMaxSecondDifference = 3e-6F;  // of the inverse depth, in 1 / meters
  std::vector<bool> is_flat(size);
  ParityUnionFind faces(size);
  for (index_t i = width; i < size - width; ++i) {
    const auto compute_second_difference = [&](index_t step) {
      return std::abs(inverse.data()[i - step] - 2 * inverse.data()[i] + inverse.data()[i + step]);
    };
    is_flat[i] =
        std::max(compute_second_difference(1), compute_second_difference(width)) < kMaxSecondDifference;
    for (const index_t previous : {i - 1, i - width})
      if (is_flat[i] && is_flat[previous]) faces.join(i, previous);
  }
  std::vector<std::size_t> sizes(size);
  for (index_t i = 0; i < size; ++i) ++sizes[faces.find(i).index];
  for (index_t i = 0; i < size; ++i)
    if (sizes[faces.find(i).index] >= kMinPixelCount && !std::isnan((*frame.cloud)[i].z))
      pixels_.push_back(i);
}

double TruePlanes::computeError(const std::vector<ModelCoefficients>& planes,
                                const std::vector<PointIndices>& pixels) const {
  PointCloud<PointXYZ> projected = *frame_.cloud;
  for (std::size_t index = 0; index < planes.size(); ++index) {
    const Eigen::Vector4f plane(planes[index].values.data());
    for (const index_t i : pixels[index].indices)
      projected[i].z =
          -plane[3] / plane.head<3>().dot(frame_.camera.getRay(i / projected.width, i % projected.width));
  }
  double sum = 0;
  for (const index_t i : pixels_) sum += std::pow(projected[i].z - frame_.depth.data()[i], 2);
  return std::sqrt(sum / static_cast<double>(pixels_.size()));
}

}  // namespace pcl::learned
