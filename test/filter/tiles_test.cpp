#include <ranges>

#include "cloud/blob.h"
#include "cloud/columns.h"
#include "metrics/simulated_scans.h"
#include "support.h"
#include "tiling/job_fingerprint.h"
#include "tiling/planner.h"
#include "tiling/tiled_filter.h"
#include "tiling/tiling_policy.h"

namespace pcl::learned::test {
namespace {

const Eigen::Vector3d kMapOffset(500000, 5000000, 0);

class BlobSource final : public RecordSource {
 public:
  explicit BlobSource(const PCLPointCloud2& cloud) : cloud_(cloud) {}

  const PCLPointCloud2& getLayout() const override { return cloud_; }
  Eigen::Vector3d getSensorOrigin() const override { return Eigen::Vector3d::Zero(); }
  void forEachBatch(const std::function<void(const Records&)>& visit) const override {
    visit(recordsOf(cloud_));
  }
  Records loadRecords() override { return recordsOf(cloud_); }

 private:
  const PCLPointCloud2& cloud_;
};

class Tiled : public ::testing::Test {
 protected:
  PCLPointCloud2 filterInTiles(const PCLPointCloud2& cloud, std::size_t tile_size,
                               std::size_t max_partition_size = 1000000) {
    ScratchDirectory directory(scratch_ / "tiles");
    directory.acquireLock("job");
    const BlobSource source(cloud);
    if (!directory.hasFile(scratch_file::kPlan)) {
      Planner planner(directory, source.getSensorOrigin());
      planner.addSource(source);
      planner.writeTiles(tile_size, 1);
    }
    report_ = filterTiles(directory, options_, Ranks(), max_partition_size);
    ResultMerger merger(directory, options_, 1000);
    tile_count_ = merger.getTileCount();
    merger.beginSource(0, source.getRecordCount(), options_.max_move, false);
    PCLPointCloud2 result = cloud;
    constexpr std::size_t kBatchSize = 7000;  // records
    for (std::size_t first = 0; first < cloud.width; first += kBatchSize) {
      const auto indices = std::ranges::to<Indices>(
          makeIndexRange(first, std::min<std::size_t>(cloud.width, first + kBatchSize)));
      PCLPointCloud2 batch = copyRecords(cloud, &indices, {});
      merger.mergeBatch(batch);
      result = first == 0 ? batch : result + batch;
    }
    merger.fillReport(report_);
    directory.removeDirectory();
    return result;
  }

  PCLPointCloud2 filterInMemory(const PCLPointCloud2& cloud) {
    memory_filter_.setInputCloud(std::make_shared<PCLPointCloud2>(cloud));
    memory_filter_.setOptions(options_);
    PCLPointCloud2 result;
    memory_filter_.filter(result);
    return result;
  }

  void expectMatchingResults(const PCLPointCloud2& tiled, const PCLPointCloud2& in_memory, float spacing,
                             const Eigen::Vector3d& offset = kMapOffset) {
    const Points actual = selectFinitePoints(readDoublePoints(tiled, offset));
    const Points expected = selectFinitePoints(readDoublePoints(in_memory, offset));
    ASSERT_EQ(actual.size(), expected.size());
    EXPECT_LT(computeRmsDifference(actual, expected), 0.001 * spacing);
    EXPECT_EQ(report_.points, memory_filter_.getReport().points);
    EXPECT_EQ(report_.along_rays, memory_filter_.getReport().along_rays);
    EXPECT_EQ(report_.warning, memory_filter_.getReport().warning);
    EXPECT_NEAR(report_.left_alone, memory_filter_.getReport().left_alone, 3);
    EXPECT_NEAR(report_.noise, memory_filter_.getReport().noise, 0.001 * spacing);
    EXPECT_NEAR(report_.rms_move, memory_filter_.getReport().rms_move, 0.001 * spacing);
  }

  TemporaryDirectory scratch_;
  FilterOptions options_;
  BlobFilter memory_filter_;
  Report report_;
  std::size_t tile_count_ = 0;
};

TriangleMesh makeStrip(float length) {
  return transformMesh(makeUnitSquare(), Eigen::Affine3f(Eigen::Scaling(length, 1.F, 1.F)));
}

TEST_F(Tiled, EqualsTheResultInMemoryWithNaNsDuplicatesAndUnevenDensity) {
  Random random{1};
  Points points = addGaussianNoise(
      subsampleNonuniformly(sampleRandomly(makeStrip(60), 330000, random), 7, random), 0.006F, random);
  points.insert(points.end(), 30000, points[5]);
  for (std::size_t i = 0; i < 3000; ++i)
    points.push_back(i % 2 == 0 ? points[i] : Eigen::Vector3f::Constant(kNaN));
  std::shuffle(points.begin(), points.end(), random.engine());
  const PCLPointCloud2 cloud = makeDoubleBlob(points, kMapOffset);
  expectMatchingResults(filterInTiles(cloud, 25000), filterInMemory(cloud), 0.02F);
  EXPECT_GT(tile_count_, 5U);
}

TEST_F(Tiled, EveryOptionEqualsTheResultInMemory) {
  const NoisySample bar(makeBox({12, 0.5F, 0.5F}), 30000, 0.4F);
  Random random{1};
  const PCLPointCloud2 cloud = makeDoubleBlob(addOutliers(bar.points, 0.01F, 2, random), kMapOffset);
  options_.iterations = 2;
  options_.even_spacing = options_.remove_outliers = options_.compute_normals = true;
  const PCLPointCloud2 tiled =
      filterInTiles(cloud, 16000, 19000);  // so small that each tile needs several partitions
  const PCLPointCloud2 in_memory = filterInMemory(cloud);
  expectMatchingResults(tiled, in_memory, bar.spacing);
  EXPECT_GT(report_.removed, 100U);
  const VectorColumn normals = *VectorColumn::findNormals(tiled.fields);
  std::size_t agreeing_count = 0;
  for (std::size_t i = 0; i < report_.points; ++i)
    agreeing_count +=
        normals.read(recordsOf(tiled)[i]).dot(normals.read(recordsOf(in_memory)[i])) > 0.99 ? 1 : 0;
  EXPECT_GT(agreeing_count, 0.995 * report_.points);
}

TEST_F(Tiled, ASingleScanMovesAlongRaysAndMissingReturnsAreUnmodified) {
  Random random{1};
  Points sweep = simulateSweep(Surface(makeRoomWithBox()), 32, 900, 0.01F, random);
  sweep.insert(sweep.begin(), 50, Eigen::Vector3f::Zero());
  const PCLPointCloud2 cloud = makeDoubleBlob(sweep, {0, 0, 0});
  expectMatchingResults(filterInTiles(cloud, 16000), filterInMemory(cloud), 0.04F, {0, 0, 0});
  EXPECT_TRUE(report_.along_rays);
}

TEST_F(Tiled, AGridWithExactTiesGetsTheSameLevels) {
  Random random{1};
  Points grid;
  for (int i = 0; i < 20000; ++i)
    grid.emplace_back(Eigen::Vector3i(i / 40, i % 40, random.integer(0, 1)).cast<float>());
  const PCLPointCloud2 cloud = makeDoubleBlob(grid, kMapOffset);
  expectMatchingResults(filterInTiles(cloud, 8000), filterInMemory(cloud), 1);
}

TEST_F(Tiled, DistantSitesAreDenoisedIndependently) {
  const NoisySample site = makeNoisyBox(8000);
  const Eigen::Vector3d far(900000, 3000000, 0);
  const PCLPointCloud2 both = makeDoubleBlob(site.points, kMapOffset) + makeDoubleBlob(site.points, far);
  const PCLPointCloud2 result = filterInTiles(both, 100000);
  const Points first = readDoublePoints(result, kMapOffset);
  const Points second = readDoublePoints(result, far);
  const Points expected = filterPoints(site.points);
  EXPECT_TRUE(matchWithinTolerance({first.begin(), first.begin() + expected.size()}, expected, site.spacing));
  EXPECT_TRUE(matchWithinTolerance({second.begin() + expected.size(), second.end()}, expected, site.spacing));
  EXPECT_NEAR(report_.noise, 0.4 * site.spacing, 0.05 * site.spacing);
}

TEST_F(Tiled, SitesThatAreTinyRelativeToTheirDistanceAreDenoised) {
  const NoisySample site(makeUnitSquare(), 200, 0.2F);
  const Points expected = filterPoints(site.points);
  // At the larger distance, the spacing underflows unless the plan's scale is that of one site.
  for (const double distance : {1e10, 1e14}) {
    PCLPointCloud2 cloud = makeDoubleBlob(site.points, kMapOffset);
    for (const double factor : {-3, 1, 2})
      cloud += makeDoubleBlob(site.points, Eigen::Vector3d::Constant(factor * distance));
    const Points result = readDoublePoints(filterInTiles(cloud, 100000), kMapOffset);
    EXPECT_TRUE(
        matchWithinTolerance({result.begin(), result.begin() + std::ssize(expected)}, expected, site.spacing))
        << distance;
  }
}

TEST_F(Tiled, ASiteMissingFromTheSampleIsDenoised) {
  const NoisySample small(makeBox({0.055F, 0.044F, 0.033F}), 300, 0.4F);  // as dense as the large site
  const Eigen::Vector3d far(-9e7, 0, 0);
  const Points result =
      readDoublePoints(filterInTiles(makeDoubleBlob(small.points, far) +
                                         makeDoubleBlob(makeNoisyBox(100000).points, kMapOffset),
                                     200000),
                       far);
  EXPECT_TRUE(matchWithinTolerance({result.begin(), result.begin() + std::ssize(small.points)},
                                   filterPoints(small.points), small.spacing));
}

TEST_F(Tiled, NoDataValuesChangeNoOtherPointAndAreOutliers) {
  const NoisySample site = makeNoisyBox();
  const PCLPointCloud2 cloud = makeDoubleBlob(site.points, kMapOffset);
  const PCLPointCloud2 no_data = makeDoubleBlob(
      Points(4 * site.points.size(), Eigen::Vector3f::Constant(FLT_MAX)), Eigen::Vector3d::Zero());
  options_.remove_outliers = true;
  const Points expected = readDoublePoints(filterInTiles(cloud, 100000), kMapOffset);
  const Points actual = readDoublePoints(filterInTiles(PCLPointCloud2(cloud) + no_data, 100000), kMapOffset);
  ASSERT_EQ(actual.size(), expected.size());
  EXPECT_LT(computeMaxDifference(actual, expected), 0.001 * site.spacing);
}

TEST_F(Tiled, TinyAndEmptyCloudsPassUnchanged) {
  for (const Points& points : {Points(), Points(10, {1, 2, 3}), Points(3000, {1, 2, 3})}) {
    const PCLPointCloud2 cloud = makeDoubleBlob(points, kMapOffset);
    EXPECT_EQ(filterInTiles(cloud, 1000).data, cloud.data);
  }
}

TEST_F(Tiled, GivesTheSameWarningsAsInMemory) {
  const Points near_site = makeNoisyBox(4000).points;
  const Points far_site =
      transformPoints(makeNoisyBox(2000).points, Eigen::Affine3f(Eigen::Translation3f(1e5F, 0, 0)));
  Points both_sites = near_site;
  both_sites.append_range(far_site);
  for (const auto& [points, is_coarse] :
       {std::pair{near_site, false}, {far_site, true}, {both_sites, true}}) {
    for (const double noise : {0.0, 0.01}) {
      options_.noise = noise;
      filterInTiles(makeBlob(points), 100000);
      filterInMemory(makeBlob(points));
      for (const std::string& warning : {report_.warning, memory_filter_.getReport().warning}) {
        EXPECT_EQ(warning.contains("floats so far from zero"), is_coarse) << points.size();
        EXPECT_EQ(warning.contains("noise setting is ignored"), noise > 0) << points.size();
      }
      EXPECT_EQ(report_.warning, memory_filter_.getReport().warning);
    }
  }
}

TEST_F(Tiled, AnInterruptedRunResumes) {
  const PCLPointCloud2 cloud = makeDoubleBlob(NoisySample(makeStrip(20), 24000, 0.4F).points, kMapOffset);
  const PCLPointCloud2 uninterrupted = filterInTiles(cloud, 8000);
  options_.progress = [](double fraction) {
    if (fraction > 0.6) throw std::runtime_error("stopped");
  };
  EXPECT_EQ(captureErrorMessage([&] { filterInTiles(cloud, 8000); }), "stopped");
  double first = 1;
  options_.progress = [&](double fraction) { first = std::min(first, fraction); };
  EXPECT_EQ(filterInTiles(cloud, 8000).data, uninterrupted.data);
  EXPECT_GE(first, 0.5);
  EXPECT_EQ(scratch_.countFiles(), 0);
}

TEST(TilingPolicy, ChoosesTilesForMemoryRanksAndCheckpoints) {
  const PCLPointCloud2 cloud = makeBlob(makeNoisyBox(100000).points);
  BlobSource source(cloud);
  const FilterOptions options;
  const MemoryBudget large_budget(std::size_t{1} << 30);
  const ExecutionPlan plan = planExecution(source, options, large_budget, 1, false);
  EXPECT_FALSE(plan.uses_tiles);
  EXPECT_TRUE(plan.analysis.has_value());
  EXPECT_TRUE(planExecution(source, options, MemoryBudget(320 << 20), 1, false).uses_tiles);
  EXPECT_TRUE(planExecution(source, options, large_budget, 2, false).uses_tiles);
  EXPECT_TRUE(planExecution(source, options, large_budget, 1, true).uses_tiles);
}

TEST(TilingPolicy, TileSizeFollowsTheModelsMemoryCostAndHalo) {
  const MemoryBudget budget(std::size_t{1} << 30);
  ModelSpec spec;
  const TileSize default_size = budget.computeTileSize(1000000, spec);
  spec.halo.outer *= 2;
  EXPECT_LT(budget.computeTileSize(1000000, spec).without_halo, default_size.without_halo);
  spec.bytes_per_point *= 2;
  EXPECT_EQ(budget.computeTileSize(1000000, spec).with_halo, default_size.with_halo / 2);
}

TEST(JobFingerprint, CoversTheProgramTheDeviceAndTheInputsButNotTheThreads) {
  const TemporaryDirectory scratch;
  const std::vector<std::filesystem::path> inputs = {scratch.write("in.xyz", "1 2 3\n")};
  FilterOptions options;
  const std::string original = computeJobFingerprint(inputs, options);
  EXPECT_CONTAINS(original, std::filesystem::canonical("/proc/self/exe").string());
  options.threads = 3;
  EXPECT_EQ(computeJobFingerprint(inputs, options), original);
  options.device = "cuda";
  EXPECT_NE(computeJobFingerprint(inputs, options), original);
  scratch.write("in.xyz", "1 2 3\n4 5 6\n");
  EXPECT_NE(computeJobFingerprint(inputs, {}), original);
}

TEST(ScratchDirectories, ServeOneRunOfOneJobAndNeverEmptyAnotherDirectory) {
  const TemporaryDirectory scratch;
  {
    ScratchDirectory directory(scratch / "tiles");
    directory.acquireLock("one");
    directory.writeArray(scratch_file::kPlan, std::vector{1});
    EXPECT_CONTAINS(captureErrorMessage([&] { ScratchDirectory(scratch / "tiles").acquireLock("one"); }),
                    "another run");
  }
  ScratchDirectory directory(scratch / "tiles");
  directory.acquireLock("two");
  EXPECT_FALSE(directory.hasFile(scratch_file::kPlan));
  EXPECT_CONTAINS(captureErrorMessage([&] { ScratchDirectory(scratch / "").acquireLock("one"); }),
                  "not a scratch directory");
}

}  // namespace
}  // namespace pcl::learned::test
