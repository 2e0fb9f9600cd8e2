pcl_learned_add_module(
  DEPENDS model
  SOURCES
    cpu_backend.cpp
    fused_cloud.cpp
    fused_depth.cpp
    fused_sharpness.cpp
    quantization.cpp)
pcl_learned_add_kernels(cloud_block.cpp convolution.cpp sharpness.cpp)
