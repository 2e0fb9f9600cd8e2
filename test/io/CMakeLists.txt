add_test_program(io
  LINK pcl_learned_test_support pcl_learned_tiling pcl_io nlohmann_json::nlohmann_json
  SOURCES
    conversion_test.cpp
    coordinate_system_test.cpp
    file_permissions_test.cpp
    files_test.cpp
    las_test.cpp
    text_files_test.cpp
    text_rewrite_test.cpp)
# Some suites run the commands. scripts/test --sanitize-short omits those, and does not build the commands.
add_dependencies(pcl_learned_tests pcl_sdf_filter pcl_mls2_surface pcl_learned_eval)
