#define PCL_NO_PRECOMPILE
#include <pcl/register_point_struct.h>

#include "support.h"

struct EIGEN_ALIGN16 LidarPoint {
  double timestamp;
  std::uint16_t ring;
  PCL_ADD_POINT4D
};

POINT_CLOUD_REGISTER_POINT_STRUCT(LidarPoint,
                                  (float, x, x)(float, y, y)(float, z, z)(std::uint16_t, ring,
                                                                          ring)(double, timestamp, timestamp))

namespace pcl::learned::test {

TEST(CustomPoint, IsFilteredLikeAnyOtherThroughTheBaseClass) {
  const Points points = makeNoisyBox().points;
  const auto input = toPointCloud<LidarPoint>(points);
  (*input)[7].ring = 31;
  (*input)[7].timestamp = 1.7e9 + 1e-6;
  const Filter<LidarPoint>::Ptr filter = std::make_shared<SDFLearnedFilter<LidarPoint>>();
  PointCloud<LidarPoint> output;
  filter->setInputCloud(input);
  filter->filter(output);
  EXPECT_EQ(toPoints(output), filterPoints(points));
  EXPECT_EQ(output.at(7).ring, 31);
  EXPECT_EQ(output.at(7).timestamp, 1.7e9 + 1e-6);
}

}  // namespace pcl::learned::test
