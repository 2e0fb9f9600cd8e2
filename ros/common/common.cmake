# The build settings and targets that the ROS 1 and ROS 2 packages share.
set(common ${CMAKE_CURRENT_LIST_DIR})
# Debian's ROS 1 headers do not compile as C++20. A ROS 2 target that needs a later standard raises this.
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
option(PCL_LEARNED_ROS_TESTS "Build the tests" OFF)
add_compile_options(-Wall -Wextra $<$<BOOL:${PCL_LEARNED_WARNINGS_AS_ERRORS}>:-Werror>)

add_library(pcl_learned_stage STATIC
  ${common}/parameter_store.cpp ${common}/parameters.cpp ${common}/stage.cpp ${common}/validation.cpp)
set_target_properties(pcl_learned_stage PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(pcl_learned_stage PUBLIC ${common})
target_link_libraries(pcl_learned_stage PUBLIC pcl_learned::pcl_learned)

if(PCL_LEARNED_ROS_TESTS)
  find_package(GTest REQUIRED CONFIG)
  add_library(pcl_learned_test_options INTERFACE)
  target_include_directories(pcl_learned_test_options INTERFACE ${common})
  target_compile_definitions(pcl_learned_test_options INTERFACE MODEL_DIRECTORY="${common}/../../models")
  target_compile_options(pcl_learned_test_options INTERFACE -O0)
  target_link_libraries(pcl_learned_test_options INTERFACE GTest::gtest)

  add_executable(parameter_store_test ${common}/parameter_store_test.cpp)
  target_link_libraries(parameter_store_test PRIVATE pcl_learned_stage pcl_learned_test_options GTest::gtest_main)
endif()
