// Prints the tables on real and simulated sensors for docs/benchmarks.md.
#include <pcl/filters/fast_bilateral_omp.h>
#include <pcl/filters/sdf_learned_filter.h>
#include <pcl/filters/statistical_outlier_removal.h>

#include <cstdio>

#include "base/statistics.h"
#include "comparison.h"
#include "io/points_file.h"
#include "metrics/simulated_scans.h"
#include "peer_mls.h"
#include "plane_angle.h"
#include "synthetic/random_shapes.h"
#include "synthetic/sampling.h"
#include "synthetic/street.h"
#include "tables.h"

namespace pcl::learned {
namespace {

namespace fs = std::filesystem;
using Cloud = PointCloud<PointXYZ>;

struct Options {
  fs::path data;
  fs::path pictures;
  std::string model = "auto";
  unsigned threads = 2;
  std::uint64_t seed = 1;
};

struct Result {
  Cloud cloud;
  double seconds = 0;
};

/// Runs `filter` `run_count` times, and returns its output and median time.
Result timeFilter(Filter<PointXYZ>& filter, const Cloud::ConstPtr& input, int run_count) {
  Result result;
  filter.setInputCloud(input);
  std::vector<double> seconds(run_count);
  for (double& time : seconds) time = measureSeconds([&] { filter.filter(result.cloud); });
  result.seconds = median(seconds);
  return result;
}

SDFLearnedFilter<PointXYZ> makeFilter(const Options& options) {
  SDFLearnedFilter<PointXYZ> filter;
  filter.setModel(options.model);
  filter.setNumberOfThreads(options.threads);
  return filter;
}

Result runOurs(const Options& options, const Cloud::ConstPtr& input, int run_count) {
  SDFLearnedFilter<PointXYZ> filter = makeFilter(options);
  Result result = timeFilter(filter, input, run_count);
  if (!filter.getError().empty()) throw std::runtime_error(filter.getError());
  return result;
}

Result runBilateral(const Options& options, const Cloud::ConstPtr& input, int run_count, float pixels = 5,
                    float meters = 0.03F) {
  FastBilateralFilterOMP<PointXYZ> filter(options.threads);
  filter.setSigmaS(pixels);
  filter.setSigmaR(meters);
  return timeFilter(filter, input, run_count);
}

void drawComparison(const Options& options, const std::string& name, const Cloud& input, const Cloud& peer,
                    const Cloud& ours) {
  if (options.pictures.empty()) return;
  std::ofstream file(options.pictures / (name + ".png"), std::ios::binary);
  drawSideBySide({{"INPUT", recordsOf(input)}, {"PCL", recordsOf(peer)}, {"OURS", recordsOf(ours)}})
      .writePng(file);
}

void printFrames(const Options& options) {
  constexpr int kSceneCount = 3;
  std::printf(
      "| Sensor | Input, mm | Bilateral | Ours | Ratio | Bilateral, ms | Ours, ms "
      "|\n|---|---|---|---|---|---|---|\n");
  for (const auto& [name, sensor] : kDepthSensors) {
    Eigen::Array<double, 5, 1> means = Eigen::Array<double, 5, 1>::Zero();
    for (int scene = 0; scene < kSceneCount; ++scene) {
      const SimulatedFrame frame(sensor, options.seed * kSceneCount + scene);
      double best = std::numeric_limits<double>::infinity();
      for (const float pixels : {3, 5, 8, 13})
        for (const float meters : {0.015F, 0.03F, 0.06F, 0.12F})
          best =
              std::min(best, frame.computeError(runBilateral(options, frame.cloud, 1, pixels, meters).cloud));
      const Result ours = runOurs(options, frame.cloud, 7);
      means += decltype(means)(frame.computeError(*frame.cloud), best, frame.computeError(ours.cloud),
                               runBilateral(options, frame.cloud, 7).seconds, ours.seconds) *
               1000 / kSceneCount;
    }
    std::printf("| %s | %.2f | %.2f | %.2f | %.2f | %.0f | %.0f |\n", name, means[0], means[1], means[2],
                means[2] / means[1], means[3], means[4]);
  }
}

Cloud::Ptr readScan(const fs::path& path) {
  const PCLPointCloud2 blob = readCloud(path).cloud;
  Cloud::Ptr cloud = toPointCloud(toPoints(blob));
  cloud->width = blob.width;
  cloud->height = blob.height;
  cloud->is_dense = false;
  return cloud;
}

void printRealScans(const Options& options) {
  std::printf(
      "| Frame | Input, degrees | Bilateral | Ours | Ratio | Bilateral, ms | Ours, ms "
      "|\n|---|---|---|---|---|---|---|\n");
  for (const std::string name : {"kinect_office", "kinect_tabletop", "stereo_mug"}) {
    const Cloud::Ptr frame = readScan(options.data / (name + ".pcd"));
    const FramePlanes planes(frame);
    Result peer = runBilateral(options, frame, 15);
    for (std::size_t i = 0; i < frame->size(); ++i)  // it fills invalid pixels
      if (std::isnan((*frame)[i].z)) peer.cloud[i] = (*frame)[i];
    const Result ours = runOurs(options, frame, 15);
    std::printf("| `%s` | %.1f | %.1f | %.1f | %.2f | %.0f | %.0f |\n", name.c_str(),
                planes.computeMeanAngle(*frame), planes.computeMeanAngle(peer.cloud),
                planes.computeMeanAngle(ours.cloud),
                planes.computeMeanAngle(ours.cloud) / planes.computeMeanAngle(peer.cloud),
                1000 * peer.seconds, 1000 * ours.seconds);
    drawComparison(options, name, *frame, peer.cloud, ours.cloud);
  }
  std::printf(
      "\n| Scan | Along rays | RMS displacement, m | Maximum, m | Unmodified |\n|---|---|---|---|---|\n");
  for (const std::string name : {"room_laser.pcd", "lidar_indoor.ply", "lidar_ring_timestamp.pcd"}) {
    const Cloud::Ptr scan = readScan(options.data / name);
    SDFLearnedFilter<PointXYZ> filter = makeFilter(options);
    timeFilter(filter, scan, 1);
    const Report& report = filter.getReport();
    std::printf("| `%s` | %s | %.4f | %.3f | %zu of %zu |\n", name.c_str(), report.along_rays ? "Yes" : "No",
                report.rms_move, report.largest_move, report.left_alone, report.points);
  }
}

void printSweeps(const Options& options) {
  constexpr int kSceneCount = 3;
  std::printf(
      "| Sweep | Points | Input, mm | MLS | Ours | Ratio | MLS, ms | Ours, ms "
      "|\n|---|---|---|---|---|---|---|---|\n");
  for (const auto& [name, is_outdoor, ring_count, station_count] :
       {std::tuple{"Room, 16 rings", false, 16, 1},
        {"Room, 64 rings", false, 64, 1},
        {"Street, 16 rings", true, 16, 1},
        {"Street, 64 rings", true, 64, 1},
        {"Room, two merged sweeps", false, 32, 2}}) {
    Eigen::Array<double, 6, 1> means = Eigen::Array<double, 6, 1>::Zero();
    for (std::uint64_t index = 0; index < kSceneCount; ++index) {
      Random random{2027, options.seed, index};
      const Surface scene(is_outdoor ? generateStreet(random) : generateRoom(random));
      Points sweep;
      for (int station = 0; station < station_count; ++station) {
        const Eigen::Vector3f origin = static_cast<float>(station) * Eigen::Vector3f(1.6F, -1.2F, 0.1F);
        const Points part = selectFinitePoints(
            simulateSweep(scene, ring_count, ring_count == 16 ? 1800 : 1024, 0.02F, random, origin));
        sweep.insert(sweep.end(), part.begin(), part.end());
      }
      const auto error = [&](const Points& points) {
        return std::sqrt(computeMeanSquaredDistance(points, scene));
      };
      TimedPoints best{sweep, 0};
      for (const double radius : {0.1, 0.17, 0.28, 0.45}) {
        TimedPoints result = runMls(sweep, radius, options.threads);
        if (best.seconds == 0 || error(result.points) < error(best.points)) best = std::move(result);
      }
      const Result ours = runOurs(options, toPointCloud(sweep), 1);
      if (ring_count == 64 && !is_outdoor)
        drawComparison(options, "sweep" + std::to_string(index), *toPointCloud(sweep),
                       *toPointCloud(best.points), ours.cloud);
      means += decltype(means)(static_cast<double>(sweep.size()) / 1000, error(sweep), error(best.points),
                               error(toPoints(ours.cloud)), best.seconds, ours.seconds) *
               1000 / kSceneCount;
    }
    std::printf("| %s | %.0f | %.1f | %.1f | %.2f | %.2f | %.0f | %.0f |\n", name, means[0], means[1],
                means[2], means[3], means[3] / means[2], means[4], means[5]);
  }
}

double findBestStatisticalScore(const Cloud::Ptr& cloud, std::size_t first_outlier) {
  double best = 0;
  for (const int neighbor_count : {3, 8, 30}) {
    for (const double sigma_multiplier : {0.1, 0.3, 0.6, 1.0, 1.5, 2.0}) {
      StatisticalOutlierRemoval<PointXYZ> filter(true);
      filter.setMeanK(neighbor_count);
      filter.setStddevMulThresh(sigma_multiplier);
      timeFilter(filter, cloud, 1);
      best = std::max(best, computeOutlierF1(*filter.getRemovedIndices(), first_outlier, cloud->size()));
    }
  }
  return best;
}

void printOutliers(const Options& options) {
  constexpr int kShapeCount = 4;
  std::printf("| Sampling | Noise | Box | Statistical removal, F1 | Ours |\n|---|---|---|---|---|\n");
  for (const auto& [is_poisson_disk, noise, box_scale] : {std::tuple{true, 0.3F, 1.2F},
                                                          {false, 0.3F, 1.2F},
                                                          {true, 1.F, 1.2F},
                                                          {false, 1.F, 1.2F},
                                                          {false, 0.5F, 3.F}}) {
    Eigen::Array2d means = Eigen::Array2d::Zero();
    for (std::uint64_t shape = 0; shape < kShapeCount; ++shape) {
      Random random{2027, options.seed, shape};
      const TriangleMesh mesh = generateSolid(random);
      const Points clean = (is_poisson_disk ? samplePoissonDisk : sampleRandomly)(mesh, 10000, random);
      const Cloud::Ptr cloud = toPointCloud(
          addOutliers(addGaussianNoise(clean, noise * computeMeanSpacing(mesh, clean.size()), random), 0.02F,
                      box_scale, random));
      SDFLearnedFilter<PointXYZ> filter = makeFilter(options);
      filter.setRemoveOutliers(true);
      timeFilter(filter, cloud, 1);
      means += Eigen::Array2d(findBestStatisticalScore(cloud, clean.size()),
                              computeOutlierF1(*filter.getRemovedIndices(), clean.size(), cloud->size())) /
               kShapeCount;
    }
    std::printf("| %s | %.1f | %.1f | %.3f | %.3f |\n", is_poisson_disk ? "Even" : "Random", noise, box_scale,
                means[0], means[1]);
  }
}

void addOptions(CLI::App& app, Options& options) {
  app.add_option("--data", options.data, "real: the directory of scans")->check(CLI::ExistingDirectory);
  app.add_option("--pictures", options.pictures, "real, sweeps: the directory for images of the results")
      ->check(CLI::ExistingDirectory);
  app.add_option("--model", options.model)->capture_default_str();
  app.add_option("--seed", options.seed)->capture_default_str();
}

}  // namespace
}  // namespace pcl::learned

int main(int argc, char** argv) {
  using namespace pcl::learned;
  return runBenchmark<Options>(
      argc, argv, "Measures pcl::SDFLearnedFilter on depth frames, lidar sweeps and outliers.",
      {{"frames", printFrames}, {"real", printRealScans}, {"sweeps", printSweeps}, {"strays", printOutliers}},
      addOptions);
}
