cmake_minimum_required(VERSION 3.21)
project(pcl_learned VERSION 0.1.0 LANGUAGES C CXX)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
option(PCL_LEARNED_BUILD_TOOLS "Build the commands and the trainer" ${PROJECT_IS_TOP_LEVEL})
option(PCL_LEARNED_BUILD_TESTS "Build the tests and the benchmark; needs the tools" ${PROJECT_IS_TOP_LEVEL})
option(PCL_LEARNED_WARNINGS_AS_ERRORS "Stop at a compiler warning" OFF)

include(GNUInstallDirs)
include(cmake/dependencies.cmake)
include(cmake/targets.cmake)

add_subdirectory(src)
if(PCL_LEARNED_BUILD_TOOLS)
  add_subdirectory(apps)
endif()
