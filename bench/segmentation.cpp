// Prints what PCL's segmenters gain from each kind of input, for docs/benchmarks.md.
#include <pcl/features/integral_image_normal.h>
#include <pcl/features/normal_3d_omp.h>
#include <pcl/filters/fast_bilateral_omp.h>
#include <pcl/filters/sdf_learned_filter.h>
#include <pcl/segmentation/organized_multi_plane_segmentation.h>
#include <pcl/segmentation/region_growing.h>

#include <format>
#include <mutex>
#include <numbers>

#include "metrics/part_scores.h"
#include "metrics/parts.h"
#include "peer_mls.h"
#include "tables.h"
#include "true_planes.h"

namespace pcl::learned {
namespace {

using Cloud = PointCloud<PointXYZ>;
using Normals = PointCloud<Normal>;

struct Options {
  std::filesystem::path data;
  unsigned threads = 2;
};

/// The mean error of each setting of each method. A method's score is that of its best setting.
class ErrorTable {
 public:
  void add(const std::string& method, const std::string& setting, double error) {
    const std::lock_guard<std::mutex> lock(mutex_);
    errors_[method][setting].push_back(static_cast<float>(error));
  }
  double findBest(const std::string& method) const {
    const auto& settings = errors_.at(method);
    const auto best_setting =
        std::ranges::min_element(settings, {}, [](const auto& setting) { return mean(setting.second); });
    std::fprintf(stderr, "%s is best at %s\n", method.c_str(), best_setting->first.c_str());
    return mean(best_setting->second);
  }

 private:
  std::mutex mutex_;
  std::map<std::string, std::map<std::string, std::vector<float>>> errors_;
};

struct Input {
  std::string method;
  std::string setting;
  Cloud::Ptr points;
  Normals::Ptr normals;
};

Input makeFilteredInput(const Cloud::Ptr& noisy) {
  const auto clean = std::make_shared<Cloud>();
  SDFLearnedFilter<PointXYZ> filter;
  filter.setInputCloud(noisy);
  filter.setComputeNormals(true);
  filter.filter(*clean);
  return {"Ours", "its own normals", clean, filter.getNormals()->makeShared()};
}

std::vector<Input> makeInputs(const NoisyPart& part, unsigned threads) {
  std::vector<Input> inputs = {makeFilteredInput(toPointCloud(part.noisy))};
  const auto add = [&](const std::string& method, const std::string& setting, const Points& points,
                       int neighbor_count) {
    inputs.push_back({method, setting + std::to_string(neighbor_count) + " neighbors", toPointCloud(points),
                      std::make_shared<Normals>()});
    NormalEstimationOMP<PointXYZ, Normal> estimation(threads);
    estimation.setInputCloud(inputs.back().points);
    estimation.setKSearch(neighbor_count);
    estimation.compute(*inputs.back().normals);
  };
  for (const int neighbor_count : {7, 10, 15, 25, 40}) add("Raw", "", part.noisy, neighbor_count);
  for (const double radius : {1.7, 2.3, 3.0, 4.5}) {
    const Points smooth = runMls(part.noisy, radius * part.spacing, threads).points;
    for (const int neighbor_count : {7, 12, 20})
      add("PCL", std::format("radius {:g}, ", radius), smooth, neighbor_count);
  }
  return inputs;
}

/// Caches the neighbor search for all settings.
class CachedRegionGrowing : public RegionGrowing<PointXYZ, Normal> {
 public:
  explicit CachedRegionGrowing(const Input& input) {
    setInputCloud(input.points);
    setInputNormals(input.normals);
    setNumberOfNeighbours(10);
  }

  std::vector<std::uint32_t> computeLabels(float degrees, float curvature) {
    setSmoothnessThreshold(degrees * kPi / 180);
    setCurvatureThreshold(curvature);
    std::vector<PointIndices> regions;
    extract(regions);
    std::vector<std::uint32_t> labels(input_->size());
    for (std::size_t index = 0; index < regions.size(); ++index)
      for (const index_t i : regions[index].indices) labels[i] = index + 1;
    return labels;
  }

 private:
  void findPointNeighbours() override {
    if (!neighbors_.empty()) {
      point_neighbours_ = neighbors_;
      return;
    }
    RegionGrowing::findPointNeighbours();
    neighbors_ = point_neighbours_;
  }

  std::vector<Indices> neighbors_;
};

void printParts(const Options& options) {
  std::printf(
      "| Noise | Raw | MLS | Ours | Error ratio, ours / MLS | Our own patches "
      "|\n|---|---|---|---|---|---|\n");
  for (const float noise : {0.25F, 0.5F}) {
    ErrorTable errors;
    for (const Part& shape : loadParts(options.data)) {
      Random random{1};
      const NoisyPart part(shape.mesh, shape.creases, 20000, noise, true, random);
      const std::vector<Input> inputs = makeInputs(part, options.threads);
      parallelFor(
          inputs.size(),
          [&](std::size_t i) {
            CachedRegionGrowing region_growing(inputs[i]);
            for (const float degrees : {8, 12, 18, 25, 35, 50})
              for (const float curvature : {0.003F, 0.01F, 0.04F, 1.F})
                errors.add(
                    inputs[i].method,
                    std::format("{}, {:g} degrees, curvature {:g}", inputs[i].setting, degrees, curvature),
                    1 - part.computePatchScore(region_growing.computeLabels(degrees, curvature)));
          },
          1);
      errors.add("Patches", "no setting",
                 1 - part.computePatchScore(ReconstructedPart(part.noisy, false, options.threads).labels));
    }
    const std::array<double, 4> best = {errors.findBest("Raw"), errors.findBest("PCL"),
                                        errors.findBest("Ours"), errors.findBest("Patches")};
    std::printf("| %.2f | %.3f | %.3f | %.3f | %.2f | %.3f |\n", noise, 1 - best[0], 1 - best[1], 1 - best[2],
                best[2] / best[1], 1 - best[3]);
  }
}

std::vector<Input> makeInputs(const SimulatedFrame& frame, unsigned threads) {
  std::vector<Input> inputs = {makeFilteredInput(frame.cloud)};
  const auto add = [&](const std::string& method, const std::string& setting, const Cloud::Ptr& points) {
    for (const int window : {8, 16, 32}) {
      inputs.push_back(
          {method, setting + "window " + std::to_string(window), points, std::make_shared<Normals>()});
      constexpr float kMaxDepthChangeFactor = 0.03F;  // of the depth
      IntegralImageNormalEstimation<PointXYZ, Normal> estimation;
      estimation.setMaxDepthChangeFactor(kMaxDepthChangeFactor);
      estimation.setNormalSmoothingSize(static_cast<float>(window));
      estimation.setInputCloud(points);
      estimation.compute(*inputs.back().normals);
    }
  };
  add("Ours", "", Cloud::Ptr(inputs[0].points));
  add("Raw", "", frame.cloud);
  for (const auto& [pixels, meters] : {std::pair{5.F, 0.03F}, {5.F, 0.1F}, {10.F, 0.05F}, {10.F, 0.15F}}) {
    const auto smooth = std::make_shared<Cloud>();
    FastBilateralFilterOMP<PointXYZ> filter(threads);
    filter.setSigmaS(pixels);
    filter.setSigmaR(meters);
    filter.setInputCloud(frame.cloud);
    filter.filter(*smooth);
    for (std::size_t i = 0; i < smooth->size(); ++i)  // it changes only z; move the point back onto its ray
      (*smooth)[i].getVector3fMap() =
          (*frame.cloud)[i].getVector3fMap() * ((*smooth)[i].z / (*frame.cloud)[i].z);
    add("PCL", std::format("{:g} pixels, {:g} m, ", pixels, meters), smooth);
  }
  return inputs;
}

double computePlaneError(const TruePlanes& truth, const Input& input, double degrees, double distance) {
  constexpr double kMaxCurvature = 0.002;  // surface variation
  OrganizedMultiPlaneSegmentation<PointXYZ, Normal, Label> segmentation;
  segmentation.setInputCloud(input.points);
  segmentation.setInputNormals(input.normals);
  segmentation.setMinInliers(TruePlanes::kMinPixelCount / 3);
  segmentation.setAngularThreshold(degrees * std::numbers::pi / 180);
  segmentation.setDistanceThreshold(distance);
  segmentation.setMaximumCurvature(kMaxCurvature);
  std::vector<PlanarRegion<PointXYZ>, Eigen::aligned_allocator<PlanarRegion<PointXYZ>>> regions;
  std::vector<ModelCoefficients> planes;
  std::vector<PointIndices> pixels;
  std::vector<PointIndices> label_pixels;
  std::vector<PointIndices> borders;
  auto labels = std::make_shared<PointCloud<Label>>();
  segmentation.segmentAndRefine(regions, planes, pixels, labels, label_pixels, borders);
  return truth.computeError(planes, pixels);
}

void printFrames(const Options& options) {
  std::printf(
      "| Sensor | Raw, mm | Bilateral | Ours | Error ratio, ours / bilateral "
      "|\n|---|---|---|---|---|\n");
  for (const auto& [name, sensor] : kDepthSensors) {
    ErrorTable errors;
    for (std::uint64_t scene = 3; scene < 6; ++scene) {
      const SimulatedFrame frame(sensor, scene);
      const TruePlanes truth(frame);
      const std::vector<Input> inputs = makeInputs(frame, options.threads);
      parallelFor(
          inputs.size(),
          [&](std::size_t i) {
            for (const double degrees : {1.0, 2.0, 4.0, 8.0, 16.0})
              for (const double distance : {0.003, 0.01, 0.03})
                errors.add(inputs[i].method,
                           std::format("{}, {:g} degrees, {:g} m", inputs[i].setting, degrees, distance),
                           1000 * computePlaneError(truth, inputs[i], degrees, distance));
          },
          1);
    }
    const std::array<double, 3> best = {errors.findBest("Raw"), errors.findBest("PCL"),
                                        errors.findBest("Ours")};
    std::printf("| %s | %.2f | %.2f | %.2f | %.2f |\n", name, best[0], best[1], best[2], best[2] / best[1]);
  }
}

void addOptions(CLI::App& app, Options& options) {
  app.add_option("--data", options.data, "parts: a directory of meshes. Default: generated ones")
      ->check(CLI::ExistingDirectory);
}

}  // namespace
}  // namespace pcl::learned

int main(int argc, char** argv) {
  using namespace pcl::learned;
  return runBenchmark<Options>(argc, argv, "Measures PCL's segmenters on raw, smoothed and filtered input.",
                               {{"parts", printParts}, {"frames", printFrames}}, addOptions);
}
