<?xml version="1.0"?>
<package format="3">
  <name>pcl_learned_ros</name>
  <version>0.3.0</version>
  <description>Nodelets for pcl::SDFLearnedFilter and pcl::MLS2SharpSurface.</description>
  <!-- The format demands an address. The project has none. -->
  <maintainer email="none@example.invalid">The pcl_learned project</maintainer>
  <license>BSD-3-Clause</license>

  <buildtool_depend>catkin</buildtool_depend>
  <depend>dynamic_reconfigure</depend>
  <depend>nodelet</depend>
  <depend>pcl_ros</depend>
  <depend>pluginlib</depend>
  <depend>roscpp</depend>
  <depend>visualization_msgs</depend>
  <test_depend>rostest</test_depend>

  <export>
    <nodelet plugin="${prefix}/nodelets.xml"/>
  </export>
</package>
