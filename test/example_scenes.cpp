// Usage: pcl_learned_example_scenes DIRECTORY. Writes clouds for which the examples have known results.
#include <iostream>

#include "base/atomic_file_writer.h"
#include "io/points_file.h"
#include "metrics/distances.h"
#include "synthetic/camera.h"
#include "synthetic/sampling.h"
#include "synthetic/solids.h"

int main(int argc, char** argv) try {
  using namespace pcl::learned;
  if (argc != 2) return 2;
  const std::filesystem::path directory = argv[1];
  Random random{1};
  const auto write_sample = [&](const char* name, const TriangleMesh& mesh, std::size_t count) {
    const Points points = removeInteriorPoints(samplePoissonDisk(mesh, count, random), Surface(mesh));
    writePoints(directory / name, addGaussianNoise(points, 0.3F * computeMeanSpacing(mesh, count), random));
  };
  write_sample("tube.pcd", makePrism(makeRegularPolygon(128), 0.8F, 0.5F), 15000);

  TriangleMesh table{{{-0.4F, -0.3F, 0}, {0.4F, -0.3F, 0}, {0.4F, 0.3F, 0}, {-0.4F, 0.3F, 0}},
                     {{0, 1, 2}, {0, 2, 3}}};
  for (const auto& [x, height] : {std::pair{-0.25F, 0.1F}, {0.F, 0.05F}, {0.25F, 0.012F}})
    appendMesh(table, transformMesh(makeBox({0.12F, 0.12F, height + 0.001F}),
                                    Eigen::Affine3f(Eigen::Translation3f(x, 0, height / 2))));
  write_sample("table.pcd", table, 25000);

  Camera camera{320, 240, 300};  // sees the floor and two walls
  const Image depth = camera.lookAt({2, 2, -1}).render(Surface(makeBox({4, 4, 2}))).inverse();
  Points pixels;
  for (int y = 0; y < camera.height; ++y)
    for (int x = 0; x < camera.width; ++x)
      pixels.emplace_back((depth(y, x) + 0.01F * random.normal()) * camera.getRay(y, x));
  CloudFile frame;
  frame.cloud = makeBlob(pixels);
  frame.cloud.width = camera.width;
  frame.cloud.height = camera.height;
  writeFileAtomically(directory / "frame.pcd",
                      [&](std::ostream& out) { writeCloud(frame, FileFormat::kPcd, out); });
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
