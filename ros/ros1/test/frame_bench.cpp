// Times each feature through the library and through its nodelet, in one process: frame_bench [POINTS].
#include <nodelet/loader.h>
#include <ros/callback_queue.h>
#include <ros/ros.h>
#include <sensor_msgs/PointCloud2.h>

#include <pcl/filters/sdf_learned_filter.h>
#include <pcl/surface/mls2_sharp_surface.h>

#include "messages.h"
#include "test_clouds.h"

namespace {

using Cloud = sensor_msgs::PointCloud2;
using Blob = pcl::PCLPointCloud2;

template <class Work>
double measureMedianMilliseconds(std::size_t repetition_count, const Work& work) {
  std::vector<double> times(repetition_count);
  for (double& time : times) {
    const ros::SteadyTime start = ros::SteadyTime::now();
    work();
    time = 1000 * (ros::SteadyTime::now() - start).toSec();
  }
  std::sort(times.begin(), times.end());
  return times[repetition_count / 2];
}

/// `feature` is "filter", "surface", or a switch of the filter.
void runLibrary(const std::string& feature, const Blob::ConstPtr& blob) {
  Blob result;
  if (feature == "surface") {
    pcl::MLS2SharpSurface<Blob> surface;
    surface.setInputCloud(blob);
    return surface.process(result);
  }
  pcl::SDFLearnedFilter<Blob> filter;
  filter.setComputeNormals(feature == "compute_normals");
  filter.setEvenSpacing(feature == "even_spacing");
  filter.setRemoveOutliers(feature == "remove_outliers");
  filter.setInputCloud(blob);
  filter.filter(result);
}

void printRow(const std::string& feature, const Cloud::ConstPtr& cloud) {
  const std::string name = '/' + feature;
  ros::NodeHandle node;
  node.setParam(name + name, true);
  nodelet::Loader loader(false);
  if (!loader.load(name,
                   feature == "surface" ? "pcl_learned/MLS2SharpSurface" : "pcl_learned/SDFLearnedFilter", {},
                   {}))
    throw std::runtime_error("cannot load the nodelet");
  bool has_output = false;
  const ros::Subscriber output =
      node.subscribe<Cloud>(name + "/output", 1, [&](const Cloud::ConstPtr&) { has_output = true; });
  const ros::Publisher input = node.advertise<Cloud>(name + "/input", 1);
  while (ros::ok() && input.getNumSubscribers() == 0) ros::WallDuration(0.01).sleep();

  const auto blob = std::make_shared<Blob>();
  pcl_learned_ros::copyLayout(*cloud, *blob);
  blob->data = cloud->data;
  const std::size_t repetition_count = cloud->width > 20000 ? 1 : 101;
  const double library = measureMedianMilliseconds(repetition_count, [&] { runLibrary(feature, blob); });
  const double nodelet = measureMedianMilliseconds(repetition_count, [&] {
    input.publish(cloud);
    for (has_output = false; !has_output && ros::ok();)
      ros::getGlobalCallbackQueue()->callAvailable(ros::WallDuration(1));
  });
  std::printf("| %s | %.1f | %.1f | %.2f |\n", feature.c_str(), library, nodelet, nodelet / library);
}

}  // namespace

int main(int argc, char** argv) try {
  using namespace pcl_learned_ros::test;
  ros::init(argc, argv, "frame_bench");
  const ros::NodeHandle node;
  std::printf("| | Library, ms | Nodelet, ms | Ratio |\n|---|---|---|---|\n");
  if (argc < 2) {
    printRow("filter", boost::make_shared<Cloud>(makeWallFrame<Cloud>(640, 480)));
    return 0;
  }
  const auto cube = boost::make_shared<Cloud>(makeNoisyCube<Cloud>(std::stoul(argv[1])));
  for (const char* feature : {"filter", "compute_normals", "even_spacing", "remove_outliers", "surface"})
    printRow(feature, cube);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
