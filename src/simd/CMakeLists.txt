pcl_learned_add_module(
  PUBLIC hwy::hwy)
pcl_learned_add_kernels(nearest.cpp squared_distances.cpp)
# The kernels keep vectors in arrays, which the scalable instruction sets do not allow.
target_compile_definitions(pcl_learned_simd PUBLIC HWY_WANT_AVX3_DL
  "HWY_DISABLED_TARGETS=(HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV|HWY_SSSE3)")
