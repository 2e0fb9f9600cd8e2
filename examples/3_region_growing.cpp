// Usage: 3_region_growing PART.pcd
// The filter's normals stay sharp up to an edge, so regions need no band of high curvature between them.
#include <pcl/filters/sdf_learned_filter.h>
#include <pcl/io/pcd_io.h>
#include <pcl/segmentation/region_growing.h>

int main(int argc, char** argv) try {
  const auto scan = pcl::make_shared<pcl::PointCloud<pcl::PointXYZ>>();
  if (argc != 2 || pcl::io::loadPCDFile(argv[1], *scan) != 0) return 1;

  const auto clean = pcl::make_shared<pcl::PointCloud<pcl::PointXYZ>>();
  pcl::SDFLearnedFilter<pcl::PointXYZ> filter;
  filter.setInputCloud(scan);
  filter.setComputeNormals(true);
  filter.filter(*clean);
  if (!filter.getError().empty()) return 1;

  pcl::RegionGrowing<pcl::PointXYZ, pcl::Normal> growing;
  growing.setInputCloud(clean);
  growing.setInputNormals(filter.getNormals()->makeShared());
  growing.setNumberOfNeighbours(10);
  growing.setSmoothnessThreshold(0.1F);  // radians
  growing.setCurvatureThreshold(1);
  growing.setMinClusterSize(100);
  std::vector<pcl::PointIndices> regions;
  growing.extract(regions);
  std::printf("%zu regions\n", regions.size());
  return 0;
} catch (const std::exception& error) {
  PCL_ERROR("%s\n", error.what());
  return 1;
}
