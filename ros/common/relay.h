#pragma once

#include "latest_job.h"
#include "messages.h"
#include "parameter_store.h"
#include "stage.h"

namespace pcl_learned_ros {

constexpr double kTransformTimeoutSeconds = 0.2;

/// Processes each cloud message on a worker thread, and passes the results to ROS.
template <class Cloud, class MarkerArray>
class Relay {
 public:
  using Header = decltype(Cloud::header);

  struct Ports {
    std::function<Eigen::Isometry3d(const std::string& target_frame, const std::string& source_frame,
                                    const Header& header)>
        look_up_transform;
    std::function<void(std::unique_ptr<Cloud>)> publish_cloud;
    std::function<void(const MarkerArray&)> publish_skeleton;
    std::function<void(const std::string&)> log_error;
  };

  /// `store` must outlive the relay.
  Relay(const ParameterStore& store, Ports ports) : store_(store), ports_(std::move(ports)) {}

  /// Returns at once. A frame that is still pending is dropped. `indices` may be null.
  template <class CloudPtr, class IndicesPtr>
  void submitFrame(const CloudPtr& cloud, const IndicesPtr& indices) {
    worker_.submitJob([this, cloud, indices] {
      try {
        processFrame(
            *cloud, indices ? std::make_shared<pcl::Indices>(indices->indices.begin(), indices->indices.end())
                            : nullptr);
      } catch (const std::exception& error) {
        ports_.log_error(std::string("a frame is skipped: ") + error.what());
      }
    });
  }

 private:
  void processFrame(const Cloud& message, const pcl::IndicesPtr& indices) {
    copyLayout(message, *input_);
    input_->header.frame_id = message.header.frame_id;
    input_->data = message.data;
    StageResult result =
        processCloud(store_.getKind(), store_.getParameters(), input_, indices,
                     [&](const std::string& target_frame, const std::string& source_frame) {
                       return ports_.look_up_transform(target_frame, source_frame, message.header);
                     });
    auto output = std::make_unique<Cloud>();
    output->header = message.header;  // PCL's header would truncate the stamp to microseconds
    output->header.frame_id = result.cloud.header.frame_id;
    copyLayout(result.cloud, *output);
    output->data = std::move(result.cloud.data);
    if (store_.getKind() == NodeKind::kSurface)
      ports_.publish_skeleton(makeMarkers<MarkerArray>(result.skeleton, output->header));
    ports_.publish_cloud(std::move(output));
  }

  const ParameterStore& store_;
  Ports ports_;
  // Reused between frames, since page faults in a new buffer would cost several times the copy.
  pcl::PCLPointCloud2::Ptr input_ = std::make_shared<pcl::PCLPointCloud2>();
  LatestJob worker_;  // last, so that it is joined before the other members are destroyed
};

}  // namespace pcl_learned_ros
