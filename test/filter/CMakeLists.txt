add_test_program(filter
  LINK pcl_learned_test_support pcl_learned_tiling
  SOURCES
    depth_frame_test.cpp
    filter_blob_test.cpp
    filter_normals_test.cpp
    filter_options_test.cpp
    scans_test.cpp
    sites_test.cpp
    tiles_test.cpp)
