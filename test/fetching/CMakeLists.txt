cmake_minimum_required(VERSION 4.4)
project(fetching LANGUAGES CXX)

include(FetchContent)
FetchContent_Declare(pcl_learned GIT_REPOSITORY ${ORIGIN} GIT_TAG main)
FetchContent_MakeAvailable(pcl_learned)

add_executable(clean_cloud ../../examples/clean_cloud.cpp)
target_link_libraries(clean_cloud PRIVATE pcl_learned::pcl_learned)
