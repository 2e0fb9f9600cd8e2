// Usage: 2_plane_and_clusters TABLE.pcd
// Finds a table and the objects on it. After denoising, a small distance threshold suffices, so flat
// objects do not merge with the table.
#include <pcl/filters/extract_indices.h>
#include <pcl/filters/sdf_learned_filter.h>
#include <pcl/io/pcd_io.h>
#include <pcl/segmentation/extract_clusters.h>
#include <pcl/segmentation/sac_segmentation.h>

int main(int argc, char** argv) try {
  const auto scan = pcl::make_shared<pcl::PointCloud<pcl::PointXYZ>>();
  if (argc != 2 || pcl::io::loadPCDFile(argv[1], *scan) != 0) return 1;

  const auto clean = pcl::make_shared<pcl::PointCloud<pcl::PointXYZ>>();
  pcl::SDFLearnedFilter<pcl::PointXYZ> filter;
  filter.setInputCloud(scan);
  filter.setRemoveOutliers(true);
  filter.filter(*clean);
  if (!filter.getError().empty()) return 1;

  const auto table = pcl::make_shared<pcl::PointIndices>();
  pcl::ModelCoefficients plane;
  pcl::SACSegmentation<pcl::PointXYZ> segmentation;
  segmentation.setModelType(pcl::SACMODEL_PLANE);
  segmentation.setDistanceThreshold(filter.getReport().noise);
  segmentation.setInputCloud(clean);
  segmentation.segment(*table, plane);

  const auto remaining = pcl::make_shared<pcl::PointCloud<pcl::PointXYZ>>();
  pcl::ExtractIndices<pcl::PointXYZ> extract;
  extract.setInputCloud(clean);
  extract.setIndices(table);
  extract.setNegative(true);
  extract.filter(*remaining);
  pcl::Indices finite;
  pcl::removeNaNFromPointCloud(*remaining, *remaining, finite);

  std::vector<pcl::PointIndices> objects;
  pcl::EuclideanClusterExtraction<pcl::PointXYZ> clusters;
  clusters.setClusterTolerance(0.02);
  clusters.setMinClusterSize(100);
  clusters.setInputCloud(remaining);
  clusters.extract(objects);
  std::printf("a table of %zu points, and %zu objects\n", table->indices.size(), objects.size());
  return 0;
} catch (const std::exception& error) {
  PCL_ERROR("%s\n", error.what());
  return 1;
}
