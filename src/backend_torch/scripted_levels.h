#pragma once

#include <torch/script.h>

#include <array>

#include "model/host_pass.h"

namespace pcl::learned {

/// Any network with the methods `start`, `share` and `block`, interpreted on any device.
class ScriptedLevels : public Levels {
 public:
  ScriptedLevels(const torch::jit::Module& module, torch::Device device) : module_(module), device_(device) {}

  void initializeRows(const Buffer<float>& geometry) override;
  void selectRows(std::size_t target_level, std::size_t source_level, const IndexList& indices) override;
  void applyBlock(std::size_t block_index, const ScheduleStep& step, const Neighbors& neighbors) override;

  void resetMeasurements(std::size_t level) override;
  Points getVectors(std::size_t level, int first_column) const override;

  const torch::Tensor& getRows(std::size_t level) const { return levels_[level]; }

 protected:
  /// `index` (int32) and `taper_weights` are on the CPU.
  virtual torch::Tensor computeBlock(std::int64_t block_index, const torch::Tensor& target,
                                     const torch::Tensor& source, const torch::Tensor& index,
                                     const torch::Tensor& taper_weights);

 private:
  torch::Tensor callMethod(const char* method, std::vector<torch::IValue> arguments,
                           std::int64_t expected_row_count) const;

  torch::jit::Module module_;
  torch::Device device_;
  std::array<torch::Tensor, kMaxLevelCount> levels_;
};

}  // namespace pcl::learned
