pcl_learned_add_module(
  SOURCES
    formatting.cpp
    option_table.cpp
    validation.cpp)
