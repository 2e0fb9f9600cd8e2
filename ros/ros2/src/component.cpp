#include "component.h"

#include <message_filters/sync_policies/approximate_time.hpp>
#include <message_filters/sync_policies/exact_time.hpp>
#include <message_filters/synchronizer.hpp>
#include <rclcpp_components/register_node_macro.hpp>

#include "qos_overrides.h"

namespace pcl_learned_ros {
namespace {

constexpr std::chrono::milliseconds kSubscriberPollInterval(100);

/// Humble's intra-process transport rejects transient-local durability.
rclcpp::SubscriptionOptions makeLatchingOptions() {
  auto options = makeOverridableOptions<rclcpp::SubscriptionOptions>();
  options.use_intra_process_comm = rclcpp::IntraProcessSetting::Disable;
  return options;
}

}  // namespace

Component::Component(NodeKind kind, const std::string& name, const rclcpp::NodeOptions& options)
    : Node(name, options), parameters_(kind, get_node_parameters_interface(), get_logger()) {
  validateQosOverrides(*this, "subscription", {"~/input", "~/indices", "/tf", "/tf_static"});
  validateQosOverrides(*this, "publisher", {"~/output", "~/skeleton"});
  if (use_indices_ && !latched_indices_) {
    if (get_parameter("approximate_sync").as_bool())
      createSynchronizer<message_filters::sync_policies::ApproximateTime<Cloud, Indices>>();
    else
      createSynchronizer<message_filters::sync_policies::ExactTime<Cloud, Indices>>();
  }
  // Also when lazy: this declares the QoS parameters, and a profile that the middleware rejects throws here
  // instead of in the container's executor. Each later subscription reuses the declared values.
  createSubscriptions();
  const auto publisher_options = makeOverridableOptions<rclcpp::PublisherOptions>();
  output_ = create_publisher<Cloud>("~/output", 1, publisher_options);
  if (kind == NodeKind::kSurface) skeleton_ = create_publisher<Markers>("~/skeleton", 1, publisher_options);
  if (get_parameter("lazy").as_bool()) {
    updateLazySubscriptions();
    // Humble has no event for a change in a publisher's subscribers.
    timer_ = create_wall_timer(kSubscriberPollInterval, [this] { updateLazySubscriptions(); });
  }
  // Last, since the listener's destructor deadlocks if an exception calls it before its thread spins.
  createTransformListener();
}

Relay<Component::Cloud, Component::Markers>::Ports Component::makePorts() {
  return {[this](const std::string& target_frame, const std::string& source_frame,
                 const std_msgs::msg::Header& header) {
            return convertTransform(
                transforms_.lookupTransform(target_frame, source_frame, header.stamp,
                                            rclcpp::Duration::from_seconds(kTransformTimeoutSeconds)));
          },
          [this](std::unique_ptr<Cloud> cloud) { output_->publish(std::move(cloud)); },
          [this](const Markers& markers) { skeleton_->publish(markers); },
          [this](const std::string& error) { RCLCPP_ERROR(get_logger(), "%s", error.c_str()); }};
}

template <class Policy>
void Component::createSynchronizer() {
  const auto synchronizer = std::make_shared<message_filters::Synchronizer<Policy>>(Policy(queue_size_));
  synchronizer->registerCallback(&Component::receiveFrame, this);
  on_cloud_ = [synchronizer](const Cloud::ConstSharedPtr& cloud) { synchronizer->template add<0>(cloud); };
  on_indices_ = [synchronizer](const Indices::ConstSharedPtr& indices) {
    synchronizer->template add<1>(indices);
  };
}

void Component::receiveFrame(const Cloud::ConstSharedPtr& cloud, const Indices::ConstSharedPtr& indices) {
  relay_.submitFrame(cloud, indices);
}

void Component::createSubscriptions() {
  // Best effort is compatible with reliable and best-effort publishers.
  input_ =
      create_subscription<Cloud>("~/input", rclcpp::SensorDataQoS().keep_last(use_indices_ ? queue_size_ : 1),
                                 on_cloud_, makeOverridableOptions<rclcpp::SubscriptionOptions>());
  rclcpp::QoS qos(queue_size_);
  if (latched_indices_) qos.transient_local();
  if (use_indices_)
    indices_ = create_subscription<Indices>("~/indices", qos, on_indices_, makeLatchingOptions());
}

void Component::updateLazySubscriptions() {
  if (output_->get_subscription_count() == 0 && !(skeleton_ && skeleton_->get_subscription_count() > 0)) {
    input_.reset();
    indices_.reset();
  } else if (!input_) {
    createSubscriptions();
  }
}

/// On this node, so that the component's remappings of /tf and /tf_static apply.
void Component::createTransformListener() {
#ifdef TF2_ROS_TAKES_NODE_INTERFACES
  rclcpp::Node& node = *this;
#else
  rclcpp::Node* node = this;
#endif
  listener_ = std::make_unique<tf2_ros::TransformListener>(
      transforms_, node, /*spin_thread=*/true, tf2_ros::DynamicListenerQoS(), tf2_ros::StaticListenerQoS(),
      makeLatchingOptions(), makeLatchingOptions());
}

}  // namespace pcl_learned_ros

RCLCPP_COMPONENTS_REGISTER_NODE(pcl_learned_ros::SDFLearnedFilter)
RCLCPP_COMPONENTS_REGISTER_NODE(pcl_learned_ros::MLS2SharpSurface)
