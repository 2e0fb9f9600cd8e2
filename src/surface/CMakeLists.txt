pcl_learned_add_module(
  DEPENDS denoise
  PUBLIC pcl_surface
  SOURCES
    chains.cpp
    contour.cpp
    corners.cpp
    crease_cutting.cpp
    curve_graph.cpp
    edge_samples.cpp
    extra_points.cpp
    local_fits.cpp
    meshing.cpp
    one_sided_kernel.cpp
    patches.cpp
    point_sharpness.cpp
    proxy.cpp
    radial_grid.cpp
    reconstruction.cpp
    sharpness_field.cpp
    sided_surface.cpp
    sides.cpp
    site_surfaces.cpp
    surface_run.cpp
    upsampling.cpp)
