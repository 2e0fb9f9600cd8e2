#include "simd/squared_distances.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/squared_distances.cpp"
#include <hwy/foreach_target.h>

#include "simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pcl::learned::simd::HWY_NAMESPACE {

void computeSquaredDistances(const float* offsets, std::size_t count, float* squared_distances) {
  for (std::size_t first = 0; first < count; first += kLanes) {
    const std::size_t lane_count = std::min<std::size_t>(kLanes, count - first);
    FloatVec offset[3];
    for (int a = 0; a < 3; ++a) offset[a] = loadColumn(offsets + 3 * first + a, 3, lane_count);
    storeColumn(FloatTag(), dot(offset, offset), squared_distances + first, 1, lane_count);
  }
}

}  // namespace pcl::learned::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pcl::learned::simd {

HWY_EXPORT(computeSquaredDistances);

void computeSquaredDistances(const float* offsets, std::size_t count, float* squared_distances) {
  HWY_DYNAMIC_DISPATCH(computeSquaredDistances)(offsets, count, squared_distances);
}

}  // namespace pcl::learned::simd
#endif
