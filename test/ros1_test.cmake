# Builds the catkin package against this build, and runs its rostest on loopback.
include(${CMAKE_CURRENT_LIST_DIR}/steps.cmake)
set(work ${BUILD}/ros1)
run(${CMAKE_COMMAND} -S ${source}/ros/ros1 -B ${work} --log-level=WARNING -Wno-author -Dpcl_learned_DIR=${BUILD}
  -DPython3_EXECUTABLE=/usr/bin/python3 -DPYTHON_EXECUTABLE=/usr/bin/python3 -DCATKIN_ENABLE_TESTING=OFF
  -DPCL_LEARNED_ROS_TESTS=ON -DPCL_LEARNED_WARNINGS_AS_ERRORS=${WARNINGS_AS_ERRORS})
run(${CMAKE_COMMAND} --build ${work} --parallel 2)
run(${work}/parameter_store_test)
set(ENV{ROS_HOME} ${work}/home)
set(ENV{ROS_IP} 127.0.0.1)
set(ENV{ROS_HOSTNAME} localhost)
# Debian's nodelet manager finds pcl_ros's own nodelets only in the lib/ of a prefix.
file(GLOB stock /usr/lib/*/libpcl_ros_filters.so)
get_filename_component(stock ${stock} DIRECTORY)
file(MAKE_DIRECTORY ${work}/stock)
file(CREATE_LINK ${stock} ${work}/stock/lib SYMBOLIC)
run(${work}/devel/env.sh env CMAKE_PREFIX_PATH=${work}/devel:${work}/stock rostest ${source}/ros/ros1/test/nodelets.test)
