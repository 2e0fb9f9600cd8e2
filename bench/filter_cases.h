#pragma once

#include "metrics/benchmark_support.h"

// The noisy shapes of the filter's benchmark.
namespace pcl::learned {

struct Options {
  std::filesystem::path data;
  std::filesystem::path out;
  std::string model = "cloud";
  unsigned threads = 1;
  bool all_shapes = false;
  bool tune_mls = false;
  std::size_t max_points = 10'000'000;
};

struct Column {
  int kilopoints;
  int noise_percent;
  double mls_radius;  // optimal on the five default shapes; --tune-mls searches around it
};

constexpr std::array<Column, 6> kColumns = {
    {{10, 1, 0.06}, {10, 2, 0.09}, {10, 3, 0.12}, {50, 1, 0.045}, {50, 2, 0.06}, {50, 3, 0.085}}};

struct Case {
  std::shared_ptr<const Surface> surface;
  Points clean;
  Points noisy;
  double radius;
  double mls_unit =
      1;  // the unit of `Column::mls_radius`; the public shapes are about as large as the unit sphere

  double computeError(const Points& points) const {
    return 1e4 * computeMeanSquaredDistance(points, *surface) / (radius * radius);
  }
  double computeChamferError(const Points& points) const {
    return 1e4 * computeChamferDistance(points, clean) / (radius * radius);
  }
};

TimedPoints runFilter(const Options& options, Points points, bool resamples = false);

/// Public shapes if `options` has data, and generated ones otherwise.
std::vector<Case> loadCases(const Options& options, const Column& column);

}  // namespace pcl::learned
