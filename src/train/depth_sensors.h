#pragma once

#include "geometry/image.h"
#include "synthetic/random.h"
#include "train/sensor.h"

namespace pcl::learned {

/// A training example. All images are in inverse depth.
struct DepthExample {
  Image measured;
  Image target;  // ground truth, except that flying pixels and outliers keep their measured values
  Image noise;   // an estimate of the standard deviation, as inexact as the filter's
};

/// Simulates a random structured-light, stereo or time-of-flight camera on the exact inverse depth `truth`.
DepthExample simulateDepthCamera(const Image& truth, float focal_length, Sensor sensor, Random& random);

}  // namespace pcl::learned
