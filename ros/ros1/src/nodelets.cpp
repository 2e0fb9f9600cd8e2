#include <dynamic_reconfigure/server.h>
#include <pcl_learned_ros/FilterConfig.h>
#include <pcl_learned_ros/SurfaceConfig.h>
#include <pcl_ros/pcl_nodelet.h>
#include <visualization_msgs/MarkerArray.h>

#include <pluginlib/class_list_macros.hpp>

#include "parameter_server.h"
#include "relay.h"

namespace pcl_learned_ros {

template <NodeKind Kind, class Config>
class Nodelet : public pcl_ros::PCLNodelet {
 public:
  ~Nodelet() override { Nodelet::unsubscribe(); }

 private:
  using Markers = visualization_msgs::MarkerArray;
  using CloudRelay = Relay<PointCloud2, Markers>;
  using Exact = message_filters::sync_policies::ExactTime<PointCloud2, PointIndices>;
  using Approximate = message_filters::sync_policies::ApproximateTime<PointCloud2, PointIndices>;

  void onInit() override {
    readParameters();
    PCLNodelet::onInit();
    relay_ = std::make_unique<CloudRelay>(*store_, makePorts());
    server_.emplace(*pnh_);
    server_->setCallback([this](Config& config, std::uint32_t) { applyConfig(config); });
    if (use_indices_ && !latched_indices_)
      approximate_sync_ ? createSynchronizer<Approximate>() : createSynchronizer<Exact>();
    if (use_indices_ && latched_indices_)
      sub_indices_filter_.registerCallback(
          [this](const PointIndicesConstPtr& indices) { boost::atomic_store(&latched_, indices); });
    if (!synchronizer_)
      input_.registerCallback([this](const PointCloud2::ConstPtr& cloud) {
        const PointIndicesConstPtr indices = boost::atomic_load(&latched_);
        if (indices || !use_indices_) relay_->submitFrame(cloud, indices);
      });
    if (Kind == NodeKind::kSurface) skeleton_ = advertise<Markers>(*pnh_, "skeleton", 1);
    pub_output_ = advertise<PointCloud2>(*pnh_, "output", 1);
    onInitPostProcess();
  }

  CloudRelay::Ports makePorts() {
    return {[this](const std::string& target_frame, const std::string& source_frame,
                   const std_msgs::Header& header) {
              return convertTransform(tf_listener_.getTF2BufferPtr()->lookupTransform(
                  target_frame, source_frame, header.stamp, ros::Duration(kTransformTimeoutSeconds)));
            },
            [this](std::unique_ptr<PointCloud2> cloud) {
              pub_output_.publish(PointCloud2::ConstPtr(std::move(cloud)));
            },
            [this](const Markers& markers) { skeleton_.publish(markers); },
            [this](const std::string& error) { logError(error); }};
  }

  /// Runs before dynamic_reconfigure, which would overwrite a value of the wrong type with the default.
  void readParameters() try {
    const ros::NodeHandle& node = getPrivateNodeHandle();
    validateLoggingParameters(node);
    store_ = std::make_unique<ParameterStore>(
        Kind, [&](const std::string& name) { return readRawValue(node, name); });
  } catch (const std::exception& error) {
    // The loader discards the nodelet and the exception without logging it.
    logError(std::string("cannot start: ") + error.what());
    throw;
  }

  void logError(const std::string& message) const {
    NODELET_ERROR("[%s] %s", getName().c_str(), message.c_str());
  }

  template <class Policy>
  void createSynchronizer() {
    const auto synchronizer = std::make_shared<message_filters::Synchronizer<Policy>>(
        Policy(max_queue_size_), input_, sub_indices_filter_);
    synchronizer->registerCallback(&Nodelet::receiveFrame, this);
    synchronizer_ = synchronizer;
  }

  void receiveFrame(const PointCloud2::ConstPtr& cloud, const PointIndicesConstPtr& indices) {
    relay_->submitFrame(cloud, indices);
  }

  void subscribe() override {
    const std::uint32_t queue_size = use_indices_ ? max_queue_size_ : 1;
    input_.subscribe(*pnh_, "input", queue_size, ros::TransportHints().tcpNoDelay());
    if (use_indices_) sub_indices_filter_.subscribe(*pnh_, "indices", queue_size);
  }

  void unsubscribe() override {
    input_.unsubscribe();
    sub_indices_filter_.unsubscribe();
  }

  /// dynamic_reconfigure cannot reject a request, so each invalid value reverts to the current one.
  void applyConfig(Config& config) {
    dynamic_reconfigure::Config requested;
    config.__toMessage__(requested);
    dynamic_reconfigure::Config accepted;
    accepted.groups = requested.groups;
    for (const Parameter& parameter : store_->getParameters()) {
      if (parameter.startup_only) continue;
      std::visit(
          [&](const auto& current) {
            auto value = current;
            dynamic_reconfigure::ConfigTools::getParameter(requested, parameter.name, value);
            try {
              store_->updateParameters({{parameter.name, value}});
            } catch (const InvalidParameter& error) {
              logError(error.what());
              value = current;
            }
            dynamic_reconfigure::ConfigTools::appendParameter(accepted, parameter.name, value);
          },
          parameter.value);
    }
    config.__fromMessage__(accepted);
  }

  ros::Publisher skeleton_;
  std::unique_ptr<ParameterStore> store_;
  std::unique_ptr<CloudRelay> relay_;
  std::optional<dynamic_reconfigure::Server<Config>> server_;
  PointIndicesConstPtr latched_;
  message_filters::Subscriber<PointCloud2> input_;
  std::shared_ptr<void> synchronizer_;
};

class SDFLearnedFilter final : public Nodelet<NodeKind::kFilter, FilterConfig> {};
class MLS2SharpSurface final : public Nodelet<NodeKind::kSurface, SurfaceConfig> {};

}  // namespace pcl_learned_ros

PLUGINLIB_EXPORT_CLASS(pcl_learned_ros::SDFLearnedFilter, nodelet::Nodelet)
PLUGINLIB_EXPORT_CLASS(pcl_learned_ros::MLS2SharpSurface, nodelet::Nodelet)
