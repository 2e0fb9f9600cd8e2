#include "synthetic/camera.h"

namespace pcl::learned {

Camera& Camera::lookAt(const Eigen::Vector3f& target) {
  constexpr float kUpTilt = 1e-4F;  // radians; keeps a vertical view well defined
  const Eigen::Vector3f forward = (target - origin).normalized();
  const Eigen::Vector3f right = forward.cross(Eigen::Vector3f(kUpTilt, 0, 1)).normalized();
  axes << right, forward.cross(right), forward;
  return *this;
}

Eigen::Vector3f Camera::getRay(Eigen::Index row, Eigen::Index column) const {
  return {(static_cast<float>(column) - static_cast<float>(width - 1) / 2) / focal_length,
          (static_cast<float>(row) - static_cast<float>(height - 1) / 2) / focal_length, 1};
}

Image Camera::render(const Surface& surface) const {
  return Image::NullaryExpr(height, width, [&](Eigen::Index row, Eigen::Index column) {
    const auto hit = surface.castRay(origin, axes * getRay(row, column));
    return hit ? 1 / axes.col(2).dot(hit->point - origin) : std::numeric_limits<float>::quiet_NaN();
  });
}

}  // namespace pcl::learned
