pcl_learned_add_module(
  DEPENDS geometry options
  PUBLIC pcl_common
  SOURCES
    blob.cpp
    columns.cpp
    distinct_points.cpp
    exclusion_rule.cpp
    results.cpp
    search.cpp
    sites.cpp)
