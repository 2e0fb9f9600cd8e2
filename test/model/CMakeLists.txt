add_test_program(model
  LINK pcl_learned_train torch
  SOURCES
    model_test.cpp
    tensor_file_test.cpp
    training_test.cpp)
target_compile_definitions(pcl_learned_model_tests PRIVATE PCL_LEARNED_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
add_dependencies(pcl_learned_model_tests pcl_learned_torch)

# A CUDA backend includes these headers, and nvcc does not accept C++23.
file(CONFIGURE OUTPUT backend_headers.cpp CONTENT [[
#include "model/backend.h"
#include "model/row_layout.h"
#include "model/schedule.h"
]])
add_library(pcl_learned_backend_headers OBJECT ${CMAKE_CURRENT_BINARY_DIR}/backend_headers.cpp)
set_target_properties(pcl_learned_backend_headers PROPERTIES CXX_STANDARD 17)
target_include_directories(pcl_learned_backend_headers PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(pcl_learned_backend_headers PRIVATE Eigen3::Eigen)
add_dependencies(pcl_learned_model_tests pcl_learned_backend_headers)
