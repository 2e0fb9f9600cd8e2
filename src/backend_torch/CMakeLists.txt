pcl_learned_add_module(
  DEPENDS model
  PRIVATE torch
  SOURCES
    model_file.cpp
    patch_network.cpp
    script_comparison.cpp
    scripted_levels.cpp
    tensor_conversion.cpp
    torch_backend.cpp)

foreach(network cloud depth paper sharpness)
  set(source ${PROJECT_SOURCE_DIR}/models/${network}.torchscript)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  string(TOUPPER ${network}_SOURCE variable)
  file(READ ${source} ${variable})
endforeach()
configure_file(script_sources.h.in generated/backend_torch/script_sources.h @ONLY)
target_include_directories(pcl_learned_backend_torch PUBLIC ${CMAKE_CURRENT_BINARY_DIR}/generated)

# The plugin that src/inference opens when a model needs LibTorch. Nothing links it.
add_library(pcl_learned_torch SHARED plugin.cpp)
target_link_libraries(pcl_learned_torch PRIVATE pcl_learned_backend_torch)
set_target_properties(pcl_learned_torch PROPERTIES SOVERSION ${PROJECT_VERSION})
