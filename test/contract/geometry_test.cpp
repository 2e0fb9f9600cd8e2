#include <Eigen/Eigenvalues>

#include <numeric>

#include "geometry/chunks.h"
#include "geometry/neighborhood.h"
#include "geometry/point_tree.h"
#include "geometry/principal_axes.h"
#include "geometry/subsampling.h"
#include "support.h"

namespace pcl::learned::test {
namespace {

TEST(Search, MatchesBruteForce) {
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    Random random{10, seed};
    const auto generate_points = [&](int max_count) {
      Points points(random.integer(1, max_count));
      for (Eigen::Vector3f& point : points) point = random.logUniform(0.1F, 10) * random.normal3();
      if (seed % 3 == 0)
        for (Eigen::Vector3f& point : points) point = point.array().round();  // many ties and duplicates
      return points;
    };
    const Points points = generate_points(seed % 2 == 0 ? 20 : 700);
    const Points queries = generate_points(100);
    const Neighbors found = findNearestNeighbors(points, queries, random.integer(1, 64));
    for (std::size_t q = 0; q < queries.size(); ++q) {
      std::vector<float> expected;
      for (const Eigen::Vector3f& point : points) expected.push_back((point - queries[q]).squaredNorm());
      std::sort(expected.begin(), expected.end());
      const std::size_t valid_count = std::min(found.neighbor_count, points.size());
      ASSERT_EQ(std::set(found.getIndices(q), found.getIndices(q) + valid_count).size(), valid_count);
      for (std::size_t k = 0; k < valid_count; ++k) {
        ASSERT_FLOAT_EQ(found.getSquaredDistances(q)[k], expected[k]);
        ASSERT_FLOAT_EQ((points.at(found.getIndices(q)[k]) - queries[q]).squaredNorm(), expected[k]);
      }
      for (std::size_t k = valid_count; k < found.neighbor_count; ++k)
        ASSERT_TRUE(std::isinf(found.getSquaredDistances(q)[k]));
    }
  }
}

TEST(SpatialOrder, EveryAlignedRangeIsSplitByAPlane) {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    Random random{12, seed};
    Points points(random.integer(1, 3000));
    for (Eigen::Vector3f& point : points) point = 2 * random.normal3();
    if (seed % 2 == 0)
      for (Eigen::Vector3f& point : points) point = point.array().round();  // many ties and duplicates
    const IndexList order = computeSpatialOrder(points);
    ASSERT_EQ(std::set(order.begin(), order.end()).size(), points.size());
    for (std::size_t half = kLeafSize; half < points.size(); half *= 2) {
      for (std::size_t first = 0; first + half < points.size(); first += 2 * half) {
        std::array<Eigen::AlignedBox3f, 2> boxes;
        for (std::size_t i = first; i < std::min(points.size(), first + 2 * half); ++i)
          boxes[(i - first) / half].extend(points[order[i]]);
        ASSERT_TRUE((boxes[0].max().array() <= boxes[1].min().array()).any());
      }
    }
  }
}

TEST(PrincipalAxes, MatchEigensSolverForEveryShapeAndScale) {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    Random random{13, seed};
    Eigen::Vector3f sizes = random.uniform3(0.05F, 1);
    sizes.head(seed % 3).setZero();  // volumes, planes and lines
    const Eigen::Affine3f transform =
        Eigen::Scaling(random.logUniform(1e-9F, 1e9F)) * Eigen::Affine3f(random.rotation());
    Points points(random.integer(25, 70));
    for (Eigen::Vector3f& point : points) point = transform * sizes.cwiseProduct(random.normal3());
    const Neighbors neighbors = findNearestNeighbors(points, points, 25);
    const Buffer<PrincipalAxes> found = computePrincipalAxes(points, neighbors);
    for (std::size_t i = 0; i < points.size(); ++i) {
      Eigen::Vector<float, 24> taper_weights;
      computeTaperWeights(neighbors, i, taper_weights.data());
      const Eigen::VectorXd weights = taper_weights.cast<double>() / taper_weights.cast<double>().sum();
      Eigen::Matrix3Xd offsets(3, 24);
      for (int k = 0; k < 24; ++k) offsets.col(k) = points[neighbors.getIndices(i)[k]].cast<double>();
      offsets.colwise() -= (offsets * weights).eval();
      const Eigen::Matrix3d covariance = offsets * weights.asDiagonal() * offsets.transpose();
      const Eigen::Vector3d variances =
          Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d>(covariance).eigenvalues();
      const Eigen::Vector3d normal = found[i].normal.cast<double>();
      ASSERT_NEAR(normal.norm(), 1, 1e-5);
      ASSERT_LT((found[i].deviations.cast<double>().cwiseAbs2() - variances).norm(), 1e-4 * variances[2]);
      ASSERT_LT((covariance * normal - variances[0] * normal).norm(), 1e-4 * variances[2]);
    }
  }
}

TEST(Subsampling, CoversRandomRegularAndGradedSamples) {
  Random random{11};
  std::array<Points, 3> samples = {sampleRandomly(makeUnitSquare(), 3600, random)};
  for (int x = 0; x < 60; ++x) {
    for (int y = 0; y < 60; ++y) {
      samples[1].push_back(Eigen::Vector3i(x, y, 0).cast<float>());
      samples[2].push_back(samples[1].back() / (1 + 0.01F * samples[1].back().x()) +
                           0.02F * random.normal3());
    }
  }
  for (const Points& points : samples) {
    IndexList ids(points.size());
    std::iota(ids.begin(), ids.end(), 0);
    const Neighbors neighbors = findNearestNeighbors(points, points, kSubsamplingNeighborCount);
    const Points subsample = gather(points, selectSubsample(neighbors, ids));
    EXPECT_GT(subsample.size(), points.size() / 7);
    EXPECT_LT(subsample.size(), points.size() / 3);
    const Neighbors nearest_in_subsample = findNearestNeighbors(subsample, points, 1);
    std::size_t uncovered_count = 0;
    for (std::size_t i = 0; i < points.size(); ++i)
      uncovered_count += std::sqrt(nearest_in_subsample.squared_distances[i]) >
                                 3 * computeLocalSpacing(neighbors, i, kSubsamplingNeighborCount - 1)
                             ? 1
                             : 0;
    EXPECT_LT(uncovered_count, points.size() / 50);
  }
}

TEST(Measures, DistanceToABoxIsExact) {
  const Eigen::Vector3f half(0.5F, 0.4F, 0.3F);
  const Surface solid(makeBox(2 * half));
  Random random{12};
  for (int i = 0; i < 500; ++i) {
    const Eigen::Vector3f query = random.uniform3(-0.8F, 0.8F);
    const Eigen::Vector3f excess = query.cwiseAbs() - half;
    const float expected = excess.maxCoeff() > 0 ? excess.cwiseMax(0).norm() : -excess.maxCoeff();
    ASSERT_NEAR((solid.findClosest(query).point - query).norm(), expected, 1e-6);
  }
  EXPECT_FLOAT_EQ(computeChamferDistance({{0, 0, 0}}, {{1, 0, 0}, {0, 3, 0}}), 1 + (1 + 9) / 2.0);
}

TEST(Chunks, HalosContainEveryNeighborAcrossDensitySteps) {
  Random random{4};
  Points points;
  while (points.size() < 60000) {
    const Eigen::Vector3f point(random.uniform(), random.uniform(), 0);
    if (std::sin(9 * point.x() + 5 * point.y()) > 0.5F || random.bernoulli(0.003F)) points.push_back(point);
  }
  points = gather(points, computeSpatialOrder(points));
  const Neighbors neighbors = PointTree(points).find(points, 25);
  const Chunks chunks(points);
  for (std::size_t begin = 0; begin + 2048 < points.size(); begin += 2048) {
    std::vector<bool> is_member(points.size());
    for (const std::uint32_t member : chunks.getChunk(begin, begin + 2048, {2, 0}).members)
      is_member[member] = true;
    for (std::size_t i = begin * neighbors.neighbor_count; i < (begin + 2048) * neighbors.neighbor_count; ++i)
      ASSERT_TRUE(is_member[neighbors.indices[i]]) << begin;
  }
}

TEST(ControlGroupLimits, AreTheTightestOfTheGroupAndItsAncestors) {
  const TemporaryDirectory root;
  for (const char* directory : {"proc/self", "sys/fs/cgroup/pod/job", "sys/fs/cgroup/cpu/old"})
    std::filesystem::create_directories(root / directory);
  root.write("proc/self/cgroup", "0::/pod/job\n");
  root.write("sys/fs/cgroup/pod/job/cpu.max", "max 100000\n");
  EXPECT_GT(ControlGroupLimits(root / "").cpu_count, 1000000U);
  root.write("sys/fs/cgroup/pod/cpu.max", "250000 100000\n");
  root.write("sys/fs/cgroup/pod/memory.max", "4096\n");
  EXPECT_EQ(ControlGroupLimits(root / "").cpu_count, 3U);
  EXPECT_EQ(ControlGroupLimits(root / "").memory_bytes, 4096U);
  root.write("proc/self/cgroup", "3:cpu,cpuacct:/old\n");
  root.write("sys/fs/cgroup/cpu/old/cpu.cfs_quota_us", "50000\n");
  root.write("sys/fs/cgroup/cpu/old/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(ControlGroupLimits(root / "").cpu_count, 1U);
}

}  // namespace
}  // namespace pcl::learned::test
