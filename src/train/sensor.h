#pragma once

#include <cstdint>

namespace pcl::learned {

/// The sensor model that is simulated on the generated shapes and the user's meshes.
enum class Sensor : std::uint8_t { kAny, kGaussian, kLidar, kStructuredLight, kStereo, kTimeOfFlight };

inline bool isDepthCamera(Sensor sensor) { return sensor >= Sensor::kStructuredLight; }

}  // namespace pcl::learned
