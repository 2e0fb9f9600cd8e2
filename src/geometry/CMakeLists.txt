pcl_learned_add_module(
  DEPENDS base simd
  SOURCES
    chunks.cpp
    degree_detection.cpp
    global_sample.cpp
    local_transform.cpp
    neighborhood.cpp
    orientation.cpp
    oriented_points.cpp
    patch_sampler.cpp
    point_tree.cpp
    principal_axes.cpp
    segments.cpp
    sensor.cpp
    spatial_order.cpp
    subsampling.cpp
    votes.cpp)
