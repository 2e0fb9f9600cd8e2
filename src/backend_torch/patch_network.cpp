#include "backend_torch/patch_network.h"

#include "backend_torch/tensor_conversion.h"
#include "backend_torch/torch_scope.h"
#include "base/parallel.h"
#include "geometry/patch_sampler.h"

namespace pcl::learned {

PatchNetwork::PatchNetwork(std::shared_ptr<const ModelFile> file)
    : file_(std::move(file)), layout_(readPatchLayout(file_->data)) {
  file_->checkMethod("forward(patches, samples)");
}

PassResult PatchNetwork::run(const Pass& pass, const Progress& progress) const {
  constexpr std::size_t kPointsPerReport = 4096;
  constexpr std::size_t kCpuBatchPoints = 16;   // fit a processor's cache
  constexpr std::size_t kGpuBatchPoints = 512;  // fill a GPU
  const std::size_t batch_size = file_->device.is_cpu() ? kCpuBatchPoints : kGpuBatchPoints;
  const PatchSampler sampler(pass.points, pass.ids, pass.input_neighbors, layout_.radius);
  PassResult result{pass.points, Points(pass.points.size())};
  const auto run_batch = [&](std::size_t first, std::size_t count) {
    const TorchScope scope;
    const ThreadLimit one_thread(1);
    std::vector<Points> patches(count);
    std::vector<Points> samples(count);
    for (std::size_t i = 0; i < count; ++i) {
      patches[i] = sampler.computePatchOffsets(first + i, layout_.patch_points);
      samples[i] = sampler.sampleGlobalOffsets(first + i, layout_.sample_points);
    }
    const torch::Tensor fields = file_->callForward({stackPointSets(patches), stackPointSets(samples)},
                                                    {static_cast<std::int64_t>(count), 4});
    for (std::size_t i = 0; i < count; ++i) {
      const float* field = fields.data_ptr<float>() + 4 * i;
      const Eigen::Vector3f gradient(field + 1);
      result.normals[first + i] = gradient / gradient.norm();  // NaN leaves the point unmodified
      if (patches[i].size() >= kMinPatchPointCount)
        result.positions[first + i] -= sampler.getRadius() * field[0] * result.normals[first + i];
    }
  };
  for (std::size_t done_count = 0; done_count < pass.points.size();) {
    const std::size_t count = std::min(kPointsPerReport, pass.points.size() - done_count);
    parallelForRanges(count, batch_size, [&](std::size_t begin, std::size_t end) {
      run_batch(done_count + begin, end - begin);
    });
    done_count += count;
    progress(static_cast<double>(done_count) / static_cast<double>(pass.points.size()));
  }
  return result;
}

}  // namespace pcl::learned
