pcl_learned_add_module(
  DEPENDS backend_cpu
  PRIVATE ${CMAKE_DL_LIBS}
  SOURCES
    backend_selection.cpp
    models.cpp)
target_compile_definitions(pcl_learned_inference PRIVATE
  PCL_LEARNED_TORCH_LIBRARY="libpcl_learned_torch.so.${PROJECT_VERSION}")
