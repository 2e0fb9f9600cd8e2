pcl_learned_add_module(
  SOURCES
    atomic_file_writer.cpp
    resource_limits.cpp)
