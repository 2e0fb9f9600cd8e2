// Prints the filter's tables for docs/benchmarks.md.
#include <cstdio>
#include <map>
#include <utility>

#include "model_tables.h"
#include "peer_mls.h"
#include "synthetic/sampling.h"
#include "synthetic/solids.h"
#include "tables.h"

namespace pcl::learned {
namespace {

using Scores = std::map<std::string, double>;

Scores scoreMls(const Options& options, const std::vector<Case>& cases, double radius) {
  Scores scores = {{"MLS radius", radius}};
  for (const Case& item : cases) {
    const TimedPoints result = runMls(item.noisy, radius * item.mls_unit, options.threads);
    scores["Surface error, MLS"] += item.computeError(result.points) / static_cast<double>(cases.size());
    scores["Seconds, MLS"] += result.seconds / static_cast<double>(cases.size());
  }
  return scores;
}

Scores scoreColumn(const Options& options, const Column& column) {
  const std::vector<Case> cases = loadCases(options, column);
  Scores scores = scoreMls(options, cases, column.mls_radius);
  for (const double factor : options.tune_mls ? std::vector{0.7, 0.85, 1.15, 1.35} : std::vector<double>()) {
    Scores other = scoreMls(options, cases, factor * column.mls_radius);
    if (other["Surface error, MLS"] < scores["Surface error, MLS"]) scores = other;
  }
  const auto add = [&](const char* row, double value) {
    scores[row] += value / static_cast<double>(cases.size());
  };
  for (const Case& item : cases) {
    const TimedPoints result = runFilter(options, item.noisy);
    add("Surface error, ours", item.computeError(result.points));
    add("Seconds, ours", result.seconds);
    add("Chamfer distance, ours", item.computeChamferError(result.points));
    const Points resampled = runFilter(options, item.noisy, true).points;
    add("Surface error, ours with `--even`", item.computeError(resampled));
    add("Chamfer distance, ours with `--even`", item.computeChamferError(resampled));
  }
  scores["Surface error, ours over MLS"] = scores["Surface error, ours"] / scores["Surface error, MLS"];
  scores["Seconds, ours over MLS"] = scores["Seconds, ours"] / scores["Seconds, MLS"];
  return scores;
}

void printAccuracy(const Options& options) {
  std::map<std::string, std::vector<double>> rows;
  std::printf("| |");
  for (const Column& column : kColumns) {
    std::printf(" %dk %d%% |", column.kilopoints, column.noise_percent);
    for (const auto& [row, value] : scoreColumn(options, column)) rows[row].push_back(value);
  }
  std::printf(" Mean |\n|---|---|---|---|---|---|---|---|\n");
  for (const auto& [row, values] : rows) {
    std::printf("| %s |", row.c_str());
    for (const double value : values) std::printf(" %.3f |", value);
    std::printf(" %.3f |\n", std::accumulate(values.begin(), values.end(), 0.0) / kColumns.size());
  }
}

void printBias(const Options& options) {
  Random random{2027};
  const Surface box_surface(makeBox({1, 0.8F, 0.6F}));
  const Surface sphere_surface(makeSphere(200, 400));
  for (const auto& [name, sample] : {std::pair{"even", &samplePoissonDisk}, {"random", &sampleRandomly}}) {
    for (const std::size_t count : {2000, 20000}) {
      const Points cleaned = runFilter(options, sample(box_surface.mesh(), count, random)).points;
      std::printf("| Clean box, %zu %s points: RMS distance | %.3f |\n", count, name,
                  std::sqrt(computeMeanSquaredDistance(cleaned, box_surface)) /
                      computeMeanSpacing(box_surface.mesh(), cleaned.size()));
    }
    const Points clean = sample(sphere_surface.mesh(), 5000, random);
    const float spacing = computeMeanSpacing(sphere_surface.mesh(), clean.size());
    double error = 0;
    for (const Eigen::Vector3f& point : runFilter(options, addGaussianNoise(clean, spacing, random)).points)
      error += point.norm() - 1;
    std::printf("| Sphere, 5000 %s points, noise of one spacing: error of the mean radius | %.3f |\n", name,
                error / static_cast<double>(clean.size()) / spacing);
  }
}

void printScaling(const Options& options) {
  std::printf(
      "| Points | Seconds | Microseconds per point | Peak memory of the process, MiB |\n|---|---|---|---|\n");
  const TriangleMesh part = makeFlange();
  for (std::size_t count = 10'000; count <= options.max_points; count *= 10) {
    Random random{count};
    Points noisy =
        addGaussianNoise(sampleRandomly(part, count, random), computeMeanSpacing(part, count), random);
    const double seconds = runFilter(options, std::move(noisy)).seconds;

    std::printf("| %zu | %.3f | %.1f | %ld |\n", count, seconds, 1e6 * seconds / static_cast<double>(count),
                getPeakMebibytes());
  }
}

void addOptions(CLI::App& app, Options& options) {
  app.add_option("--data", options.data, "A directory that contains punet/. Default: generated shapes")
      ->check(CLI::ExistingDirectory);
  app.add_option("--model", options.model)->capture_default_str();
  app.add_flag("--all-shapes", options.all_shapes, "Use all shapes of punet/ instead of five");
  app.add_flag("--tune-mls", options.tune_mls, "Search for MLS's best radius in each column");
  app.add_option("--max-points,--most-points", options.max_points, "For the scaling table")
      ->capture_default_str();
  app.add_option("--out", options.out, "ripple-pairs: the output directory")->check(CLI::ExistingDirectory);
}

}  // namespace
}  // namespace pcl::learned

int main(int argc, char** argv) {
  using namespace pcl::learned;
  return runBenchmark<Options>(argc, argv, "Measures pcl::SDFLearnedFilter beside pcl::MovingLeastSquares.",
                               {{"accuracy", printAccuracy},
                                {"bias", printBias},
                                {"scaling", printScaling},
                                {"models", printModels},
                                {"pointfilter", printPointfilter},
                                {"ripple", printRipple},
                                {"ripple-pairs", writeRipplePairs}},
                               addOptions);
}
