#include <pcl/surface/mls2_sharp_surface.h>

#include "cloud/columns.h"
#include "support.h"

namespace pcl::learned::test {
namespace {

using BlobSurface = MLS2SharpSurface<PCLPointCloud2>;

/// Sites of different sizes and densities, at the offsets `kOffsets`.
class DistantSites : public ::testing::Test {
 protected:
  static inline const std::array<Eigen::Vector3d, 3> kOffsets = {{{5, 5, 5}, {3e6, -1e6, 5}, {3e6, 1e9, 0}}};

  DistantSites() {
    for (std::size_t i = 0; i < sites_.size(); ++i) {
      blobs_[i] = std::make_shared<PCLPointCloud2>(makeDoubleBlob(sites_[i].points, kOffsets[i]));
      *combined_ = i == 0 ? *blobs_[0] : *combined_ + *blobs_[i];
    }
  }

  const std::array<NoisySample, 3> sites_ = {makeNoisyBox(5000),
                                             NoisySample(makeBox({30, 20, 20}), 3000, 0.2F),
                                             NoisySample(makeSphere(), 60, 0.1F)};
  std::array<PCLPointCloud2::Ptr, 3> blobs_;
  const PCLPointCloud2::Ptr combined_ = std::make_shared<PCLPointCloud2>();
};

TEST_F(DistantSites, TheFilterDenoisesEachIndependently) {
  BlobFilter filter;
  filter.setComputeNormals(true);
  std::vector<std::uint8_t> expected;
  std::vector<double> expected_distances;
  PCLPointCloud2 output;
  for (std::size_t i = 0; i < blobs_.size(); ++i) {
    filter.setInputCloud(blobs_[i]);
    filter.filter(output);
    expected.append_range(output.data);
    expected_distances.push_back(filter.getField()->evaluate(kOffsets[i]).distance);
  }
  filter.setInputCloud(combined_);
  filter.filter(output);
  EXPECT_TRUE(output.data == expected);
  EXPECT_EQ(filter.getReport().warning, "");
  EXPECT_NEAR(filter.getReport().noise, 0.4 * sites_[0].spacing, 0.05 * sites_[0].spacing);
  for (std::size_t i = 0; i < blobs_.size(); ++i)
    EXPECT_EQ(filter.getField()->evaluate(kOffsets[i]).distance, expected_distances[i]);

  const Indices selection = {static_cast<index_t>(combined_->width) - 1, 3,
                             static_cast<index_t>(blobs_[0]->width)};
  const std::vector<double> heights = readColumn(output, "z");
  filter.setIndices(std::make_shared<Indices>(selection));
  filter.filter(output);
  EXPECT_EQ(readColumn(output, "z"), gather(heights, selection));
}

TEST_F(DistantSites, TheSurfaceReconstructsEachIndependently) {
  BlobSurface surface;
  std::vector<double> expected_heights;
  std::size_t patch_count = 0;
  std::size_t curve_count = 0;
  std::size_t polygon_count = 0;
  PCLPointCloud2 output;
  PolygonMesh mesh;
  for (const auto& blob : blobs_) {
    surface.setInputCloud(blob);
    surface.process(output);
    surface.getMesh(mesh);
    expected_heights.append_range(readColumn(output, "z"));
    patch_count += surface.getPatches().size();
    curve_count += surface.getSkeleton().curves.size();
    polygon_count += mesh.polygons.size();
  }
  surface.setInputCloud(combined_);
  surface.process(output);
  surface.getMesh(mesh);
  EXPECT_EQ(readColumn(output, "z"), expected_heights);
  EXPECT_GE(patch_count, 12U);
  EXPECT_EQ(surface.getPatches().size(), patch_count);
  EXPECT_EQ(surface.getSkeleton().curves.size(), curve_count);
  EXPECT_EQ(mesh.polygons.size(), polygon_count);
  EXPECT_TRUE(surface.getMLSResults().at(blobs_[0]->width).valid);
  const Eigen::Vector3d top = kOffsets[1] + Eigen::Vector3d(0, 0, 10);
  EXPECT_LT((surface.getSurface()->project(top + Eigen::Vector3d::UnitZ()).position - top).norm(), 0.2);

  surface.setUpsamplingFactor(3);
  surface.process(output);
  EXPECT_EQ(output.width, 3 * combined_->width);

  const auto queries = std::make_shared<PCLPointCloud2>(makeDoubleBlob({{0, 0, 11}}, kOffsets[1]) +
                                                        makeDoubleBlob({{0, 0, 0.31F}}, kOffsets[0]));
  surface.setUpsamplingMethod(BlobSurface::DISTINCT_CLOUD);
  surface.setDistinctCloud(queries);
  surface.process(output);
  ASSERT_EQ(output.width, 2U);
  EXPECT_NEAR(readColumn(output, "z")[0], 15, 0.2);
  EXPECT_NEAR(readColumn(output, "z")[1], 5.3, 0.005);
}

TEST(ManySites, AreFoundThoughEachIsASmallPartOfTheCloud) {
  const NoisySample site(makeUnitSquare(), 100, 0.1F);
  Random random{2};
  const auto input = std::make_shared<PCLPointCloud2>(makeDoubleBlob(site.points, {5, 5, 5}));
  for (int i = 0; i < 1000; ++i)
    *input += makeDoubleBlob(site.points, random.uniform3(-1e8F, 1e8F).cast<double>());
  BlobFilter filter;
  filter.setInputCloud(input);
  PCLPointCloud2 output;
  filter.filter(output);
  EXPECT_LT(filter.getReport().largest_move, site.spacing);
  EXPECT_LT(filter.getReport().left_alone, input->width / 10);
}

TEST(ManySites, RepeatedMeasurementsOfOneCloudAreNotSites) {
  Random random{2};
  Points points;
  for (const Eigen::Vector3f& point : makeNoisyBox(200).points)
    points.append_range(addGaussianNoise(Points(points.empty() ? 40 : 5, point), 1e-5F, random));
  EXPECT_GT(filterPoints(points, [](XyzFilter& filter) { filter.setRemoveOutliers(true); }).size(),
            points.size() / 2);
}

TEST(DistantPoints, ChangeNoOtherPointAndAreOutliers) {
  const Points box = makeNoisyBox().points;
  const Points expected = filterPoints(box);
  const auto remove_outliers = [](XyzFilter& filter) { filter.setRemoveOutliers(true); };
  const Points expected_inliers = filterPoints(box, remove_outliers);
  for (const auto& [distance, count] :
       {std::pair{1e3F, 1}, {1e7F, 1}, {1e20F, 1}, {-9999.F, 10000}, {FLT_MAX, 10000}, {-FLT_MAX, 1000000}}) {
    Points points(count, Eigen::Vector3f::Constant(distance));
    points.append_range(box);
    Points result = filterPoints(points);
    EXPECT_EQ(result.front(), points.front());
    result.erase(result.begin(), result.begin() + count);
    EXPECT_TRUE(result == expected) << distance;
    EXPECT_TRUE(filterPoints(points, remove_outliers) == expected_inliers) << distance;
  }
}

TEST(DistantPoints, NeverCauseASolidToBeClassifiedAsAScan) {
  const Points cube = NoisySample(makeBox({1, 1, 1}), 2000, 0.3F).points;
  for (const float distance : {5.F, 20.F, 100.F, 1e3F, 1e6F}) {
    for (const int count : {1, 30}) {
      Points points = cube;
      for (int i = 0; i < count; ++i)
        points.emplace_back(distance, distance * (1 + static_cast<float>(i)), distance);
      XyzFilter filter;
      Cloud output;
      filter.setInputCloud(toPointCloud(points));
      filter.filter(output);
      EXPECT_FALSE(filter.getReport().along_rays) << distance << ' ' << count;
    }
  }
}

}  // namespace
}  // namespace pcl::learned::test
