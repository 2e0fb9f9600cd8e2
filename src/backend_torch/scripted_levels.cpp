#include "backend_torch/scripted_levels.h"

#include <format>

#include "backend_torch/tensor_conversion.h"
#include "backend_torch/torch_scope.h"
#include "base/parallel.h"
#include "geometry/neighborhood.h"
#include "model/row_layout.h"

namespace pcl::learned {

torch::Tensor ScriptedLevels::callMethod(const char* method, std::vector<torch::IValue> arguments,
                                         std::int64_t expected_row_count) const {
  // A multithreaded matrix product rounds differently for each thread count.
  const ThreadLimit one_thread(1);
  const torch::IValue result = module_.get_method(method)(std::move(arguments));
  torch::Tensor rows = result.isTensor() ? result.toTensor() : torch::empty({});
  if (rows.dim() != 2 || rows.size(0) != expected_row_count || rows.size(1) < row_layout::kFeatures)
    throw std::runtime_error(std::format("its '{}' must return a row of {} or more columns for each point",
                                         method, row_layout::kFeatures));
  return rows;
}

void ScriptedLevels::initializeRows(const Buffer<float>& geometry) {
  const torch::Tensor rows = viewAsMatrix(geometry.data(), geometry.size() / row_layout::kFeatures,
                                          row_layout::kFeatures, torch::kFloat);
  levels_[0] = callMethod("start", {rows.clone().to(device_)}, rows.size(0));
}

void ScriptedLevels::selectRows(std::size_t target_level, std::size_t source_level,
                                const IndexList& indices) {
  const torch::Tensor index =
      viewAsMatrix(indices.data(), indices.size(), 1, torch::kInt).flatten().to(device_, torch::kLong);
  levels_[target_level] = levels_[source_level].index_select(0, index);
}

void ScriptedLevels::applyBlock(std::size_t block_index, const ScheduleStep& step,
                                const Neighbors& neighbors) {
  const torch::Tensor index =
      viewAsMatrix(neighbors.indices.data(), neighbors.size(), neighbors.neighbor_count, torch::kInt)
          .narrow(1, 0, static_cast<std::int64_t>(step.neighbor_count))
          .clone(torch::MemoryFormat::Contiguous);
  const torch::Tensor taper_weights = torch::empty(index.sizes());
  float* taper_values = taper_weights.data_ptr<float>();
  parallelFor(neighbors.size(), [&](std::size_t i) {
    computeTaperWeights(neighbors, i, taper_values + i * step.neighbor_count);
  });
  levels_[step.target_level] =
      computeBlock(static_cast<std::int64_t>(block_index), levels_[step.target_level],
                   levels_[step.source_level], index, taper_weights);
}

torch::Tensor ScriptedLevels::computeBlock(std::int64_t block_index, const torch::Tensor& target,
                                           const torch::Tensor& source, const torch::Tensor& index,
                                           const torch::Tensor& taper_weights) {
  const torch::Tensor neighbor_features = callMethod("share", {block_index, source}, source.size(0));
  constexpr std::size_t kCpuBatchRows = 512;    // their edges fit a core's cache
  constexpr std::size_t kGpuBatchRows = 65536;  // fill a GPU
  const std::size_t batch_size = device_.is_cpu() ? kCpuBatchRows : kGpuBatchRows;
  std::vector<torch::Tensor> batches((target.size(0) + batch_size - 1) / batch_size);
  const bool is_training = torch::GradMode::is_enabled();
  parallelForRanges(target.size(0), batch_size, [&](std::size_t begin, std::size_t end) {
    const TorchScope scope(is_training);
    const ThreadLimit one_thread(1);
    const auto slice_batch = [&](const torch::Tensor& all) { return all.slice(0, begin, end).to(device_); };
    batches[begin / batch_size] =
        callMethod("block",
                   {block_index, slice_batch(target), neighbor_features, slice_batch(index).to(torch::kLong),
                    slice_batch(taper_weights)},
                   static_cast<std::int64_t>(end - begin));
  });
  return torch::cat(batches);
}

void ScriptedLevels::resetMeasurements(std::size_t level) {
  const torch::Tensor rows = levels_[level];
  levels_[level] =
      torch::cat({rows.slice(1, 0, row_layout::kMeasured), rows.narrow(1, row_layout::kPosition, 3),
                  rows.slice(1, row_layout::kMeasured + 3)},
                 1);
}

Points ScriptedLevels::getVectors(std::size_t level, int first_column) const {
  return copyToPoints(levels_[level].narrow(1, first_column, 3));
}

}  // namespace pcl::learned
