// Usage: clean_cloud IN.pcd OUT.pcd
#include <pcl/filters/sdf_learned_filter.h>
#include <pcl/io/pcd_io.h>

int main(int argc, char** argv) try {
  const auto scan = pcl::make_shared<pcl::PointCloud<pcl::PointXYZ>>();
  if (argc != 3 || pcl::io::loadPCDFile(argv[1], *scan) != 0) return 1;

  pcl::PointCloud<pcl::PointXYZ> clean;
  pcl::SDFLearnedFilter<pcl::PointXYZ> filter;
  filter.setInputCloud(scan);
  filter.filter(clean);
  if (!filter.getError().empty()) return 1;

  return pcl::io::savePCDFileBinary(argv[2], clean);
} catch (const std::exception& error) {  // PCL's writer throws
  PCL_ERROR("%s\n", error.what());
  return 1;
}
