#include "model_tables.h"

#include <cstdio>

#include "io/points_file.h"
#include "obj_mesh.h"
#include "peer_mls.h"
#include "synthetic/random_shapes.h"
#include "synthetic/sampling.h"

namespace pcl::learned {
namespace {

using Method = std::pair<std::string, std::function<TimedPoints(const Points&, double mls_radius)>>;

Method makeModelMethod(Options options, const std::string& model) {
  options.model = model;
  return {'`' + model + '`', [options](const Points& points, double) { return runFilter(options, points); }};
}

Method makeIdentityMethod() {
  return {"Input", [](const Points& points, double) { return TimedPoints{points, 0}; }};
}

std::vector<Method> makeMethods(const Options& options) {
  return {
      makeIdentityMethod(),
      {"MLS", [&](const Points& points, double radius) { return runMls(points, radius, options.threads); }},
      makeModelMethod(options, "cloud"),
      makeModelMethod(options, options.model == "cloud" ? "paper" : options.model)};
}

/// Adds two waves along the normals, with wavelengths of 5 to 9 spacings and a standard deviation of 0.4
/// spacings, and weak white noise.
Points addRipple(Points points, const Surface& surface, Random& random) {
  const float spacing = computeMeanSpacing(surface.mesh(), points.size());
  const auto generate_wave_vector = [&] {
    return Eigen::Vector3f(2 * kPi / (random.uniform(5, 9) * spacing) * random.direction());
  };
  const std::array<Eigen::Vector3f, 2> waves = {generate_wave_vector(), generate_wave_vector()};
  for (Eigen::Vector3f& point : points)
    point += 0.4F * spacing * (std::sin(point.dot(waves[0]) + 1) + std::sin(point.dot(waves[1]) + 2)) *
             surface.findClosest(point).normal;
  return addGaussianNoise(points, 0.1F * spacing, random);
}

}  // namespace

void printModels(const Options& options) {
  const std::vector<Method> methods = makeMethods(options);
  std::printf("| |");
  for (const Method& method : methods) std::printf(" %s |", method.first.c_str());
  std::printf("\n|---|---|---|---|---|\n");
  for (const Column& column : kColumns) {
    if (1000UL * column.kilopoints > options.max_points) break;
    const std::vector<Case> cases = loadCases(options, column);
    std::printf("| %dk %d%% |", column.kilopoints, column.noise_percent);
    for (const auto& [name, run] : methods) {
      Eigen::Array2d means = Eigen::Array2d::Zero();
      for (const Case& item : cases) {
        const TimedPoints result = run(item.noisy, column.mls_radius * item.mls_unit);
        means += Eigen::Array2d(item.computeError(result.points), result.seconds) / cases.size();
      }
      std::printf(means[1] > 0 ? " %.3f in %.2f s |" : " %.3f |", means[0], means[1]);
    }
    std::printf("\n");
  }
}

void printPointfilter(const Options& options) {
  const std::array<std::string, 4> shapes = {"boxunion", "cube", "fandisk", "tetrahedron"};
  std::printf("| | MSE | Chamfer distance | Seconds |\n|---|---|---|---|\n");
  for (const auto& [name, run] : makeMethods(options)) {
    Eigen::Array3d means = Eigen::Array3d::Zero();
    for (const std::string& shape : shapes) {
      const auto read = [&](const char* suffix) {
        return toPoints(readCloud(options.data / "pointfilter" / (shape + suffix)).cloud);
      };
      const Points clean = read(".clean.ply");
      const Points noisy = read(".noisy.ply");
      const double diagonal = computeBoundingBox(clean).diagonal().norm();
      Eigen::Array3d best = Eigen::Array3d::Constant(std::numeric_limits<double>::infinity());
      for (const double radius : name == "MLS" ? std::vector{0.02, 0.03, 0.04} : std::vector{0.0}) {
        const TimedPoints result = run(noisy, radius * diagonal);
        const Eigen::Array3d scores(
            1e3 * computePaperMse(result.points, clean) / diagonal,
            1e5 * computeChamferDistance(result.points, clean) / (diagonal * diagonal), result.seconds);
        if (scores[1] < best[1]) best = scores;
      }
      means += best / shapes.size();
    }
    std::printf("| %s | %.3f | %.3f | %.1f |\n", name.c_str(), means[0], means[1], means[2]);
  }
}

void writeRipplePairs(const Options& options) {
  for (std::uint64_t index = 0; index < 12; ++index) {
    Random random{2028, index};
    const Surface surface(generateSolid(random));
    const std::string stem = (options.out / ("part" + std::to_string(index))).string();
    writePoints(stem + ".pcd", addRipple(samplePoissonDisk(surface.mesh(), 40000, random), surface, random));
    writeObjMesh(stem + ".obj", surface.mesh());
    std::printf("--pair %s.pcd %s.obj\n", stem.c_str(), stem.c_str());
  }
}

void printRipple(const Options& options) {
  const std::vector<Case> cases = loadCases(options, kColumns[3]);
  std::printf("| | Ripple | Gaussian noise of 1%% |\n|---|---|---|\n");
  for (const auto& [name, run] :
       {makeIdentityMethod(), makeModelMethod(options, "cloud"), makeModelMethod(options, options.model)}) {
    Random random{2027};
    Eigen::Array2d means = Eigen::Array2d::Zero();
    for (const Case& item : cases)
      means += Eigen::Array2d(computeMeanSquaredDistance(
                                  run(addRipple(item.clean, *item.surface, random), 0).points, *item.surface),
                              computeMeanSquaredDistance(run(item.noisy, 0).points, *item.surface))
                   .sqrt() /
               computeMeanSpacing(item.surface->mesh(), item.clean.size()) / cases.size();
    std::printf("| %s | %.3f | %.3f |\n", name.c_str(), means[0], means[1]);
  }
}

}  // namespace pcl::learned
