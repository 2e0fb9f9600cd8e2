add_test_program(contract
  LINK pcl_learned_test_support nlohmann_json::nlohmann_json
  SOURCES
    contract_test.cpp
    custom_point_test.cpp
    degenerate_input_test.cpp
    filter_accuracy_test.cpp
    geometry_test.cpp
    point_contract_test.cpp)
add_dependencies(pcl_learned_contract_tests pcl_sdf_filter)
# It defines PCL_NO_PRECOMPILE before its includes.
set_source_files_properties(custom_point_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

if(PCL_LEARNED_TORCH)
  target_sources(pcl_learned_contract_tests PRIVATE paper_test.cpp)
  add_executable(pcl_learned_wrap_model wrap_model.cpp)
  target_link_libraries(pcl_learned_wrap_model PRIVATE torch)
  target_compile_features(pcl_learned_wrap_model PRIVATE cxx_std_23)
  target_compile_options(pcl_learned_wrap_model PRIVATE -O0)
  set(shipped_model ${PROJECT_SOURCE_DIR}/models/cloud.pt)
  set(scripted_model ${CMAKE_CURRENT_BINARY_DIR}/scripted_cloud.pt)
  add_custom_command(OUTPUT ${scripted_model}
    COMMAND pcl_learned_wrap_model ${shipped_model} ${scripted_model}
    DEPENDS pcl_learned_wrap_model ${shipped_model})
  add_custom_target(pcl_learned_scripted_model DEPENDS ${scripted_model})
  add_dependencies(pcl_learned_contract_tests pcl_learned_scripted_model pcl_learned_torch)
  target_compile_definitions(pcl_learned_contract_tests PRIVATE PCL_LEARNED_SCRIPTED_MODEL="${scripted_model}")
endif()
