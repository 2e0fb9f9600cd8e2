// The guarantees on point positions, for each class, backend and executor.
#include <pcl/surface/mls2_sharp_surface.h>

#include <format>
#include <nlohmann/json.hpp>

#include "contract/backends.h"
#include "geometry/point_tree.h"
#include "support.h"

namespace pcl::learned::test {
namespace {

struct RunOptions {
  std::optional<double> max_move = {};
  unsigned thread_count = 0;
  Eigen::Vector3f sensor_origin = Eigen::Vector3f::Zero();
};

struct RunResult {
  Points points;
  std::string backend;
  std::size_t unmodified_count;
};

template <class Class>
RunResult runClass(const Points& points, const std::string& model, const RunOptions& options) {
  Class processor;
  processor.setModel(model);
  processor.setNumberOfThreads(options.thread_count);
  if (options.max_move) processor.setMaxMove(*options.max_move);
  const Cloud::Ptr input = toPointCloud(points);
  input->sensor_origin_ << options.sensor_origin, 0;
  processor.setInputCloud(input);
  Cloud output;
  if constexpr (std::is_same_v<Class, XyzFilter>)
    processor.filter(output);
  else
    processor.process(output);
  EXPECT_EQ(processor.getError(), "");
  return {toPoints(output), processor.getReport().backend, processor.getReport().left_alone};
}

using XyzSurface = MLS2SharpSurface<PointXYZ, PointXYZ>;

/// Splits the cloud into two files, since a survey of several files uses the tiled executor at any size.
RunResult runTiled(const Points& points, const std::string& model, const RunOptions& options) {
  const TemporaryDirectory directory;
  const auto split = points.begin() + std::ssize(points) / 2;
  const std::map<std::string, Points> parts = {{"a.pcd", {points.begin(), split}},
                                               {"b.pcd", {split, points.end()}}};
  for (const auto& [name, part] : parts) {
    CloudFile file;
    file.cloud = makeBlob(part);
    std::ranges::copy(options.sensor_origin, file.origin.begin());
    directory.write(name, writeToString(file, FileFormat::kPcd));
  }
  const std::string command = std::format(
      "cd '{}' && '{}/pcl_sdf_filter' --survey a.pcd b.pcd out --json --model '{}' {} {} >report 2>log",
      directory / "", PCL_LEARNED_BIN, model,
      options.thread_count > 0 ? std::format("--threads {}", options.thread_count) : "",
      options.max_move ? std::format("--max-move {}", *options.max_move) : "");
  if (std::system(command.c_str()) != 0) throw std::runtime_error(directory.read("log"));

  RunResult result{};
  std::istringstream reports(directory.read("report"));
  for (const auto& [name, part] : parts) {
    nlohmann::json report;
    reports >> report;
    EXPECT_TRUE(report.contains("tiles"));
    result.backend = report.at("backend").get<std::string>();
    result.unmodified_count += report.at("left_alone").get<std::size_t>();
    result.points.append_range(toPoints(readCloud(directory / ("out/" + name)).cloud));
  }
  return result;
}

struct Executor {
  const char* name;
  RunResult (*run)(const Points&, const std::string& model, const RunOptions&);
  Tolerance pose_tolerance;
};

constexpr std::array kExecutors = {
    Executor{"Filter", runClass<XyzFilter>, {.rms = 0.003, .max = kMaxFilterPoseDifference}},
    Executor{"TiledFilter", runTiled, {.rms = 0.003, .max = kMaxFilterPoseDifference}},
    Executor{"Surface", runClass<XyzSurface>, {.rms = 0.01, .max = 0.3}}};

void PrintTo(const Executor& executor, std::ostream* out) { *out << executor.name; }

class PointContract : public ::testing::TestWithParam<std::tuple<Executor, TestBackend>> {
 protected:
  RunResult run(const Points& points, const RunOptions& options = {}) const {
    return executor_.run(points, backend_.model, options);
  }
  Points process(const Points& points, const RunOptions& options = {}) const {
    return run(points, options).points;
  }

  const Executor executor_ = std::get<0>(GetParam());
  const TestBackend backend_ = std::get<1>(GetParam());
  const NoisySample box_ = makeNoisyBox();
};

INSTANTIATE_TEST_SUITE_P(
    , PointContract, ::testing::Combine(::testing::ValuesIn(kExecutors), ::testing::ValuesIn(kTestBackends)),
    [](const auto& info) {
      return std::format("{}_{}", std::get<0>(info.param).name, std::get<1>(info.param).name);
    });

TEST_P(PointContract, DenoisesOnTheReportedBackendAndKeepsTheOrder) {
  const RunResult result = run(box_.points);
  EXPECT_CONTAINS(result.backend, backend_.name);
  EXPECT_LT(computeMaxDifference(result.points, box_.points), 3 * box_.spacing);
  EXPECT_LT(box_.computeError(result.points), 0.4 * box_.computeError(box_.points));
}

TEST_P(PointContract, NonFinitePointsAreUnchangedAndAffectNoNeighbor) {
  const float infinity = std::numeric_limits<float>::infinity();
  const Points invalid = {{kNaN, kNaN, kNaN}, {0.1F, kNaN, 0.3F}, {infinity, 0, 0}, {0, 0, -infinity}};
  Points mixed;
  for (std::size_t i = 0; i < box_.points.size(); ++i)
    mixed.insert(mixed.end(), {invalid[i % 4], box_.points[i]});
  const Points expected = process(box_.points);
  const Points result = process(mixed);
  for (std::size_t i = 0; i < expected.size(); ++i) {
    ASSERT_EQ(result.at(2 * i + 1), expected[i]);
    for (int axis = 0; axis < 3; ++axis)
      ASSERT_TRUE(result[2 * i][axis] == invalid[i % 4][axis] ||
                  (std::isnan(result[2 * i][axis]) && std::isnan(invalid[i % 4][axis])));
  }
}

TEST_P(PointContract, DuplicatesCountOnceAndGetOneResult) {
  Points tripled;
  for (const Eigen::Vector3f& point : box_.points) tripled.insert(tripled.end(), 3, point);
  const Points expected = process(box_.points);
  const Points result = process(tripled);
  for (std::size_t i = 0; i < tripled.size(); ++i) ASSERT_EQ(result.at(i), expected[i / 3]);
}

TEST_P(PointContract, MissingReturnsAtTheSensorOriginAreUnchanged) {
  // The sensor sits so close to the surface that a valid point there would move.
  for (const Eigen::Vector3f& origin : Points{{0, 0, 0}, {5, 6, 7}}) {
    const Points surface = transformPoints(
        box_.points, Eigen::Affine3f(Eigen::Translation3f(origin + Eigen::Vector3f(0, 0, 0.31F))));
    Points points = surface;
    points.insert(points.end(), 20000, origin);
    const RunResult result = run(points, {.sensor_origin = origin});
    EXPECT_EQ(result.points.back(), origin);
    EXPECT_EQ(result.unmodified_count, 20000U);
    EXPECT_EQ(takeFirst(result.points, surface.size()), process(surface));
  }
}

TEST_P(PointContract, IsolatedPointsAreUnchanged) {
  for (const int outlier_count : {1, 5, 60}) {
    Random random{3};
    Points points = box_.points;
    for (int i = 0; i < outlier_count; ++i) points.emplace_back(random.uniform(1.5F, 4) * random.direction());
    points.emplace_back(1e30F, 0, 0);
    const Points result = process(points);
    for (std::size_t i = box_.points.size(); i < points.size(); ++i)
      EXPECT_EQ(result.at(i), points[i]) << outlier_count;
    EXPECT_LT(box_.computeError(takeFirst(result, box_.points.size())), 0.15);
  }
}

TEST_P(PointContract, TooSmallCloudsAreUnchanged) {
  for (const std::size_t count : {0, 1, 2, 3, 20})
    EXPECT_EQ(process(takeFirst(box_.points, count)), takeFirst(box_.points, count));
  EXPECT_EQ(process(Points(500, {1, 2, 3})), Points(500, {1, 2, 3}));
  EXPECT_EQ(process(Points(500, {kNaN, kNaN, kNaN})).size(), 500U);
}

TEST_P(PointContract, DisplacementIsBoundedByTheNeighborhoodRadius) {
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    Random random{4, seed};
    const int count = random.integer(25, 1500);
    const Eigen::Vector3f extents = {1, random.logUniform(1e-6F, 1),
                                     seed % 2 == 0 ? 0 : random.logUniform(1e-6F, 1)};
    Points points;
    for (int i = 0; i < count; ++i)
      points.emplace_back(random.logUniform(0.01F, 100) * extents.cwiseProduct(random.normal3()));
    const Neighbors neighbors = findNearestNeighbors(points, points, 25);
    const Points result = process(points);
    for (int i = 0; i < count; ++i)
      ASSERT_LE((result.at(i) - points[i]).norm(), 2.51F * std::sqrt(neighbors.getSquaredDistances(i)[24]))
          << seed;
  }
}

TEST_P(PointContract, NoiseFreeGridsAndLinesArePreserved) {
  Points grid;
  Points line;
  for (int x = 1; x <= 40; ++x) {
    for (int y = 1; y <= 40; ++y) grid.push_back(Eigen::Vector3i(x, y, 3).cast<float>());
    line.push_back(Eigen::Vector3i(500 + x, 2 * x, 0).cast<float>());
  }
  EXPECT_LT(computeMaxDifference(process(grid), grid), 0.1);
  EXPECT_LT(computeMaxDifference(process(line), line), 0.3);
}

TEST_P(PointContract, MaxMoveIsAHardLimit) {
  // Far from the origin, the float rounding error is a large fraction of the limit.
  const Points points = transformPoints(box_.points, Eigen::Affine3f(Eigen::Translation3f(3000, 3000, 0)));
  const double max_displacement = computeMaxDifference(process(points, {.max_move = 0.003}), points);
  EXPECT_LE(max_displacement, 0.003);
  EXPECT_GT(max_displacement, 0.0028);
  EXPECT_EQ(process(points, {.max_move = 0}), points);
}

TEST_P(PointContract, ResultIsIndependentOfThreadCount) {
  const Points points = makeNoisyBox(12000).points;
  EXPECT_EQ(process(points, {.thread_count = 1}), process(points, {.thread_count = 3}));
}

TEST_P(PointContract, ResultIsEquivariantToScaleAndPose) {
  const Points expected = process(box_.points);
  Random random{5};
  for (const float scale : {1e-6F, 0.0254F, 1.F, 1000.F, 1e6F}) {
    const Eigen::Affine3f transform = Eigen::Scaling(scale) * Eigen::Translation3f(2 * random.normal3()) *
                                      Eigen::Affine3f(random.rotation());
    const Points result =
        transformPoints(process(transformPoints(box_.points, transform)), transform.inverse());
    EXPECT_TRUE(matchWithinTolerance(result, expected, box_.spacing, executor_.pose_tolerance)) << scale;
  }
}

}  // namespace
}  // namespace pcl::learned::test
