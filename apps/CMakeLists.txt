add_library(pcl_learned_option_flags STATIC option_flags.cpp)
target_link_libraries(pcl_learned_option_flags PUBLIC pcl_learned_options CLI11::CLI11)

add_executable(pcl_learned_option_docs option_docs.cpp)
target_link_libraries(pcl_learned_option_docs PRIVATE pcl_learned_options)

add_library(pcl_learned_command STATIC command.cpp jobs.cpp)
target_link_libraries(pcl_learned_command PUBLIC pcl_learned_api pcl_learned_io pcl_learned_option_flags pcl_learned_preview nlohmann_json::nlohmann_json)
target_compile_definitions(pcl_learned_command PRIVATE PCL_LEARNED_VERSION="${PROJECT_VERSION}")

add_executable(pcl_sdf_filter launch.cpp sdf_filter.cpp tiled_command.cpp)
target_link_libraries(pcl_sdf_filter PRIVATE pcl_learned_command pcl_learned_tiling)
if(PCL_LEARNED_MPI)
  target_link_libraries(pcl_sdf_filter PRIVATE MPI::MPI_C)
  target_compile_definitions(pcl_sdf_filter PRIVATE PCL_LEARNED_MPI OMPI_SKIP_MPICXX)
endif()

add_executable(pcl_mls2_surface mls2_surface.cpp)
target_link_libraries(pcl_mls2_surface PRIVATE pcl_learned_command)

add_executable(pcl_learned_eval eval.cpp)
target_link_libraries(pcl_learned_eval PRIVATE pcl_learned_metrics pcl_learned_option_flags pcl_learned_preview nlohmann_json::nlohmann_json)

add_executable(pcl_learned_demo_part demo_part.cpp)
target_link_libraries(pcl_learned_demo_part PRIVATE pcl_learned_io pcl_learned_synthetic)

install(TARGETS pcl_sdf_filter pcl_mls2_surface pcl_learned_eval)

if(PCL_LEARNED_TORCH)
  add_executable(pcl_learned_train_command train.cpp)
  set_target_properties(pcl_learned_train_command PROPERTIES OUTPUT_NAME pcl_learned_train)
  target_link_libraries(pcl_learned_train_command PRIVATE pcl_learned_train CLI11::CLI11)

  add_executable(pcl_learned_export_tensors export_tensors.cpp)
  target_link_libraries(pcl_learned_export_tensors PRIVATE pcl_learned_inference CLI11::CLI11)
  add_dependencies(pcl_learned_export_tensors pcl_learned_torch)

  install(TARGETS pcl_learned_train_command pcl_learned_export_tensors)
endif()
