// The guarantees of the PCL interface of both classes under default settings, on each backend.
#include <omp.h>
#include <pcl/surface/mls2_sharp_surface.h>

#include <clocale>
#include <thread>

#include "contract/backends.h"
#include "support.h"

namespace pcl::learned::test {
namespace {

using LabeledPoint = PointXYZRGBL;
using LabeledCloud = PointCloud<LabeledPoint>;

template <std::size_t BackendIndex>
struct FilterUnderTest {
  static constexpr const char* kModel = kTestBackends[BackendIndex].model;

  FilterUnderTest() { processor.setModel(kModel); }

  SDFLearnedFilter<LabeledPoint> processor;
  void run(LabeledCloud& output) { processor.filter(output); }
  static void addNormals(const PCLPointCloud2::Ptr& input, PCLPointCloud2& output) {
    BlobFilter filter;
    filter.setModel(kModel);
    filter.setComputeNormals(true);
    filter.setInputCloud(input);
    filter.filter(output);
  }
};

template <std::size_t BackendIndex>
struct SurfaceUnderTest {
  static constexpr const char* kModel = kTestBackends[BackendIndex].model;

  SurfaceUnderTest() { processor.setModel(kModel); }

  MLS2SharpSurface<LabeledPoint, LabeledPoint> processor;
  void run(LabeledCloud& output) { processor.process(output); }
  static void addNormals(const PCLPointCloud2::Ptr& input, PCLPointCloud2& output) {
    MLS2SharpSurface<PCLPointCloud2> surface;
    surface.setModel(kModel);
    surface.setInputCloud(input);
    surface.process(output);
  }
};

template <class UnderTest>
class Contract : public ::testing::Test {
 protected:
  static Points run(
      const Points& points, const std::function<void(Processor&)>& configure = [](Processor&) {}) {
    UnderTest subject;
    configure(subject.processor);
    subject.processor.setInputCloud(toPointCloud<LabeledPoint>(points));
    LabeledCloud output;
    subject.run(output);
    EXPECT_EQ(subject.processor.getError(), "");
    return toPoints(output);
  }

  UnderTest subject_;
  const NoisySample box_ = makeNoisyBox();
};

template <std::size_t... BackendIndices>
::testing::Types<FilterUnderTest<BackendIndices>..., SurfaceUnderTest<BackendIndices>...> listSubjects(
    std::index_sequence<BackendIndices...>) {
  return {};
}

using Subjects = decltype(listSubjects(std::make_index_sequence<kTestBackends.size()>()));
TYPED_TEST_SUITE(Contract, Subjects, );

TYPED_TEST(Contract, KeepsCountOrderShapeHeaderPoseAndOtherFields) {
  const auto input = toPointCloud<LabeledPoint>(takeFirst(this->box_.points, 2800));
  input->width = 70;
  input->height = 40;
  input->header.frame_id = "laser";
  input->header.stamp = 123456789;
  input->header.seq = 7;
  input->sensor_origin_ = {1, 2, 3, 0};
  input->sensor_orientation_ = Eigen::Quaternionf(0, 1, 0, 0);
  for (std::uint32_t i = 0; i < input->size(); ++i) (*input)[i].rgba = (*input)[i].label = 2654435761U * i;
  LabeledCloud output;
  this->subject_.processor.setInputCloud(input);
  this->subject_.run(output);

  EXPECT_EQ(output.width, 70U);
  EXPECT_EQ(output.height, 40U);
  EXPECT_EQ(output.header, input->header);
  EXPECT_EQ(output.sensor_origin_, input->sensor_origin_);
  EXPECT_EQ(output.sensor_orientation_.coeffs(), input->sensor_orientation_.coeffs());
  for (std::size_t i = 0; i < input->size(); ++i)
    ASSERT_EQ(std::pair(output.at(i).rgba, output.at(i).label),
              std::pair((*input)[i].rgba, (*input)[i].label));
  EXPECT_LT(computeMaxDifference(toPoints(output), toPoints(*input)), 3 * this->box_.spacing);
  EXPECT_LT(this->box_.computeError(toPoints(output)), 0.4 * this->box_.computeError(toPoints(*input)));
}

TYPED_TEST(Contract, IsNotDenseIfAPointIsNotFinite) {
  Points points = this->box_.points;
  points.emplace_back(0.1F, kNaN, 0.3F);
  LabeledCloud output;
  this->subject_.processor.setInputCloud(toPointCloud<LabeledPoint>(points));  // is_dense is wrongly true
  this->subject_.run(output);
  EXPECT_FALSE(output.is_dense);
}

TYPED_TEST(Contract, FullSizeIndicesDetermineTheOutputOrder) {
  const auto input = toPointCloud<LabeledPoint>(this->box_.points);
  for (std::uint32_t i = 0; i < input->size(); ++i) (*input)[i].label = i;
  const auto indices = std::make_shared<Indices>(input->size());
  std::iota(indices->rbegin(), indices->rend(), 0);
  indices->front() = indices->back();
  LabeledCloud output;
  this->subject_.processor.setInputCloud(input);
  this->subject_.processor.setIndices(indices);
  this->subject_.run(output);
  EXPECT_TRUE(toPoints(output) == gather(this->run(this->box_.points), *indices));
  EXPECT_TRUE(std::ranges::equal(
      output, *indices, {}, [](const LabeledPoint& point) { return static_cast<index_t>(point.label); }));
}

TYPED_TEST(Contract, IsNotDenseIfANormalIsMissing) {
  Points points = this->box_.points;
  for (const bool has_missing_returns : {false, true}) {
    if (has_missing_returns) points.insert(points.end(), 10, Eigen::Vector3f::Zero());
    const auto input = std::make_shared<PCLPointCloud2>(makeBlob(points));
    input->is_dense = 1;
    PCLPointCloud2 output;
    TypeParam::addNormals(input, output);
    EXPECT_EQ(output.is_dense == 0, has_missing_returns);
  }
}

TYPED_TEST(Contract, WarnsIfTheNoiseSettingIsIgnored) {
  LabeledCloud output;
  this->subject_.processor.setInputCloud(toPointCloud<LabeledPoint>(this->box_.points));
  this->subject_.processor.setNoise(0.01);
  this->subject_.run(output);
  EXPECT_CONTAINS(this->subject_.processor.getReport().warning, "noise setting is ignored");
}

TYPED_TEST(Contract, TheDefaultThreadCountIsTheOpenMpLimit) {
  std::thread([&] {
    omp_set_num_threads(1);
    int thread_count = 0;
    this->run(this->box_.points, [&](Processor& processor) {
      processor.setProgressCallback(
          [&](double) { thread_count = std::max(thread_count, omp_get_max_threads()); });
    });
    EXPECT_EQ(thread_count, 1);
  }).join();
}

TYPED_TEST(Contract, OutputMayAliasTheInput) {
  const auto cloud = toPointCloud<LabeledPoint>(this->box_.points);
  this->subject_.processor.setInputCloud(cloud);
  this->subject_.run(*cloud);
  EXPECT_EQ(toPoints(*cloud), this->run(this->box_.points));
}

TYPED_TEST(Contract, IndicesSelectTheOutputAndOtherPointsRemainNeighbors) {
  const Points all_points = this->run(this->box_.points);
  const Indices selection = {900, 3, 2000, 3};
  LabeledCloud output;
  this->subject_.processor.setInputCloud(toPointCloud<LabeledPoint>(this->box_.points));
  this->subject_.processor.setIndices(std::make_shared<Indices>(selection));
  this->subject_.run(output);
  EXPECT_EQ(toPoints(output), gather(all_points, selection));
  EXPECT_EQ(output.height, 1U);

  this->subject_.processor.setIndices(std::make_shared<Indices>());
  this->subject_.run(output);
  EXPECT_TRUE(output.empty());
  EXPECT_EQ(this->subject_.processor.getError(), "");
}

TYPED_TEST(Contract, KeepOrganizedKeepsTheShapeAndMovesOnlyTheSelection) {
  const Points points = takeFirst(this->box_.points, 2800);
  const auto input = toPointCloud<LabeledPoint>(points);
  input->width = 70;
  input->height = 40;
  LabeledCloud output;
  this->subject_.processor.setInputCloud(input);
  this->subject_.processor.setIndices(std::make_shared<Indices>(Indices{900, 3, 3}));
  this->subject_.processor.setKeepOrganized(true);
  this->subject_.run(output);
  const Points all_points = this->run(points);
  Points expected = points;
  for (const int i : {3, 900}) expected[i] = all_points[i];
  EXPECT_EQ(toPoints(output), expected);
  EXPECT_EQ(output.height, 40U);
}

TYPED_TEST(Contract, FailureSetsTheErrorAndPreservesTheInput) {
  const std::vector<std::pair<std::string, std::function<void(TypeParam&)>>> failure_cases = {
      {"no/such/file.pt", [](TypeParam& s) { s.processor.setModel("no/such/file.pt"); }},
      {"cuda:99", [](TypeParam& s) { s.processor.setDevice("cuda:99"); }},
      {"max_move", [](TypeParam& s) { s.processor.setMaxMove(-1); }},
      {"viewpoint", [](TypeParam& s) { s.processor.setViewPoint(kNaN, 0, 0); }},
      {"index -1", [](TypeParam& s) { s.processor.setIndices(std::make_shared<Indices>(Indices{0, -1})); }},
      {"index 99999",
       [](TypeParam& s) { s.processor.setIndices(std::make_shared<Indices>(Indices{99999})); }}};
  for (const auto& [name, inject] : failure_cases) {
    TypeParam subject;
    const auto input = toPointCloud<LabeledPoint>(this->box_.points);
    LabeledCloud output = *input;
    subject.processor.setInputCloud(input);
    inject(subject);
    subject.run(output);
    EXPECT_CONTAINS(subject.processor.getError(), name);
    EXPECT_TRUE(output.empty());
    subject.run(*input);
    EXPECT_EQ(toPoints(*input), this->box_.points);
  }
  LabeledCloud output;
  this->subject_.run(output);
  EXPECT_CONTAINS(this->subject_.processor.getError(), "no input");
}

TYPED_TEST(Contract, PreservesTheThreadLimitAndLocale) {
  // A new thread, because LibTorch resets the limit on its first use in each.
  std::thread([&] {
    omp_set_num_threads(5);
    const std::string locale = std::setlocale(LC_ALL, nullptr);
    this->run(this->box_.points, [](Processor& p) { p.setNumberOfThreads(1); });
    EXPECT_EQ(omp_get_max_threads(), 5);
    EXPECT_EQ(std::setlocale(LC_ALL, nullptr), locale);
  }).join();
}

TYPED_TEST(Contract, SeparateObjectsRunConcurrently) {
  std::array<Points, 3> results;
  std::vector<std::thread> threads;
  threads.reserve(results.size());
  for (Points& result : results) threads.emplace_back([&] { result = this->run(this->box_.points); });
  for (std::thread& thread : threads) thread.join();
  for (const Points& result : results) EXPECT_EQ(result, this->run(this->box_.points));
}

}  // namespace
}  // namespace pcl::learned::test
