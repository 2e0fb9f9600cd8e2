// Runs the component COMPONENT_CLASS. The main function that rclcpp_components generates would abort on an
// invalid parameter, since it does not catch a constructor's exception.
#include <cstdlib>

#include "component.h"

// NOLINTNEXTLINE(bugprone-exception-escape): only the logger and the shutdown are outside the try block
int main(int argc, char** argv) {
  int status = EXIT_SUCCESS;
  try {
    rclcpp::init(argc, argv);
    rclcpp::spin(std::make_shared<pcl_learned_ros::COMPONENT_CLASS>(rclcpp::NodeOptions()));
  } catch (const std::exception& error) {
    RCLCPP_FATAL(rclcpp::get_logger("pcl_learned_ros"), "%s", error.what());
    status = EXIT_FAILURE;
  }
  rclcpp::shutdown();
  return status;
}
