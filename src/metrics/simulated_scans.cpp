#include "metrics/simulated_scans.h"

#include "synthetic/sampling.h"
#include "synthetic/solids.h"

namespace pcl::learned {
namespace {

using Eigen::Vector3f;

constexpr float kNaN = std::numeric_limits<float>::quiet_NaN();

TriangleMesh placeMesh(TriangleMesh mesh, const Vector3f& position, float scale = 1, float angle = 0) {
  return transformMesh(mesh, Eigen::Translation3f(position) * Eigen::AngleAxisf(angle, Vector3f::UnitZ()) *
                                 Eigen::Scaling(scale));
}

TriangleMesh generateDeskScene(Random& random) {
  TriangleMesh scene = placeMesh(makeBox({5, 5, 2.6F}), {0, 0, 1.3F});
  appendMesh(scene, placeMesh(makeBox({1.5F, 0.9F, 0.04F}), {0, 0, 0.73F}));
  for (const float x : {-0.7F, 0.7F})
    for (const float y : {-0.4F, 0.4F})
      appendMesh(scene, placeMesh(makePrism(makeRegularPolygon(32), 24), {x, y, 0.36F}, 0.03F));
  const std::vector<TriangleMesh> shapes = {makeBox({1.2F, 2, 2}), makeSphere(),
                                            makePrism(makeRegularPolygon(64), 2), makeTorus(0.4F),
                                            makeFlange()};
  for (std::size_t i = 0; i < 2 * shapes.size(); ++i) {
    const TriangleMesh& shape = shapes[i % shapes.size()];
    const float scale = random.uniform(0.04F, 0.11F);
    appendMesh(scene, placeMesh(shape,
                                {random.uniform(-0.6F, 0.6F), random.uniform(-0.35F, 0.35F),
                                 0.75F - scale * computeBoundingBox(shape).min().z()},
                                scale, random.uniform(0, kPi)));
  }
  for (int crates = 0; crates < 4; ++crates) {
    const Vector3f size = random.uniform3(0.3F, 1);
    appendMesh(scene, placeMesh(makeBox(size), {random.uniform(-2, 2), random.uniform(1, 2), size.z() / 2}, 1,
                                random.uniform(0, kPi)));
  }
  return scene;
}

/// White noise with unit standard deviation, averaged over a square window as in block matching.
Image generateWindowNoise(const Image& reference, int window, Random& random) {
  const Image white = Image::NullaryExpr(reference.rows() + window, reference.cols() + window,
                                         [&] { return random.normal(); });
  return Image::NullaryExpr(reference.rows(), reference.cols(), [&](Eigen::Index y, Eigen::Index x) {
    return white.block(y, x, window, window).sum() / static_cast<float>(window);
  });
}

Image simulateDepthSensor(DepthSensor sensor, const Image& depth, Random& random) {
  if (sensor == DepthSensor::kStructuredLight) {  // a Kinect: 75 mm baseline, 1/8 pixel disparity steps
    constexpr float kDisparityStepsAtOneMeter = 8 * 0.075F * 580;
    return kDisparityStepsAtOneMeter /
           (kDisparityStepsAtOneMeter / depth + 0.3F * generateWindowNoise(depth, 5, random)).round();
  }
  if (sensor == DepthSensor::kStereo) {  // 50 mm baseline, 7 pixel window, 1/32 pixel disparity steps
    constexpr float kDisparityStepsAtOneMeter = 32 * 0.05F * 640;
    return kDisparityStepsAtOneMeter /
           (kDisparityStepsAtOneMeter / depth + 2.6F * generateWindowNoise(depth, 7, random) +
            generateWindowNoise(depth, 2, random))
               .round();
  }
  return (1000 * depth + (3 + 1.5F * depth.square()) * generateWindowNoise(depth, 1, random)).round() / 1000;
}

}  // namespace

SimulatedFrame::SimulatedFrame(DepthSensor sensor, std::uint64_t seed, int width, int height)
    : camera{width, height, 0.82F * static_cast<float>(width)} {
  Random random{2027, seed};
  constexpr float kHoleThreshold = 2.2F;  // standard deviations
  const Surface scene(generateDeskScene(random));
  camera.origin = {random.uniform(-0.7F, 0.7F), random.uniform(-1.6F, -0.9F), random.uniform(1.2F, 1.7F)};
  depth = camera.lookAt({0, 0.2F, 0.8F}).render(scene).inverse();
  cloud = toPointCloud(camera, (generateWindowNoise(depth, 9, random) > kHoleThreshold)
                                   .select(kNaN, simulateDepthSensor(sensor, depth, random)));
}

double SimulatedFrame::computeError(const PointCloud<PointXYZ>& result) const {
  double sum = 0;
  double count = 0;
  for (std::size_t i = 0; i < cloud->size(); ++i) {
    if (std::isnan((*cloud)[i].z)) continue;
    sum += std::pow(result[i].z - depth.data()[i], 2);
    ++count;
  }
  return std::sqrt(sum / count);
}

PointCloud<PointXYZ>::Ptr toPointCloud(const Camera& camera, const Image& depth) {
  auto cloud = std::make_shared<PointCloud<PointXYZ>>(camera.width, camera.height);
  cloud->is_dense = false;
  for (int y = 0; y < camera.height; ++y)
    for (int x = 0; x < camera.width; ++x)
      cloud->at(x, y).getVector3fMap() = depth(y, x) * camera.getRay(y, x);
  return cloud;
}

Points simulateSweep(const Surface& scene, int ring_count, int column_count, float noise, Random& random,
                     const Vector3f& origin) {
  Points points =
      computeBeamDirections(makeSpinningLidar(ring_count, column_count, ring_count <= 16 ? 0.26F : 0.39F));
  for (Vector3f& point : points) {
    const auto hit = scene.castRay(origin, point);
    point = hit ? (hit->point + noise * random.normal() * point).eval() : Vector3f::Constant(kNaN);
  }
  return points;
}

Points selectFinitePoints(const Points& points) {
  Points finite;
  std::copy_if(points.begin(), points.end(), std::back_inserter(finite),
               [](const Vector3f& point) { return point.allFinite(); });
  return finite;
}

Points addOutliers(Points points, float fraction, float box_scale, Random& random) {
  const Eigen::AlignedBox3f bounds = computeBoundingBox(points);
  for (auto remaining = static_cast<int>(fraction * static_cast<float>(points.size())); remaining > 0;
       --remaining)
    points.emplace_back(bounds.center() +
                        box_scale * bounds.sizes().cwiseProduct(random.uniform3(-0.5F, 0.5F)));
  return points;
}

double computeOutlierF1(const Indices& removed, std::size_t first_outlier, std::size_t count) {
  const auto true_positive_count =
      std::count_if(removed.begin(), removed.end(), [&](std::size_t i) { return i >= first_outlier; });
  return 2.0 * static_cast<double>(true_positive_count) /
         static_cast<double>(removed.size() + count - first_outlier);
}

}  // namespace pcl::learned
