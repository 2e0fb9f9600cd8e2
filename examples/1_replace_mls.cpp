// Usage: 1_replace_mls IN.pcd OUT.pcd
// A pipeline that was written for pcl::MovingLeastSquares. Only the type has changed.
#include <pcl/io/pcd_io.h>
#include <pcl/search/kdtree.h>
#include <pcl/surface/mls2_sharp_surface.h>

int main(int argc, char** argv) try {
  const auto scan = pcl::make_shared<pcl::PointCloud<pcl::PointXYZ>>();
  if (argc != 3 || pcl::io::loadPCDFile(argv[1], *scan) != 0) return 1;

  pcl::MLS2SharpSurface<pcl::PointXYZ, pcl::PointNormal> mls;  // was pcl::MovingLeastSquares
  mls.setInputCloud(scan);
  mls.setComputeNormals(true);
  mls.setPolynomialOrder(2);
  mls.setSearchMethod(pcl::make_shared<pcl::search::KdTree<pcl::PointXYZ>>());  // optional; slower
  mls.setSearchRadius(0.1);                                                     // optional
  pcl::PointCloud<pcl::PointNormal> smooth;
  mls.process(smooth);
  if (!mls.getError().empty()) return 1;

  std::printf("%zu points, %zu edge curves\n", smooth.size(), mls.getSkeleton().curves.size());
  return pcl::io::savePCDFileBinary(argv[2], smooth);
} catch (const std::exception& error) {
  PCL_ERROR("%s\n", error.what());
  return 1;
}
