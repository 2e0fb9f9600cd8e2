# Cross-compiles the CPU backend alone, which needs only header libraries. neon_test.cmake configures it.
cmake_minimum_required(VERSION 4.4)
project(pcl_learned_neon LANGUAGES CXX)

cmake_path(SET root NORMALIZE ${PROJECT_SOURCE_DIR}/../..)
file(GLOB sources ${root}/src/base/*.cpp ${root}/src/simd/*.cpp
  ${root}/src/geometry/*.cpp ${root}/src/model/*.cpp ${root}/src/backend_cpu/*.cpp)
list(FILTER sources EXCLUDE REGEX "model_store.cpp$")
foreach(source IN LISTS sources)
  file(STRINGS ${source} is_kernel REGEX "hwy/foreach_target.h")
  if(is_kernel)
    set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O3)
  endif()
endforeach()

add_executable(pcl_learned_kernel_check kernel_check.cpp ${sources})
set_target_properties(pcl_learned_kernel_check PROPERTIES
  CXX_STANDARD 23 CXX_SCAN_FOR_MODULES OFF UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 UNITY_BUILD_RELOCATABLE ON)
target_include_directories(pcl_learned_kernel_check PRIVATE ${root}/src)
# Without run-time dispatch, Highway needs no library. Its NEON target requires the AES extension.
target_compile_definitions(pcl_learned_kernel_check PRIVATE HWY_COMPILE_ONLY_STATIC NDEBUG)
target_compile_options(pcl_learned_kernel_check PRIVATE
  -O1 -march=armv8-a+crypto -fopenmp -Wno-subobject-linkage -isystem/usr/include/eigen3 -idirafter/usr/include)
target_link_options(pcl_learned_kernel_check PRIVATE -static -fopenmp)
