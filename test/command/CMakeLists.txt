add_test_program(command
  LINK pcl_learned_test_support nlohmann_json::nlohmann_json PNG::PNG pcl_learned_preview pcl_learned_tiling
  SOURCES
    command_test.cpp
    eval_test.cpp
    survey_command_test.cpp)
add_dependencies(pcl_learned_command_tests pcl_sdf_filter pcl_mls2_surface pcl_learned_eval)
if(TARGET pcl_learned_torch)
  target_compile_definitions(pcl_learned_command_tests PRIVATE PCL_LEARNED_HAS_TORCH_PLUGIN)
endif()
if(PCL_LEARNED_MPI)
  target_compile_definitions(pcl_learned_command_tests PRIVATE PCL_LEARNED_MPIRUN="${MPIEXEC_EXECUTABLE}")
endif()

add_test_program(options LINK pcl_learned_options SOURCES option_table_test.cpp)
add_test(NAME OptionDocs.AreCurrent COMMAND pcl_learned_option_docs --check command.md options.md ros.md
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/docs)
set_tests_properties(OptionDocs.AreCurrent PROPERTIES LABELS options)
