pcl_learned_add_module(
  DEPENDS geometry
  PRIVATE assimp::assimp embree
  SOURCES
    camera.cpp
    mesh.cpp
    random_shapes.cpp
    sampling.cpp
    solids.cpp
    street.cpp
    surface.cpp)
