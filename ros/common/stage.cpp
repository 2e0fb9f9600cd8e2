#include "stage.h"

#include <pcl/filters/sdf_learned_filter.h>
#include <pcl/learned/model_loading.h>
#include <pcl/surface/mls2_sharp_surface.h>

namespace pcl_learned_ros {
namespace {

using Blob = pcl::PCLPointCloud2;
using pcl::learned::FilterOptions;
using pcl::learned::SurfaceOptions;

/// TF2 rejects the leading slash that older drivers write.
std::string stripLeadingSlash(const std::string& frame) {
  return frame.substr(frame.rfind('/', 0) == 0 ? 1 : 0);
}

/// Sets the input and the viewpoint, calls `run`, and throws if that failed.
template <class Processor, class Run>
void runProcessor(Processor& processor, const Blob::ConstPtr& cloud, const pcl::IndicesPtr& indices,
                  const std::optional<Eigen::Vector3d>& viewpoint, const Run& run) {
  if (viewpoint) {
    processor.setSensorOrigin(*viewpoint);
    processor.setViewPoint(viewpoint->x(), viewpoint->y(), viewpoint->z());
  }
  processor.setInputCloud(cloud);
  if (indices) processor.setIndices(indices);
  run();
  if (!processor.getError().empty()) throw std::runtime_error(processor.getError());
}

StageResult runStage(NodeKind kind, const Parameters& parameters, const Blob::ConstPtr& cloud,
                     const pcl::IndicesPtr& indices, const std::optional<Eigen::Vector3d>& viewpoint) {
  StageResult result;
  if (kind == NodeKind::kFilter) {
    pcl::SDFLearnedFilter<Blob> filter;
    filter.setOptions(makeOptions<FilterOptions>(parameters));
    runProcessor(filter, cloud, indices, viewpoint, [&] { filter.filter(result.cloud); });
  } else {
    pcl::MLS2SharpSurface<Blob> surface;
    surface.setOptions(makeOptions<SurfaceOptions>(parameters));
    runProcessor(surface, cloud, indices, viewpoint, [&] { surface.process(result.cloud); });
    result.skeleton = surface.getSkeleton();
  }
  return result;
}

}  // namespace

StageResult processCloud(NodeKind kind, const Parameters& parameters, const Blob::ConstPtr& cloud,
                         const pcl::IndicesPtr& indices, const LookUpTransform& look_up_transform) {
  const std::string input_frame = stripLeadingSlash(cloud->header.frame_id);
  const std::string sensor_frame = stripLeadingSlash(getValue<std::string>(parameters, "viewpoint_frame"));
  const std::string output_frame = stripLeadingSlash(getValue<std::string>(parameters, "output_frame"));
  std::optional<Eigen::Vector3d> viewpoint;
  if (!sensor_frame.empty()) {
    viewpoint = Eigen::Vector3d::Zero();
    if (sensor_frame != input_frame) viewpoint = look_up_transform(input_frame, sensor_frame).translation();
  }
  StageResult result = runStage(kind, parameters, cloud, indices, viewpoint);
  result.cloud.header = cloud->header;
  if (!output_frame.empty() && output_frame != input_frame) {
    const Eigen::Isometry3d transform = look_up_transform(output_frame, input_frame);
    pcl::learned::transformRecords(pcl::learned::writableRecordsOf(result.cloud), transform);
    for (Eigen::Vector3d& vertex : result.skeleton.vertices) vertex = transform * vertex;
    result.cloud.header.frame_id = output_frame;
  }
  return result;
}

void checkModels(NodeKind kind, const Parameters& parameters) {
  if (kind == NodeKind::kFilter)
    pcl::learned::loadModels(makeOptions<FilterOptions>(parameters));
  else
    pcl::learned::loadModels(makeOptions<SurfaceOptions>(parameters));
}

}  // namespace pcl_learned_ros
