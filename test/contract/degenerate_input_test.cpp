// Degenerate geometry, and properties that hold for any cloud, for both classes.
#include <malloc.h>
#include <pcl/surface/mls2_sharp_surface.h>

#include "metrics/simulated_scans.h"
#include "support.h"
#include "synthetic/random_shapes.h"
#include "synthetic/street.h"

namespace pcl::learned::test {
namespace {

using Eigen::Vector3f;

Points runSurfaceWithThreads(const Points& points, unsigned thread_count = 0) {
  MLS2SharpSurface<PointXYZ, PointXYZ> surface;
  surface.setNumberOfThreads(thread_count);
  surface.setInputCloud(toPointCloud(points));
  Cloud output;
  surface.process(output);
  EXPECT_EQ(surface.getError(), "");
  return toPoints(output);
}

Points runFilterWithThreads(const Points& points, unsigned thread_count = 0) {
  return filterPoints(points, [&](XyzFilter& filter) { filter.setNumberOfThreads(thread_count); });
}

struct ClassUnderTest {
  const char* name;
  Points (*run)(const Points&, unsigned thread_count);
  Tolerance pose_tolerance;
  double max_sparse_error_ratio;  // output over input, for a single sample of 60 points
};

void PrintTo(const ClassUnderTest& subject, std::ostream* out) { *out << subject.name; }

// The surface assigns each point to one patch, so a point between two patches can change sides.
constexpr std::array kClassesUnderTest = {
    ClassUnderTest{"Filter", runFilterWithThreads, {.rms = 0.005, .max = kMaxFilterPoseDifference}, 1},
    ClassUnderTest{"Surface", runSurfaceWithThreads, {.rms = 0.02, .max = 0.7}, 1.02}};

class DegenerateInput : public ::testing::TestWithParam<ClassUnderTest> {
 protected:
  static Points run(const Points& points, unsigned thread_count = 0) {
    return GetParam().run(points, thread_count);
  }
  template <class Generator>
  static Points generatePoints(std::size_t count, const Generator& generator) {
    Points points(count);
    std::generate(points.begin(), points.end(), generator);
    return points;
  }

  Random random_{1};
};

INSTANTIATE_TEST_SUITE_P(Classes, DegenerateInput, ::testing::ValuesIn(kClassesUnderTest),
                         ::testing::PrintToStringParamName());

TEST_P(DegenerateInput, DuplicatesOfOnePointAndAllNaNAreUnchanged) {
  const Points duplicates(20000, {1, 2, 3});
  EXPECT_EQ(run(duplicates), duplicates);
  const Points invalid = run(Points(1000, Vector3f::Constant(kNaN)));
  EXPECT_EQ(invalid.size(), 1000U);
  EXPECT_TRUE(selectFinitePoints(invalid).empty());
}

TEST_P(DegenerateInput, VolumesAreUnchanged) {
  Points lattice;
  for (int i = 0; i < 14 * 14 * 14; ++i)
    lattice.push_back(Eigen::Vector3i(1 + i % 14, i / 14 % 14, i / 196).cast<float>());
  for (const Points& volume : {generatePoints(15000, [&] { return random_.uniform3(0, 25); }),
                               generatePoints(4000, [&] { return (4 * random_.normal3()).eval(); }), lattice})
    EXPECT_LT(computeRmsDifference(run(volume), volume), 0.05);
}

TEST_P(DegenerateInput, VeryNoisyRodsAreNotClassifiedAsAVolume) {
  TriangleMesh rods;
  for (const float x : {0.F, 0.5F, 1.F}) appendMesh(rods, makeRod({x, 0, 0}, {x, 0, 2}, 0.015F));
  const NoisySample shape(rods, 9000, 4);
  EXPECT_LT(shape.computeError(run(shape.points)), 0.6 * shape.computeError(shape.points));
}

TEST_P(DegenerateInput, NoisyLinesGetNoWorse) {
  const auto sum_squared_offsets = [](const Points& points) {
    double sum = 0;
    for (const Vector3f& point : points) sum += point.tail<2>().squaredNorm();
    return sum;
  };
  float x = 500;
  const Points line = generatePoints(
      600, [&] { return Vector3f(x += 0.1F, 0.01F * random_.normal(), 0.01F * random_.normal()); });
  EXPECT_LE(sum_squared_offsets(run(line)), sum_squared_offsets(line));
}

TEST_P(DegenerateInput, BothSidesOfAHundredfoldChangeInDensityImprove) {
  Points plane = generatePoints(6000, [&] {
    return Vector3f(random_.uniform(-0.8F, 0), random_.uniform(0, 0.75F), 0.004F * random_.normal());
  });
  for (const Vector3f& point : generatePoints(600, [&] {
         return Vector3f(random_.uniform(0, 2.4F), random_.uniform(-1, 1.5F), 0.004F * random_.normal());
       }))
    plane.push_back(point);
  const Points result = run(plane);
  const auto sum_squared_heights = [](auto begin, auto end) {
    return std::accumulate(begin, end, 0.0,
                           [](double sum, const Vector3f& point) { return sum + point.z() * point.z(); });
  };
  EXPECT_LT(sum_squared_heights(result.begin(), result.end() - 600),
            0.1 * sum_squared_heights(plane.begin(), plane.end() - 600));
  EXPECT_LT(sum_squared_heights(result.end() - 600, result.end()),
            0.5 * sum_squared_heights(plane.end() - 600, plane.end()));
}

TEST_P(DegenerateInput, SparseShapesGetNoWorse) {
  const TriangleMesh bucket = sweepProfile({{0, 0}, {0.7F, 0}, {1, 1.5F}}, makeRegularPolygon(64));
  const TriangleMesh gable = sweepProfile({{1, 0}, {0, 0.6F}}, {{1, 1}, {-1, 1}, {-1, -1}, {1, -1}});
  for (const NoisySample& shape :
       {NoisySample(bucket, 3000, 0.3F), NoisySample(gable, 300, 0.2F), NoisySample(makeSphere(), 60, 0.1F)})
    EXPECT_LT(shape.computeError(run(shape.points)), shape.computeError(shape.points));

  constexpr std::uint64_t kSampleCount = 20;
  double ratio_sum = 0;
  for (std::uint64_t seed = 1; seed <= kSampleCount; ++seed) {
    const NoisySample ball(makeSphere(), 60, 0.1F, seed);
    const double error_ratio = ball.computeError(run(ball.points)) / ball.computeError(ball.points);
    EXPECT_LT(error_ratio, GetParam().max_sparse_error_ratio) << seed;
    ratio_sum += error_ratio;
  }
  EXPECT_LT(ratio_sum / kSampleCount, 1);
}

TEST_P(DegenerateInput, ResultIsEquivariantAndIndependentOfThreadCount) {
  for (const float scale : {1e-6F, 1e-2F, 1e3F, 1e6F}) {
    const NoisySample shape(generateSolid(random_), 1500, random_.uniform(0, 0.8F), random_.integer(0, 1000));
    const Eigen::Affine3f transform = Eigen::Scaling(scale) * Eigen::Translation3f(5 * random_.normal3()) *
                                      Eigen::Affine3f(random_.rotation());
    const Points expected = run(shape.points, 1);
    EXPECT_EQ(run(shape.points, random_.integer(2, 5)), expected);
    EXPECT_TRUE(matchWithinTolerance(
        transformPoints(run(transformPoints(shape.points, transform)), transform.inverse()), expected,
        shape.spacing, GetParam().pose_tolerance))
        << scale;
  }
}

/// glibc counts the freed chunks in its thread cache as in use, so only a full cache gives a stable
/// measurement.
void fillMallocThreadCache() {
  constexpr std::size_t kMaxCachedBytes = 1032;
  for (std::size_t size = 24; size <= kMaxCachedBytes; size += 16) {
    std::array<void* volatile, 64> chunks;
    for (auto& chunk : chunks) chunk = std::malloc(size);
    for (void* chunk : chunks) std::free(chunk);
  }
}

TEST_P(DegenerateInput, HeapUsageIsConstantOverTenThousandCalls) {
  if (kSanitized) GTEST_SKIP() << "LeakSanitizer checks the other tests";
  const Points patch = NoisySample(makeUnitSquare(), 30, 0.05F).points;
  const auto measure_heap_bytes_after = [&](int call_count) {
    for (; call_count > 0; --call_count) run(patch, 1);
    fillMallocThreadCache();
    return mallinfo2().uordblks + mallinfo2().hblkhd;
  };
  ASSERT_NE(run(patch), patch);
  const std::size_t initial_bytes = measure_heap_bytes_after(100);
  EXPECT_LT(measure_heap_bytes_after(10000), initial_bytes + 10000);
}

TEST(CoarseFloats, CauseAWarning) {
  XyzFilter filter;
  Cloud output;
  for (const float northing : {100.F, 5e6F}) {
    filter.setInputCloud(
        toPointCloud(transformPoints(makeNoisyBox().points, Eigen::Translation3f(0, northing, 0) *
                                                                Eigen::Affine3f(Eigen::Scaling(30.F)))));
    filter.filter(output);
    EXPECT_EQ(filter.getReport().warning.empty(), northing < 1000);
  }
}

}  // namespace
}  // namespace pcl::learned::test
