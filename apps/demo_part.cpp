// Writes the noisy part that scripts/demo denoises by default.
#include <iostream>

#include "io/points_file.h"
#include "synthetic/sampling.h"
#include "synthetic/solids.h"

int main(int argc, char** argv) try {
  using namespace pcl::learned;
  if (argc != 2) throw std::invalid_argument("usage: pcl_learned_demo_part OUT");
  constexpr std::size_t kPointCount = 60000;
  const TriangleMesh part = makeFlange();
  const float spacing = std::sqrt(computeArea(part) / kPointCount);
  Random random{1};
  writePoints(argv[1], addGaussianNoise(samplePoissonDisk(part, kPointCount, random), spacing / 2, random));
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
