pcl_learned_add_module(
  DEPENDS api io synthetic
  SOURCES
    distances.cpp
    evaluation.cpp
    part_scores.cpp
    parts.cpp
    programs.cpp
    reference.cpp
    simulated_scans.cpp)
