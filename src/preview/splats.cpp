#include "preview/splats.h"

#include <Eigen/Geometry>

#include "base/statistics.h"
#include "cloud/columns.h"
#include "geometry/neighborhood.h"
#include "geometry/point_tree.h"
#include "geometry/principal_axes.h"
#include "geometry/sensor.h"

namespace pcl::learned {
namespace {

Eigen::Matrix3f makeViewAxes(const Eigen::Vector3f& forward, const Eigen::Vector3f& up) {
  const Eigen::Vector3f right = forward.cross(up).normalized();
  Eigen::Matrix3f axes;
  axes << right.transpose(), forward.cross(right).transpose(), forward.transpose();
  return axes;
}

}  // namespace

Splats::Splats(const Records& records, const LocalTransform& transform) {
  constexpr std::size_t kMaxSplatCount = 1'000'000;
  constexpr std::size_t kNeighborCount = 17;
  const VectorColumn positions = VectorColumn::findPositions(records.fields);
  const IndexList sample = selectScatteredSample(records.size(), kMaxSplatCount);
  std::vector<Eigen::Vector3d> world;
  for (const std::uint32_t record : sample) world.push_back(positions.read(records[record]));
  const LocalQueries local(transform, world);
  sources = gather(sample, local.sources);
  disks = {local.points, Points(local.points.size())};
  spacing.resize(sources.size());
  PointTree(disks.positions)
      .forEachBatch(disks.positions, kNeighborCount, [&](std::size_t first, const Neighbors& neighbors) {
        const Buffer<PrincipalAxes> axes = computePrincipalAxes(disks.positions, neighbors);
        for (std::size_t row = 0; row < axes.size(); ++row) {
          disks.normals[first + row] = axes[row].normal;
          spacing[first + row] = computeLocalSpacing(neighbors, row, kNeighborCount - 1);
        }
      });
}

View::View(const Splats& splats, const Eigen::Vector3f& sensor_origin, int width, int height)
    : width_(width), height_(height), sensor_origin_(sensor_origin) {
  constexpr std::size_t kMinScanSize = 100;    // points
  constexpr float kMaxPanoramaMeanRay = 0.8F;  // length of the mean unit ray
  constexpr float kMinOpticalFrameZ = 0.7F;    // of the mean unit ray
  constexpr double kLowerQuantile = 0.015;     // of the coordinates that are fitted into the view
  constexpr double kUpperQuantile = 0.985;
  constexpr float kFillFraction = 0.8F;  // of the width or height
  const Points& points = splats.disks.positions;
  axes_ = makeViewAxes(Eigen::Vector3f(-0.5F, 0.62F, -0.6F).normalized(), Eigen::Vector3f::UnitZ());
  if (points.size() > kMinScanSize && isSingleScan(splats.disks, sensor_origin, false)) {
    Eigen::Vector3f mean_ray = Eigen::Vector3f::Zero();
    for (const Eigen::Vector3f& point : points)
      mean_ray += (point - sensor_origin).normalized() / static_cast<float>(points.size());
    is_panorama_ = mean_ray.norm() < kMaxPanoramaMeanRay;
    const bool is_optical_frame = std::abs(mean_ray.z()) > kMinOpticalFrameZ;
    if (!is_panorama_)
      axes_ = makeViewAxes(mean_ray.normalized(),
                           is_optical_frame ? Eigen::Vector3f(0, -1, 0) : Eigen::Vector3f(0, 0, 1));
  }
  Eigen::AlignedBox3f box;
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<float> coordinates;
    for (const Eigen::Vector3f& point : points) coordinates.push_back(axes_.row(axis).dot(point));
    box.min()[axis] = quantile(coordinates, kLowerQuantile);
    box.max()[axis] = quantile(coordinates, kUpperQuantile);
  }
  const Eigen::Vector3f size = Eigen::Vector3i(width, height, 0).cast<float>();
  const float extent = (box.sizes().head<2>().array() / size.head<2>().array()).maxCoeff();
  if (extent > 0) scale_ = kFillFraction / extent;
  offset_ = size / 2 - scale_ * box.center();
}

bool View::isCulled(const Eigen::Vector3f& point, const Eigen::Vector3f& normal) const {
  return is_panorama_ && normal.dot(sensor_origin_ - point) * axes_.row(2).dot(normal) > 0;
}

Color View::shade(const Color& color, const Eigen::Vector3f& normal) const {
  constexpr float kAmbient = 0.22F;
  constexpr float kHeadlight = 0.4F;
  constexpr float kKeyLight = 0.62F;
  Eigen::Vector3f view_normal = axes_ * normal;
  if (view_normal.z() > 0) view_normal = -view_normal;
  const float key_cosine = std::max(0.F, view_normal.dot(Eigen::Vector3f(-0.3F, -0.75F, -0.59F)));
  return color * (kAmbient + kHeadlight * std::abs(view_normal.z()) + kKeyLight * key_cosine * key_cosine);
}

Picture View::draw(const Splats& splats, const std::function<Color(std::size_t)>& get_color) const {
  constexpr float kRadius = 1.2F;        // local point spacings
  constexpr float kMaxRadius = 2.5F;     // median point spacings
  constexpr float kMinRadiusLimit = 5;   // pixels
  constexpr float kMaxRadiusLimit = 30;  // pixels
  constexpr float kMinNormalZ = 0.1F;    // bounds the depth slope
  Picture picture(width_, height_);
  const float max_radius =
      std::clamp(kMaxRadius * toPixels(median(splats.spacing)), kMinRadiusLimit, kMaxRadiusLimit);
  for (std::size_t i = 0; i < splats.sources.size(); ++i) {
    const Eigen::Vector3f& point = splats.disks.positions[i];
    const Eigen::Vector3f& normal = splats.disks.normals[i];
    if (isCulled(point, normal)) continue;
    const Eigen::Vector3f view_normal = axes_ * normal;
    const Eigen::Vector2f slope =
        -view_normal.head<2>() /
        std::copysign(std::max(std::abs(view_normal.z()), kMinNormalZ), view_normal.z());
    picture.drawDisk(project(point), std::clamp(kRadius * toPixels(splats.spacing[i]), 1.F, max_radius),
                     slope, shade(get_color(splats.sources[i]), normal));
  }
  return picture;
}

}  // namespace pcl::learned
