// Usage: pcl_learned_kernel_check write|compare MODEL_DIRECTORY FILE
// Runs every kernel on seeded input. A native build writes the results, and a cross-compiled build compares
// its own with them. test/model checks the native kernels against TorchScript, with the same limits.
#include <algorithm>
#include <cmath>
#include <fstream>
#include <print>
#include <random>

#include "backend_cpu/cpu_backend.h"
#include "base/statistics.h"
#include "geometry/point_tree.h"
#include "model/tensor_file.h"

namespace pcl::learned {
namespace {

using Values = std::vector<float>;

/// An output, and the limits on its absolute error.
struct KernelOutput {
  std::string name;
  Values values;
  float max_percentile_99_error;
  float max_error;
};

/// Returns a value in [0, 1) that is the same with every compiler.
float drawUniform(std::mt19937& generator) { return static_cast<float>(generator() >> 8) * 0x1p-24F; }

Values flattenPoints(const Points& points, float unit) {
  Values values;
  for (const Eigen::Vector3f& point : points)
    for (const float coordinate : point) values.push_back(coordinate / unit);
  return values;
}

/// Two noisy faces that meet at a right angle. The count is no multiple of a vector's lanes.
Points makeCrease(std::mt19937& generator, std::size_t point_count, float noise_amplitude) {
  Points points(point_count);
  for (Eigen::Vector3f& point : points) {
    for (float& coordinate : point) coordinate = drawUniform(generator);
    point.z() *= noise_amplitude;
    if (generator() % 2 == 0) std::swap(point.x(), point.z());
  }
  return gather(points, computeSpatialOrder(points));
}

std::vector<KernelOutput> runKernels(const Backend& backend, const std::filesystem::path& model_directory) {
  const auto read_model = [&](const char* name) { return readTensorFile(model_directory / name).value(); };
  std::mt19937 generator(1);
  std::vector<KernelOutput> outputs;

  constexpr std::size_t kPointCount = 1201;
  const float spacing = std::sqrt(2.F / kPointCount);
  const Points points = makeCrease(generator, kPointCount, 0x1p-5F);
  Neighbors neighbors = PointTree(points).find(points, kInputNeighborCount);
  outputs.push_back({"squared neighbor distances",
                     Values(neighbors.getSquaredDistances(0),
                            neighbors.getSquaredDistances(0) + kPointCount * kInputNeighborCount),
                     1e-7F, 1e-7F});
  PassResult result =
      backend.loadFilterNetwork(read_model("cloud.pt"))
          ->run({points, makeIndexRange(0, kPointCount), std::move(neighbors), findNeighborsInSpatialOrder},
                [](double) {});
  for (Eigen::Vector3f& normal : result.normals)
    if (normal.x() + normal.z() < 0) normal = -normal;
  outputs.push_back({"positions in spacings", flattenPoints(result.positions, spacing), 0.005F, 0.2F});
  outputs.push_back({"normals", flattenPoints(result.normals, 1), 0.005F, 0.2F});

  Image inverse_depth(48, 80);
  for (float& value : inverse_depth.reshaped())
    value = generator() % 20 == 0 ? std::nanf("") : 1 + 0x1p-5F * drawUniform(generator);
  inverse_depth.leftCols(30) += 0.3F;
  const Image corrections =
      backend.loadDepthNetwork(read_model("depth.pt"))
          ->run(inverse_depth, Image::Constant(inverse_depth.rows(), inverse_depth.cols(), 0.01F));
  outputs.push_back({"depth corrections", Values(corrections.data(), corrections.data() + corrections.size()),
                     0.02F, 0.02F});

  Values images(std::size_t{37} * SharpnessImageLayout::kImageSize);
  for (std::size_t i = 0; i < images.size(); ++i) images[i] = 3 * drawUniform(generator) * i / images.size();
  outputs.push_back(
      {"sharpness", backend.loadSharpnessNetwork(read_model("sharpness.pt"))->run(images), 1e-4F, 1e-4F});
  return outputs;
}

bool compareOutput(const KernelOutput& output, std::istream& expected_file) {
  Values errors(output.values.size());
  expected_file.read(reinterpret_cast<char*>(errors.data()), errors.size() * sizeof(float));
  std::ranges::transform(errors, output.values, errors.begin(),
                         [](float expected, float actual) { return std::abs(actual - expected); });
  if (!expected_file || errors.empty() ||
      !std::ranges::all_of(errors, [](float error) { return std::isfinite(error); })) {
    std::println("{}: values are missing or not finite", output.name);
    return false;
  }
  const float percentile_99 = quantile(errors, 0.99);
  const float maximum = std::ranges::max(errors);
  std::println("{}: 99th percentile error {:.2g}, maximum {:.2g}", output.name, percentile_99, maximum);
  return percentile_99 <= output.max_percentile_99_error && maximum <= output.max_error;
}

}  // namespace
}  // namespace pcl::learned

int main(int argc, char** argv) try {
  using namespace pcl::learned;
  if (argc != 4) throw std::invalid_argument("expected write|compare MODEL_DIRECTORY FILE");
  const bool is_writing = argv[1] == std::string_view("write");
  std::fstream file(argv[3], std::ios::binary | (is_writing ? std::ios::out : std::ios::in));
  const auto backend = createCpuBackend();
  std::println("backend: {}", backend->getName());
  bool has_passed = true;
  for (const KernelOutput& output : runKernels(*backend, argv[2])) {
    if (is_writing)
      file.write(reinterpret_cast<const char*>(output.values.data()), output.values.size() * sizeof(float));
    else
      has_passed &= compareOutput(output, file);
  }
  return has_passed && file.flush() ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return EXIT_FAILURE;
}
