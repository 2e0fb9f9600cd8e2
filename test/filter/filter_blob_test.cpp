#include "cloud/blob.h"
#include "support.h"

namespace pcl::learned::test {
namespace {

PCLPointCloud2 filterBlob(const PCLPointCloud2& input, std::string* error = nullptr) {
  BlobFilter filter;
  filter.setInputCloud(std::make_shared<PCLPointCloud2>(input));
  PCLPointCloud2 output;
  filter.filter(output);
  if (error != nullptr) *error = filter.getError();
  return output;
}

TEST(FilterBlob, ChangesOnlyTheBytesOfXyz) {
  Points points = makeNoisyBox().points;
  points.resize(2800);
  PCLPointCloud2 input;
  input.width = 70;
  input.height = 40;
  input.header.frame_id = "lidar";
  appendField(input, "ring", PCLPointField::UINT16);
  for (const char* name : {"x", "y", "z"}) appendField(input, name, PCLPointField::FLOAT32);
  appendField(input, "echoes", PCLPointField::FLOAT64, 3);
  input.point_step += 3;
  input.row_step = 70 * input.point_step + 10;
  Random random{1};
  input.data.resize(40UL * input.row_step);
  for (std::uint8_t& byte : input.data) byte = random.integer(0, 255);
  const auto with_points = [](PCLPointCloud2 cloud, const Points& values) {
    const WritableRecords records = writableRecordsOf(cloud);
    for (std::size_t i = 0; i < values.size(); ++i) std::memcpy(records[i] + 2, values[i].data(), 12);
    return cloud;
  };
  const PCLPointCloud2 output = filterBlob(with_points(input, points));
  EXPECT_EQ(output.data, with_points(input, filterPoints(points)).data);
  EXPECT_EQ(output.header.frame_id, "lidar");
  EXPECT_EQ(output.row_step, input.row_step);
  EXPECT_EQ(output.height, 40U);
}

TEST(FilterBlob, MapCoordinatesInDoublesKeepTheirPrecision) {
  const NoisySample cube(makeBox({2, 2, 2}), 10000, 0.06F);
  const Eigen::Vector3d offset(500000, 5000000, 100);  // floats there are 0.5 apart
  EXPECT_TRUE(matchWithinTolerance(readDoublePoints(filterBlob(makeDoubleBlob(cube.points, offset)), offset),
                                   filterPoints(cube.points), cube.spacing));
}

TEST(FilterBlob, AddsNormalsEvenInPlaceAndToASelection) {
  const Points points = NoisySample(makeSphere(), 2000, 0.3F).points;
  const auto cloud = std::make_shared<PCLPointCloud2>(makeBlob(points));
  BlobFilter filter;
  filter.setComputeNormals(true);
  filter.setInputCloud(cloud);
  filter.setIndices(std::make_shared<Indices>(Indices{40, 2}));
  filter.filter(*cloud);
  PointCloud<PointNormal> output;
  fromPCLPointCloud2(*cloud, output);
  EXPECT_EQ(toPoints(output), gather(filterPoints(points), Indices{40, 2}));
  for (const PointNormal& point : output)
    EXPECT_GT(point.getNormalVector3fMap().dot(point.getVector3fMap()), 0.95);
}

TEST(FilterBlob, WorksThroughTheBaseClass) {
  const Points points = makeNoisyBox().points;
  const auto cloud = std::make_shared<PCLPointCloud2>(makeBlob(points));
  const Filter<PCLPointCloud2>::Ptr filter = std::make_shared<BlobFilter>();
  filter->setInputCloud(cloud);
  filter->filter(*cloud);
  EXPECT_EQ(toPoints(*cloud), filterPoints(points));
}

TEST(FilterBlob, AddsNormalsThroughTheBaseClassInPlaceOrNot) {
  const auto cloud = std::make_shared<PCLPointCloud2>(makeBlob(makeNoisyBox().points));
  cloud->header.frame_id = "lidar";
  BlobFilter filter;
  filter.setComputeNormals(true);
  filter.setInputCloud(cloud);
  PCLPointCloud2 expected;
  static_cast<Filter<PCLPointCloud2>&>(filter).filter(expected);
  EXPECT_EQ(getFieldsList(*cloud), "x y z");
  static_cast<Filter<PCLPointCloud2>&>(filter).filter(*cloud);
  EXPECT_EQ(getFieldsList(*cloud), "x y z normal_x normal_y normal_z");
  EXPECT_TRUE(cloud->data == expected.data);
  EXPECT_EQ(filter.getNormals()->header.frame_id, "lidar");
}

TEST(FilterBlob, CorrectsAStaleRowStep) {
  PCLPointCloud2 input = makeBlob(makeNoisyBox(100).points);
  for (const uindex_t row_step : {0U, 12U, 100000U}) {
    input.row_step = row_step;
    EXPECT_EQ(filterBlob(input).row_step, input.data.size());
  }
}

TEST(FilterBlob, RejectsALayoutThatDoesNotMatchTheData) {
  const std::vector<std::pair<std::string, std::function<void(PCLPointCloud2&)>>> faults = {
      {"x, y and z", [](PCLPointCloud2& cloud) { cloud.fields.pop_back(); }},
      {"x, y and z", [](PCLPointCloud2& cloud) { cloud.fields[0].datatype = PCLPointField::INT32; }},
      {"size of its data", [](PCLPointCloud2& cloud) { cloud.data.pop_back(); }},
      {"'z' lies outside", [](PCLPointCloud2& cloud) { cloud.fields[2].offset = 9; }},
      {"byte order", [](PCLPointCloud2& cloud) { cloud.is_bigendian = 1; }}};
  for (const auto& [cause, inject] : faults) {
    PCLPointCloud2 input = makeBlob(makeNoisyBox(100).points);
    inject(input);
    std::string error;
    EXPECT_TRUE(filterBlob(input, &error).data.empty());
    EXPECT_CONTAINS(error, cause);
  }
  std::string error;
  EXPECT_TRUE(filterBlob(PCLPointCloud2(), &error).data.empty());
  EXPECT_EQ(error, "");
}

}  // namespace
}  // namespace pcl::learned::test
