// Prints the sharp surface's tables for docs/benchmarks.md.
#include <pcl/filters/sdf_learned_filter.h>

#include <cstdio>
#include <format>

#include "base/statistics.h"
#include "cloud/columns.h"
#include "io/points_file.h"
#include "metrics/part_scores.h"
#include "metrics/parts.h"
#include "peer_rimls.h"
#include "surface/point_sharpness.h"
#include "synthetic/sampling.h"
#include "synthetic/solids.h"
#include "tables.h"

namespace pcl::learned {
namespace {

namespace fs = std::filesystem;

struct Options {
  fs::path data;
  unsigned threads = 1;
  bool rimls = false;
  bool random_samples = false;
  std::size_t max_points = 5'000'000;
  std::uint64_t seed = 1;
};

struct Sampling {
  std::size_t count;
  float noise;
};

constexpr std::array<Sampling, 3> kSamplings = {{{15000, 0.25F}, {50000, 0.5F}, {100000, 0.25F}}};

Points runFilter(const Points& points, unsigned threads) {
  SDFLearnedFilter<PointXYZ> filter;
  filter.setNumberOfThreads(threads);
  filter.setInputCloud(toPointCloud(points));
  PointCloud<PointXYZ> output;
  filter.filter(output);
  return toPoints(output);
}

void printSolids(const Options& options) {
  std::printf(
      "| Points | Noise | Exact counts | Closed meshes | Curve vertices, RMS | Mesh, RMS | Error near edges "
      "| ... filter alone | Wrong |\n"
      "|---|---|---|---|---|---|---|---|---|\n");
  for (const Sampling& sampling : {Sampling{15000, 0}, {15000, 0.25F}, {15000, 0.5F}, {40000, 0.5F}}) {
    const std::vector<NamedSolid> solids = makeReferenceSolids();
    Eigen::Array<double, 6, 1> sums = Eigen::Array<double, 6, 1>::Zero();
    std::string failures;
    for (const NamedSolid& solid : solids) {
      Random random{options.seed, sampling.count, solid.mesh.triangles.size()};
      const NoisyPart part(solid.mesh, findCreases(solid.mesh, kCreaseAngleDegrees), sampling.count,
                           sampling.noise, !options.random_samples, random);
      const ReconstructedPart result(part.noisy, true, options.threads);
      const auto counts = result.countFeatures();
      sums += decltype(sums)(counts == solid.counts ? 1 : 0, countOpenEdges(result.mesh) == 0 ? 1 : 0,
                             part.computeCreaseError(getSkeletonVertices(result.skeleton)),
                             part.computeMeshError(result.mesh), part.computeEdgeError(result.points),
                             part.computeEdgeError(runFilter(part.noisy, options.threads)));
      if (countOpenEdges(result.mesh) != 0) failures += solid.name + " open; ";
      if (counts != solid.counts)
        failures += std::format("{} {}/{}/{}; ", solid.name, counts[0], counts[1], counts[2]);
    }
    sums.tail<4>() /= static_cast<double>(solids.size());
    std::printf("| %zu | %.2f | %.0f of %zu | %.0f | %.3f | %.3f | %.4f | %.4f | %s |\n", sampling.count,
                sampling.noise, sums[0], solids.size(), sums[1], sums[2], sums[3], sums[4], sums[5],
                failures.c_str());
  }
}

/// The run with the least error near edges.
TimedPoints runTunedRimls(const NoisyPart& part) {
  TimedPoints best{};
  for (const double scale : {3, 5, 8}) {
    const TimedPoints result = runRimls(part.noisy, scale, 0.5);
    if (best.points.empty() || part.computeEdgeError(result.points) < part.computeEdgeError(best.points))
      best = result;
  }
  return best;
}

void printParts(const Options& options) {
  const std::vector<Part> parts = loadParts(options.data);
  std::printf(
      "| Points | Noise | Error near edges | ... filter alone | ... RIMLS | Curve precision | Curve recall | "
      "Patch IoU | ... by the true mesh |\n"
      "|---|---|---|---|---|---|---|---|---|\n");
  for (const Sampling& sampling : kSamplings) {
    if (sampling.count > options.max_points) continue;
    using Scores = Eigen::Array<double, 7, 1>;
    Scores means = Scores::Zero();
    for (const auto& [name, mesh, creases] : parts) {
      Random random{options.seed, sampling.count};
      const NoisyPart part(mesh, creases, sampling.count, sampling.noise, !options.random_samples, random);
      const ReconstructedPart result(part.noisy, false, options.threads);
      const auto [precision, recall] = part.computeCurveScores(result.skeleton);
      const Scores scores(
          part.computeEdgeError(result.points), part.computeEdgeError(runFilter(part.noisy, options.threads)),
          options.rimls ? part.computeEdgeError(runTunedRimls(part).points) : std::nan(""), precision, recall,
          part.computePatchScore(result.labels), part.computePatchScore(part.findNearestTruePatches()));
      std::cerr << name << ' ' << scores.transpose().format(Eigen::IOFormat(3)) << '\n';
      means += scores / static_cast<double>(parts.size());
    }
    std::printf("| %zu | %.2f | %.4f | %.4f | %.4f | %.3f | %.3f | %.3f | %.3f |\n", sampling.count,
                sampling.noise, means[0], means[1], means[2], means[3], means[4], means[5], means[6]);
  }
}

void printEdgeFlags(const Options& options) {
  constexpr int kThresholdCount = 28;
  const auto get_threshold = [](int i) { return 0.3 + 0.025 * i; };
  for (const std::string set : {"clean", "noisy"}) {
    std::vector<std::vector<double>> scores(kThresholdCount);
    for (const fs::path& file : listFilesWithSuffix(options.data, "." + set + ".ply")) {
      const CloudFile cloud = readCloud(file);
      const Records records = recordsOf(cloud.cloud);
      const std::size_t flag = cloud.cloud.fields.at(getFieldIndex(cloud.cloud, "edge")).offset;
      const ReconstructedPart result(toPoints(cloud.cloud), false, options.threads);
      for (int t = 0; t < kThresholdCount; ++t) {
        Eigen::Array22d counts = Eigen::Array22d::Zero();
        for (std::size_t i = 0; i < records.size(); ++i)
          ++counts(records[i][flag] != 0 ? 1 : 0, result.sharpness[i] >= get_threshold(t) ? 1 : 0);
        scores[t].push_back(2 * counts(1, 1) / (2 * counts(1, 1) + counts(0, 1) + counts(1, 0)));
      }
    }
    const auto best = std::max_element(scores.begin(), scores.end(),
                                       [](const auto& a, const auto& b) { return median(a) < median(b); });
    std::printf("| Median F1, %s | %.3f at %.3f |\n", set.c_str(), median(*best),
                get_threshold(static_cast<int>(best - scores.begin())));
  }
}

void printField(const Options& options) {
  const TriangleMesh mesh = readMesh(options.data);
  for (const float noise : {0.F, 0.25F, 0.5F}) {
    Random random{options.seed};
    const NoisyPart part(mesh, findCreases(mesh, kCreaseAngleDegrees), 20000, noise, !options.random_samples,
                         random);
    const ReconstructedPart result(part.noisy, false, options.threads);
    std::vector<float> ideal = part.computeCreaseDistances(result.points);
    std::ranges::transform(ideal, ideal.begin(), convertDistanceToSharpness);
    double sum = 0;
    for (std::size_t i = 0; i < ideal.size(); ++i) sum += std::pow(ideal[i] - result.sharpness[i], 2);
    std::printf("| Noise %.2f | %.5f |\n", noise, sum / static_cast<double>(ideal.size()));
  }
}

void printStep(const Options& options) {
  constexpr std::size_t kPointCount = 10300;
  constexpr float kSpacing = 0.01F;
  // Heights are measured in a band on each side of the step. In spacings.
  constexpr float kBandCenter = 1.5F;
  constexpr float kBandHalfWidth = 0.5F;
  Random random{options.seed};
  const Points clean = (options.random_samples ? sampleRandomly : samplePoissonDisk)(
      makeStepMesh(3 * kSpacing), kPointCount, random);
  const ReconstructedPart result(addGaussianNoise(clean, kSpacing / 4, random), false, options.threads);
  std::array<std::vector<float>, 2> heights;
  std::array<std::vector<std::uint32_t>, 2> labels;
  for (std::size_t i = 0; i < clean.size(); ++i) {
    const int side = clean[i].x() > 0 ? 1 : 0;
    if (std::abs(std::abs(clean[i].x()) / kSpacing - kBandCenter) < kBandHalfWidth)
      heights[side].push_back(result.points[i].z() / kSpacing);
    labels[side].push_back(result.labels[i]);
  }

  std::printf("| Height of a step of 3 spacings | %.3f; the treads are patches %u and %u of %zu |\n",
              mean(heights[1]) - mean(heights[0]), median(labels[0]), median(labels[1]),
              result.countFeatures()[2]);
}

void printSpeed(const Options& options) {
  std::printf(
      "| Points | Seconds | Microseconds per point | Peak memory of the process, MiB | RIMLS, seconds "
      "|\n|---|---|---|---|---|\n");
  for (const std::size_t count : {100'000, 1'000'000, 5'000'000}) {
    if (count > options.max_points) break;
    Random random{options.seed};
    const NoisyPart part(makeFlange(), findCreases(makeFlange(), kCreaseAngleDegrees), count, 0.4F, false,
                         random);
    const double seconds = ReconstructedPart(part.noisy, false, options.threads).seconds;
    std::printf("| %zu | %.2f | %.1f | %ld | %.1f |\n", count, seconds,
                1e6 * seconds / static_cast<double>(count), getPeakMebibytes(),
                options.rimls && count == 100'000 ? runTunedRimls(part).seconds : std::nan(""));
  }
}

void addOptions(CLI::App& app, Options& options) {
  app.add_option("--data", options.data,
                 "parts: a directory of meshes. flags: a directory of flagged clouds. field: a mesh")
      ->check(CLI::ExistingPath);
  app.add_flag("--rimls", options.rimls, "Also run MeshLab's RIMLS");
  app.add_flag("--random", options.random_samples, "Use independent samples instead of Poisson-disk samples");
  app.add_option("--max-points,--most-points", options.max_points)->capture_default_str();
  app.add_option("--seed", options.seed)->capture_default_str();
}

}  // namespace
}  // namespace pcl::learned

int main(int argc, char** argv) {
  using namespace pcl::learned;
  return runBenchmark<Options>(argc, argv, "Measures pcl::MLS2SharpSurface.",
                               {{"solids", printSolids},
                                {"step", printStep},
                                {"speed", printSpeed},
                                {"parts", printParts},
                                {"flags", printEdgeFlags},
                                {"field", printField}},
                               addOptions);
}
