#pragma once

#include <deque>

#include "surface/crease_samples.h"

namespace pcl::learned {

/// Consecutive samples of the crease between two patches. The tangents point toward the last sample.
struct CreaseChain {
  float computeLength() const;

  std::deque<CreaseSample> samples;
  bool is_closed = false;
};

std::vector<CreaseChain> linkCreaseSamples(const std::vector<CreaseSample>& samples);

}  // namespace pcl::learned
