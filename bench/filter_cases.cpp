#include "filter_cases.h"

#include <pcl/filters/sdf_learned_filter.h>

#include <set>
#include <utility>

#include "io/points_file.h"
#include "synthetic/random_shapes.h"
#include "synthetic/sampling.h"

namespace pcl::learned {
namespace {

namespace fs = std::filesystem;

std::vector<Case> generateCases(const Column& column) {
  constexpr std::uint64_t kShapeCount = 8;
  std::vector<Case> cases;
  for (std::uint64_t shape = 0; shape < kShapeCount; ++shape) {
    Random random{2027, shape};
    const auto surface =
        std::make_shared<Surface>(shape % 4 == 3 ? generateAssembly(random) : generateSolid(random));
    const Points clean = removeInteriorPoints(
        samplePoissonDisk(surface->mesh(), 1000UL * column.kilopoints, random), *surface);
    const double radius = computeBoundingRadius(clean);
    cases.push_back(
        {surface, clean,
         addGaussianNoise(clean, static_cast<float>(0.01 * column.noise_percent * radius), random), radius,
         radius});
  }
  return cases;
}

std::vector<Case> readPublicCases(const Options& options, const Column& column) {
  const fs::path directory = options.data / "punet";
  std::set<std::string> names = {"Icosahedron", "chair", "eight", "genus3", "pig"};
  if (options.all_shapes)
    for (const auto& entry : fs::directory_iterator(directory))
      if (entry.path().stem().extension() == ".mesh") names.insert(entry.path().stem().stem().string());
  std::vector<Case> cases;
  for (const std::string& name : names) {
    const std::string stem = (directory / name).string() + "." + std::to_string(column.kilopoints) + "k.";
    const Points clean = toPoints(readCloud(stem + "clean.ply").cloud);
    cases.push_back({std::make_shared<Surface>(readMesh(directory / (name + ".mesh.ply"))), clean,
                     toPoints(readCloud(stem + std::to_string(column.noise_percent) + "pct.ply").cloud),
                     computeBoundingRadius(clean)});
  }
  return cases;
}

}  // namespace

TimedPoints runFilter(const Options& options, Points points, bool resamples) {
  SDFLearnedFilter<PointXYZ> filter;
  filter.setModel(options.model);
  filter.setNumberOfThreads(options.threads);
  filter.setEvenSpacing(resamples);
  filter.setInputCloud(toPointCloud(std::exchange(points, {})));
  PointCloud<PointXYZ> cleaned;
  filter.filter(cleaned);
  if (!filter.getError().empty()) throw std::runtime_error(filter.getError());
  return {toPoints(cleaned), filter.getReport().seconds};
}

std::vector<Case> loadCases(const Options& options, const Column& column) {
  return options.data.empty() ? generateCases(column) : readPublicCases(options, column);
}

}  // namespace pcl::learned
