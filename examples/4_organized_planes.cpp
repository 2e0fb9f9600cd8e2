// Usage: 4_organized_planes FRAME.pcd
// A depth frame stays organized, so PCL's image-based segmentation accepts it.
#include <pcl/filters/sdf_learned_filter.h>
#include <pcl/io/pcd_io.h>
#include <pcl/segmentation/organized_multi_plane_segmentation.h>

int main(int argc, char** argv) try {
  const auto scan = pcl::make_shared<pcl::PointCloud<pcl::PointXYZ>>();
  if (argc != 2 || pcl::io::loadPCDFile(argv[1], *scan) != 0) return 1;

  const auto clean = pcl::make_shared<pcl::PointCloud<pcl::PointXYZ>>();
  pcl::SDFLearnedFilter<pcl::PointXYZ> filter;
  filter.setInputCloud(scan);
  filter.setComputeNormals(true);
  filter.filter(*clean);
  if (!filter.getError().empty()) return 1;

  pcl::OrganizedMultiPlaneSegmentation<pcl::PointXYZ, pcl::Normal, pcl::Label> segmentation;
  segmentation.setInputCloud(clean);
  segmentation.setInputNormals(filter.getNormals());
  segmentation.setMinInliers(3000);
  segmentation.setAngularThreshold(0.05);  // radians
  segmentation.setDistanceThreshold(0.02);
  std::vector<pcl::ModelCoefficients> planes;
  std::vector<pcl::PointIndices> pixels;
  segmentation.segment(planes, pixels);
  std::printf("%zu planes\n", planes.size());
  for (const pcl::ModelCoefficients& plane : planes)
    std::printf("%.3f x + %.3f y + %.3f z + %.3f = 0\n", plane.values[0], plane.values[1], plane.values[2],
                plane.values[3]);
  return 0;
} catch (const std::exception& error) {
  PCL_ERROR("%s\n", error.what());
  return 1;
}
