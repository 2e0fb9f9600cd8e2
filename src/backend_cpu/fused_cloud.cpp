#include "backend_cpu/fused_cloud.h"

#include <array>
#include <cstring>
#include <span>

#include "backend_cpu/quantization.h"
#include "base/parallel.h"
#include "geometry/neighborhood.h"
#include "model/host_pass.h"
#include "model/row_layout.h"

namespace pcl::learned {
namespace {

static_assert(simd::kMaxKernelNeighborCount == kMaxBlockNeighborCount);

class FusedLevels final : public Levels {
 public:
  explicit FusedLevels(const FusedCloud::Weights& weights) : weights_(weights) {}

  void initializeRows(const Buffer<float>& geometry) override {
    static constexpr float kSpreadGain = 3;  // as in the script's `start`
    const std::size_t point_count = geometry.size() / row_layout::kFeatures;
    levels_[0].resize(point_count);
    parallelFor(point_count, [&](std::size_t i) {
      PointRow& row = levels_[0][i];
      std::copy_n(&geometry[i * row_layout::kFeatures], row_layout::kFeatures, row.data());
      const Eigen::Vector3f spread = kSpreadGain * row.segment<3>(row_layout::kSpread);
      row.tail<simd::kChannels>() =
          Eigen::Matrix<float, simd::kChannels, 3>::Map(weights_.input_matrix.data()).lazyProduct(spread) +
          Eigen::Matrix<float, simd::kChannels, 1>::Map(weights_.input_bias.data());
    });
  }

  void selectRows(std::size_t target_level, std::size_t source_level, const IndexList& indices) override {
    if (target_level == source_level) neighbor_features_ = Buffer<float>();  // frees memory for the copy
    Buffer<PointRow> selected(indices.size());
    parallelFor(indices.size(), [&](std::size_t i) { selected[i] = levels_[source_level][indices[i]]; });
    levels_[target_level] = std::move(selected);
  }

  void applyBlock(std::size_t block_index, const ScheduleStep& step, const Neighbors& neighbors) override {
    constexpr std::size_t kBlockTaskRows = 128;
    constexpr std::size_t kFeatureTaskRows = 512;
    const simd::QuantizedBlock& weights = weights_.blocks[block_index];
    const Buffer<PointRow>& source = levels_[step.source_level];
    neighbor_features_.clear();
    neighbor_features_.resize(source.size() * simd::kQuantizedSharedRowWidth);
    parallelForRanges(source.size(), kFeatureTaskRows, [&](std::size_t begin, std::size_t end) {
      simd::computeSharedRows(weights, source[begin].data(), end - begin,
                              &neighbor_features_[begin * simd::kQuantizedSharedRowWidth]);
    });
    Buffer<PointRow>& target = levels_[step.target_level];
    parallelForRanges(target.size(), kBlockTaskRows, [&](std::size_t begin, std::size_t end) {
      std::array<float, kBlockTaskRows*(simd::kMaxKernelNeighborCount + 1)> taper_weights;
      for (std::size_t i = begin; i < end; ++i)
        computeTaperWeights(neighbors, i, &taper_weights[(i - begin) * neighbors.neighbor_count]);
      simd::runBlock(weights,
                     {neighbor_features_.data(), neighbors.getIndices(begin), taper_weights.data(),
                      neighbors.neighbor_count, static_cast<int>(step.neighbor_count)},
                     target[begin].data(), end - begin);
    });
  }

  void resetMeasurements(std::size_t level) override {
    parallelFor(levels_[level].size(), [&](std::size_t i) {
      PointRow& row = levels_[level][i];
      row.segment<3>(row_layout::kMeasured) = row.segment<3>(row_layout::kPosition);
    });
  }

  Points getVectors(std::size_t level, int first_column) const override {
    constexpr std::size_t kCopyTaskRows = 2048;
    Points vectors(levels_[level].size());
    parallelFor(
        vectors.size(), [&](std::size_t i) { vectors[i] = levels_[level][i].segment<3>(first_column); },
        kCopyTaskRows);
    return vectors;
  }

 private:
  using PointRow = Eigen::Matrix<float, simd::kRowWidth, 1>;

  const FusedCloud::Weights& weights_;
  std::array<Buffer<PointRow>, kMaxLevelCount> levels_;
  Buffer<float> neighbor_features_;
};

}  // namespace

std::vector<TensorLayout> getBlockTensorLayouts(std::size_t block_count) {
  using namespace simd;
  const auto blocks = static_cast<std::int64_t>(block_count);
  return {{"geometry", {blocks, kPairWidth, kEdgeWidth}},
          {"own", {blocks, kChannels, kEdgeWidth}},
          {"own_bias", {blocks, kEdgeWidth}},
          {"other", {blocks, kChannels, kEdgeWidth}},
          {"edge", {blocks, kEdgeWidth, kEdgeWidth}},
          {"edge_bias", {blocks, kEdgeWidth}},
          {"logits", {blocks, kHeadCount, kEdgeWidth}},
          {"reach", {blocks, kHeadCount}},
          {"node", {blocks, kNodeInputWidth, kHiddenWidth}},
          {"node_bias", {blocks, kHiddenWidth}},
          {"update", {blocks, kHiddenWidth, kChannels}},
          {"blend", {blocks, kBlendWidth, kHiddenWidth}},
          {"blend_bias", {blocks, kBlendWidth}}};
}

std::vector<TensorLayout> getCloudTensorLayouts(std::size_t block_count) {
  std::vector<TensorLayout> layouts = {{"first", {3, simd::kChannels}}, {"first_bias", {simd::kChannels}}};
  layouts.append_range(getBlockTensorLayouts(block_count));
  return layouts;
}

FusedCloud::FusedCloud(const ModelData& model)
    : schedule_(readSchedule(model)),
      weights_{model.tensors.at("first").values, model.tensors.at("first_bias").values, {}} {
  const std::vector<TensorLayout> layouts = getBlockTensorLayouts(schedule_.size());
  const auto block_weights = std::make_unique<simd::BlockWeights>();
  weights_.blocks.reserve(schedule_.size());
  for (std::size_t block = 0; block < schedule_.size(); ++block) {
    std::vector<float> packed;
    for (const TensorLayout& layout : layouts) {
      const std::vector<float>& values = model.tensors.at(layout.name).values;
      const std::size_t value_count = values.size() / schedule_.size();
      packed.append_range(std::span(values).subspan(block * value_count, value_count));
    }
    if (packed.size() * sizeof(float) != sizeof(simd::BlockWeights))
      throw std::logic_error("getBlockTensorLayouts does not match simd::BlockWeights");
    std::memcpy(block_weights.get(), packed.data(), sizeof(simd::BlockWeights));
    weights_.blocks.push_back(quantizeBlock(*block_weights));
  }
}

PassResult FusedCloud::run(const Pass& pass, const Progress& progress) const {
  FusedLevels levels(weights_);
  return runHostPass(schedule_, pass, levels, progress);
}

}  // namespace pcl::learned
