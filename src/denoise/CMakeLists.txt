pcl_learned_add_module(
  DEPENDS cloud model
  SOURCES
    along_rays.cpp
    blended_field.cpp
    denoise.cpp
    depth_frame.cpp
    displacement_bounds.cpp
    frame_noise.cpp
    noise_evidence.cpp
    outlier_detection.cpp
    pinhole.cpp
    pipeline.cpp
    uniform_resampling.cpp)
