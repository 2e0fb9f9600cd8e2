cmake_minimum_required(VERSION 4.4)
project(pcl_learned_ros LANGUAGES C CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
# catkin needs the module FindPythonInterp, which this policy removes.
cmake_policy(SET CMP0148 OLD)
find_package(catkin REQUIRED COMPONENTS dynamic_reconfigure nodelet pcl_ros pluginlib roscpp visualization_msgs)
find_package(pcl_learned REQUIRED)

# This directory may be linked into a workspace.
file(REAL_PATH ${PROJECT_SOURCE_DIR} here)
include(${here}/../common/common.cmake)

add_executable(write_cfg src/write_cfg.cpp)
target_link_libraries(write_cfg PRIVATE pcl_learned_stage)
foreach(name Filter Surface)
  # Depending on its version, dynamic_reconfigure hands the file to Python or runs it.
  add_custom_command(OUTPUT ${name}.cfg DEPENDS write_cfg
    COMMAND write_cfg ${name} > ${name}.cfg COMMAND chmod +x ${name}.cfg)
endforeach()
generate_dynamic_reconfigure_options(${PROJECT_BINARY_DIR}/Filter.cfg ${PROJECT_BINARY_DIR}/Surface.cfg)
catkin_package()

add_library(pcl_learned_nodelets SHARED src/nodelets.cpp)
add_dependencies(pcl_learned_nodelets ${PROJECT_NAME}_gencfg)
target_include_directories(pcl_learned_nodelets SYSTEM PUBLIC ${catkin_INCLUDE_DIRS} ${CATKIN_DEVEL_PREFIX}/include)
target_link_libraries(pcl_learned_nodelets PUBLIC pcl_learned_stage ${catkin_LIBRARIES})

install(TARGETS pcl_learned_nodelets LIBRARY DESTINATION ${CATKIN_PACKAGE_LIB_DESTINATION})
install(FILES nodelets.xml DESTINATION ${CATKIN_PACKAGE_SHARE_DESTINATION})
install(DIRECTORY launch DESTINATION ${CATKIN_PACKAGE_SHARE_DESTINATION})

if(PCL_LEARNED_ROS_TESTS)
  add_executable(nodelets_test test/nodelets_test.cpp test/parameters_test.cpp)
  target_link_libraries(nodelets_test PRIVATE pcl_learned_test_options ${catkin_LIBRARIES})
  target_include_directories(nodelets_test SYSTEM PRIVATE ${catkin_INCLUDE_DIRS})
  find_program(NODELET_PROGRAM nodelet PATH_SUFFIXES lib/nodelet REQUIRED)
  target_compile_definitions(nodelets_test PRIVATE NODELET_PROGRAM="${NODELET_PROGRAM}")

  add_executable(frame_bench test/frame_bench.cpp)
  target_link_libraries(frame_bench PRIVATE pcl_learned::pcl_learned ${catkin_LIBRARIES} GTest::gtest)
  target_include_directories(frame_bench PRIVATE ${common})
  target_compile_options(frame_bench PRIVATE -O1)
endif()
