// Usage: 5_fit_patches PART.pcd
// Each patch is one face of the part, so a primitive is fitted to it alone.
#include <pcl/io/pcd_io.h>
#include <pcl/segmentation/sac_segmentation.h>
#include <pcl/surface/mls2_sharp_surface.h>

int main(int argc, char** argv) try {
  const auto scan = pcl::make_shared<pcl::PointCloud<pcl::PointXYZ>>();
  if (argc != 2 || pcl::io::loadPCDFile(argv[1], *scan) != 0) return 1;

  const auto sharp = pcl::make_shared<pcl::PointCloud<pcl::PointNormal>>();
  pcl::MLS2SharpSurface<pcl::PointXYZ, pcl::PointNormal> surface;
  surface.setInputCloud(scan);
  surface.process(*sharp);
  if (!surface.getError().empty()) return 1;

  pcl::SACSegmentationFromNormals<pcl::PointNormal, pcl::PointNormal> fit;
  fit.setInputCloud(sharp);
  fit.setInputNormals(sharp);
  fit.setNormalDistanceWeight(0);
  fit.setMaxIterations(300);
  fit.setDistanceThreshold(surface.getReport().noise);
  for (const pcl::PointIndices& patch : surface.getPatches()) {
    fit.setIndices(pcl::make_shared<pcl::PointIndices>(patch));
    pcl::ModelCoefficients shape;
    const auto fits_model = [&](pcl::SacModel model) {
      pcl::PointIndices inliers;
      fit.setModelType(model);
      fit.segment(inliers, shape);
      constexpr std::size_t kMinInlierPercent = 90;
      return 100 * inliers.indices.size() > kMinInlierPercent * patch.indices.size();
    };
    if (fits_model(pcl::SACMODEL_PLANE))
      std::printf("plane, %.2f from the origin\n", std::abs(shape.values[3]));
    else if (fits_model(pcl::SACMODEL_CYLINDER))
      std::printf("cylinder of radius %.2f\n", shape.values[6]);
    else
      std::printf("something else\n");
  }
  return 0;
} catch (const std::exception& error) {
  PCL_ERROR("%s\n", error.what());
  return 1;
}
