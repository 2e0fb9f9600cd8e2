add_test_program(surface
  LINK pcl_learned_test_support
  SOURCES
    mls_compatibility_test.cpp
    patch_graph_test.cpp
    reconstruction_test.cpp
    stages_test.cpp)
