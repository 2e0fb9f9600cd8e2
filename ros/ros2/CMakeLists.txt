cmake_minimum_required(VERSION 4.4)
project(pcl_learned_ros LANGUAGES C CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
foreach(package ament_cmake message_filters pcl_msgs rclcpp rclcpp_components sensor_msgs tf2_ros visualization_msgs pcl_learned)
  find_package(${package} REQUIRED)
endforeach()

# This directory may be linked into a workspace.
file(REAL_PATH ${PROJECT_SOURCE_DIR} here)
include(${here}/../common/common.cmake)

set(ros_targets message_filters::message_filters rclcpp_components::component tf2_ros::tf2_ros
  ${pcl_msgs_TARGETS} ${sensor_msgs_TARGETS} ${visualization_msgs_TARGETS})
add_library(pcl_learned_components SHARED src/component.cpp src/node_parameters.cpp src/qos_overrides.cpp)
target_link_libraries(pcl_learned_components PUBLIC pcl_learned_stage ${ros_targets})
# From Lyrical on, tf2_ros deprecates the node pointer that Humble requires.
if(tf2_ros_VERSION VERSION_GREATER_EQUAL 0.45)
  target_compile_definitions(pcl_learned_components PRIVATE TF2_ROS_TAKES_NODE_INTERFACES)
endif()
rclcpp_components_register_nodes(pcl_learned_components pcl_learned_ros::SDFLearnedFilter pcl_learned_ros::MLS2SharpSurface)
install(TARGETS pcl_learned_components LIBRARY DESTINATION lib)

set(programs filter surface)
set(classes SDFLearnedFilter MLS2SharpSurface)
foreach(program class IN ZIP_LISTS programs classes)
  add_executable(${program} src/main.cpp)
  target_compile_definitions(${program} PRIVATE COMPONENT_CLASS=${class})
  target_link_libraries(${program} PRIVATE pcl_learned_components)
  set_target_properties(${program} PROPERTIES INSTALL_RPATH $ORIGIN/..)
endforeach()
install(TARGETS ${programs} RUNTIME DESTINATION lib/${PROJECT_NAME})

if(PCL_LEARNED_ROS_TESTS)
  enable_testing()
  find_package(tf2_msgs REQUIRED)
  add_executable(components_test test/components_test.cpp)
  target_compile_definitions(components_test PRIVATE COMPONENTS="$<TARGET_FILE:pcl_learned_components>"
    FILTER_PROGRAM="$<TARGET_FILE:filter>")
  target_link_libraries(components_test PRIVATE pcl_learned_test_options ${ros_targets} ${tf2_msgs_TARGETS})
  add_test(NAME Components COMMAND ${CMAKE_COMMAND} -E env ROS_LOCALHOST_ONLY=1 ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST
    $<TARGET_FILE:components_test>)
  add_test(NAME ParameterStore COMMAND parameter_store_test)
endif()

ament_package()
