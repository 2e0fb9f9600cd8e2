#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "model/backend.h"

// models/sharpness.torchscript as one kernel, with an image in each lane.
namespace pcl::learned::simd {

using SharpnessImage = SharpnessImageLayout;

struct SharpnessWeights {
  struct Shape {
    const char* name;
    int outputs;
    int inputs;
  };
  static constexpr std::array<Shape, 5> kLayers = {
      {{"conv1", 16, 9 * SharpnessImage::kChannels},
       {"conv2", 16, 9 * 16},
       {"conv3", 32, 9 * 16},
       {"dense", 64, 32 * (SharpnessImage::kRows / 4) * (SharpnessImage::kColumns / 4)},
       {"out", 1, 64}}};

  std::array<std::vector<float>, kLayers.size()> matrices;  // [output][input]
  std::array<std::vector<float>, kLayers.size()> biases;
};

void predictSharpness(const SharpnessWeights& weights, const float* images, std::size_t count, float* values);

}  // namespace pcl::learned::simd
