# A standalone project that uses the installed package.
cmake_minimum_required(VERSION 4.4)
project(pcl_learned_examples LANGUAGES CXX)

find_package(pcl_learned REQUIRED)

add_executable(clean_cloud clean_cloud.cpp)
target_link_libraries(clean_cloud PRIVATE pcl_learned::pcl_learned)

find_package(PCL REQUIRED COMPONENTS segmentation)
foreach(example 1_replace_mls 2_plane_and_clusters 3_region_growing 4_organized_planes 5_fit_patches)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE pcl_learned::pcl_learned pcl_segmentation)
endforeach()
