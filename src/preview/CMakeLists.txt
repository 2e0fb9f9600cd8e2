pcl_learned_add_module(
  DEPENDS cloud
  PRIVATE PNG::PNG
  SOURCES
    before_after.cpp
    close_up.cpp
    error_map.cpp
    picture.cpp
    splats.cpp
    surface_views.cpp)
