pcl_learned_add_module(
  DEPENDS geometry
  PRIVATE ${CMAKE_DL_LIBS} nlohmann_json::nlohmann_json
  SOURCES
    host_pass.cpp
    model_data.cpp
    model_spec.cpp
    model_store.cpp
    schedule.cpp
    tensor_file.cpp)
file(RELATIVE_PATH models_from_library ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_DATADIR}/pcl_learned/models)
target_compile_definitions(pcl_learned_model PRIVATE
  PCL_LEARNED_MODELS_FROM_LIBRARY="${models_from_library}" PCL_LEARNED_LIBRARIES_FROM_PROGRAMS="${libraries_from_programs}")
