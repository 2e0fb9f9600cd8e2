#include "train/scan_pairs.h"

#include <format>

#include "base/parallel.h"
#include "base/statistics.h"
#include "cloud/distinct_points.h"
#include "denoise/denoise.h"
#include "denoise/depth_frame.h"
#include "geometry/neighborhood.h"
#include "geometry/point_tree.h"
#include "io/metric_frame.h"
#include "metrics/reference.h"
#include "model/model_store.h"

namespace pcl::learned {
namespace {

constexpr std::size_t kMinScanSize = 1000;
constexpr int kMaxPointsPerInlier = 5;  // at least a fifth of a scan must lie on its mesh

[[noreturn]] void throwPairError(const ScanPair& pair, const std::string& cause) {
  throw std::runtime_error("cannot learn from '" + pair.scan.string() + "': " + cause);
}

[[noreturn]] void throwAlignmentError(const ScanPair& pair) {
  throwPairError(pair,
                 "too little of it lies on '" + pair.mesh.string() + "'; align the two, in the same units");
}

}  // namespace

void addScan(const ScanPair& pair, TrainingData& data) {
  constexpr std::size_t kMaxPartSize = 65536;
  constexpr std::size_t kRadiusSampleSize = 512;
  // From the mesh, in median neighborhood radii. The median distance must be below 1.
  constexpr float kMaxDistance = 3;
  constexpr std::size_t kPointsPerHeldOutPoint = 8;
  const CloudFile file = readCartesianCloud(pair.scan);
  const Records records = recordsOf(file.cloud);
  const DistinctPoints distinct(records, findUsableRecords(records, Eigen::Vector3d(file.origin.data())));
  const Points& points = distinct.points;
  if (points.size() < kMinScanSize)
    throwPairError(
        pair, std::format("it has {} distinct points, expected at least {}", points.size(), kMinScanSize));
  const auto surface = std::make_shared<const Surface>(readLocalMesh(distinct.transform, pair.mesh));
  Points closest(points.size());
  parallelFor(points.size(), [&](std::size_t i) { closest[i] = surface->findClosest(points[i]).point; });

  // Points that the mesh does not model, such as the table under a part, are not noise.
  const float max_distance =
      kMaxDistance *
      median(getNeighborhoodRadii(PointTree(points).find(
          gather(points, selectScatteredSample(points.size(), kRadiusSampleSize)), kInputNeighborCount)));
  IndexList inliers;
  std::vector<float> errors;
  for (std::uint32_t i = 0; i < points.size(); ++i) {
    if (!((points[i] - closest[i]).norm() < max_distance)) continue;
    inliers.push_back(i);
    errors.push_back((points[i] - closest[i]).norm());
  }
  if (inliers.size() < std::max(kMinScanSize, points.size() / kMaxPointsPerInlier) ||
      median(errors) > max_distance / kMaxDistance)
    throwAlignmentError(pair);

  const std::vector<Segment> creases = findCreases(surface->mesh(), kTrainingCreaseAngleDegrees);
  const auto add_parts = [&](std::size_t begin, std::size_t end, std::vector<Scene>& parts) {
    const std::size_t count = (end - begin - 1) / kMaxPartSize + 1;
    for (std::size_t part = 0; part < count; ++part) {
      const IndexList part_indices(inliers.data() + begin + (end - begin) * part / count,
                                   inliers.data() + begin + (end - begin) * (part + 1) / count);
      parts.push_back({surface,
                       gather(closest, part_indices),
                       {},
                       0,
                       Sensor::kAny,
                       creases,
                       gather(points, part_indices)});
    }
  };
  const std::size_t training_count =
      inliers.size() - inliers.size() / kPointsPerHeldOutPoint;  // the points are in spatial order
  add_parts(0, training_count, data.scans);
  add_parts(training_count, inliers.size(), data.held_out);
}

void addFrame(const ScanPair& pair, TrainingData& data) {
  constexpr float kMaxError = 8;  // standard deviations; a pixel beyond this shows another object
  const CloudFile file = readCartesianCloud(pair.scan);
  const Records records = recordsOf(file.cloud);
  const std::optional<Pinhole> camera = findPinhole(records, Eigen::Vector3d(file.origin.data()));
  if (!camera) throwPairError(pair, "the depth network needs an organized frame from a pinhole camera");
  const DepthFrame frame(records, *camera, *loadOnce<DepthModel>("depth", "cpu"), 0, 1);
  const LocalTransform transform{camera->center, camera->median_depth};
  const Surface surface(readLocalMesh(transform, pair.mesh));

  DepthExample example{frame.getInverseDepth(), frame.getInverseDepth() * std::nanf(""),
                       frame.computeSigmas()};
  const VectorColumn positions = VectorColumn::findPositions(records.fields);
  parallelFor(records.size(), [&](std::size_t i) {
    const auto [y, x] = std::ldiv(static_cast<long>(i), static_cast<long>(records.width));
    if (std::isnan(example.measured(y, x))) return;
    const Eigen::Vector3f point = transform.toLocal(positions.read(records[i]));
    const auto hit = surface.castRay(Eigen::Vector3f::Zero(), point.normalized());
    const float truth = hit ? example.measured(y, x) * point.norm() / hit->point.norm() : std::nanf("");
    if (std::abs(truth - example.measured(y, x)) < kMaxError * example.noise(y, x))
      example.target(y, x) = truth;
  });
  if (kMaxPointsPerInlier * example.target.isFinite().count() <= example.measured.isFinite().count())
    throwAlignmentError(pair);

  const auto add_parts = [&](Eigen::Index first, Eigen::Index rows, std::vector<Scene>& parts) {
    parts.emplace_back().frame = std::make_shared<DepthExample>(
        DepthExample{example.measured.middleRows(first, rows), example.target.middleRows(first, rows),
                     example.noise.middleRows(first, rows)});
  };
  // Holds out a central band, since a reference mesh often omits the frame's borders.
  const Eigen::Index band_height = example.measured.rows() / 8;
  add_parts(0, 4 * band_height, data.scans);
  add_parts(4 * band_height, band_height, data.held_out);
  add_parts(5 * band_height, 3 * band_height, data.scans);
}

}  // namespace pcl::learned
