<?xml version="1.0"?>
<package format="3">
  <name>pcl_learned_ros</name>
  <version>0.3.0</version>
  <description>Components for pcl::SDFLearnedFilter and pcl::MLS2SharpSurface.</description>
  <!-- The format demands an address. The project has none. -->
  <maintainer email="none@example.invalid">The pcl_learned project</maintainer>
  <license>BSD-3-Clause</license>

  <buildtool_depend>ament_cmake</buildtool_depend>
  <depend version_gte="4.3.7">message_filters</depend>
  <depend>pcl_msgs</depend>
  <depend>rclcpp</depend>
  <depend>rclcpp_components</depend>
  <depend>sensor_msgs</depend>
  <depend version_gte="0.25.16">tf2_ros</depend>
  <depend>visualization_msgs</depend>
  <test_depend>tf2_msgs</test_depend>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
