#pragma once

#include "metrics/benchmark_support.h"
#include "synthetic/camera.h"

// Simulated scans with ground truth. The depth frames share no scene or noise code with the trainer.
namespace pcl::learned {

enum class DepthSensor { kStructuredLight, kStereo, kTimeOfFlight };

constexpr std::array<std::pair<const char*, DepthSensor>, 3> kDepthSensors = {
    {{"Structured light", DepthSensor::kStructuredLight},
     {"Stereo", DepthSensor::kStereo},
     {"Time of flight", DepthSensor::kTimeOfFlight}}};

/// Objects on a table in a room, in meters.
struct SimulatedFrame {
  SimulatedFrame(DepthSensor sensor, std::uint64_t seed, int width = 640, int height = 480);

  /// The RMS error of a result's depth.
  double computeError(const PointCloud<PointXYZ>& result) const;

  Camera camera;
  Image depth;  // ground truth
  PointCloud<PointXYZ>::Ptr cloud;
};

/// Converts a depth image to an organized cloud.
PointCloud<PointXYZ>::Ptr toPointCloud(const Camera& camera, const Image& depth);

/// Simulates one revolution of a spinning lidar at `origin`, with Gaussian range noise. Beams that miss give
/// NaN.
Points simulateSweep(const Surface& scene, int ring_count, int column_count, float noise, Random& random,
                     const Eigen::Vector3f& origin = Eigen::Vector3f::Zero());

Points selectFinitePoints(const Points& points);

/// Appends `fraction` times as many outliers, uniform in the bounding box scaled by `box_scale`.
Points addOutliers(Points points, float fraction, float box_scale, Random& random);

/// Returns the F1 score of `removed`, where the outliers have the indices [first_outlier, count).
double computeOutlierF1(const Indices& removed, std::size_t first_outlier, std::size_t count);

}  // namespace pcl::learned
