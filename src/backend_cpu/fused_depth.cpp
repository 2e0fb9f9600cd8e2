#include "backend_cpu/fused_depth.h"

#include <format>
#include <utility>

#include "backend_cpu/quantization.h"
#include "base/parallel.h"

namespace pcl::learned {
namespace {

using Layer = FusedDepth::Layer;
using Pairs = Buffer<simd::ValuePair>;

constexpr std::int64_t kInputFeatureCount = 5;
/// Level 0 has half the frame's width and height, and each further level half of the previous one's.
constexpr std::array<int, 4> kLevelChannels = {16, 32, 32, 48};
constexpr std::array<int, 8> kBlockLevels = {0, 1, 2, 3, 3, 2, 1, 0};
constexpr std::size_t kDepthLevelCount = kLevelChannels.size();
constexpr int kOuterKernelSize = 4 * 4;        // pixels in the kernels of the first and the last layer
constexpr float kMinActivationRange = 1e-20F;  // keeps the quantization step above zero

float computeQuantizationStep(float max_magnitude) {
  return std::max(max_magnitude, kMinActivationRange) / simd::kMaxQuantizedValue;
}

/// A row of pixels in 16 bits, with each pixel's channels together.
struct QuantizedRow {
  simd::ValuePair* pairs;
  int columns;
  int channels;
  float step = 0;

  std::size_t size() const { return std::size_t{1} * columns * channels; }
  void assign(const float* values, float max_magnitude) {
    simd::quantizeToPairs(values, size(), step = computeQuantizationStep(max_magnitude), pairs);
  }
  void assign(const float* values) { assign(values, simd::findMaxMagnitude(values, size())); }

  /// `kernel_row` selects one of the layer's kernel rows.
  void convolve(const Layer& layer, int taps, int kernel_row, const float* addend, float* output) const {
    simd::convolveRow(
        {pairs, 1, 0, taps, channels / 2, &layer.pairs[kernel_row * taps * channels / 2 * layer.output_count],
         layer.output_count, step * layer.step},
        columns, addend, output);
  }
  /// Returns the same row with each two adjacent pixels as one.
  QuantizedRow mergePixelPairs() const { return {pairs, columns / 2, 2 * channels, step}; }
};

using FeatureMap = std::vector<QuantizedRow>;

// Memory is slower than the arithmetic, so a block's input is never stored. A source produces it row by row,
// and a sink consumes the result. Each band of rows has its own copy of both.

class FrameSource {
 public:
  FrameSource(const Layer& layer, const Image& inverse_depth, const Image& noise)
      : layer_(layer), depth_(inverse_depth), noise_(noise), stride_((2 + depth_.cols()) * kPairs) {}

  void operator()(int y, float* row) {
    const bool is_first = window_.empty();
    if (is_first) window_.assign(4 * stride_, 0);
    std::copy_n(&window_[2 * stride_], 2 * stride_, window_.data());
    for (int i = is_first ? 0 : 2; i < 4; ++i) computeFeatureRow(2 * y - 1 + i, &window_[i * stride_]);
    simd::convolveRow({window_.data(), 4, stride_, 2, 2 * kPairs, layer_.pairs.data(), layer_.output_count,
                       simd::kFeatureStep * layer_.step},
                      depth_.cols() / 2, nullptr, row);
  }

 private:
  static constexpr int kPairs = simd::kFeaturePairs;

  void computeFeatureRow(Eigen::Index y, simd::ValuePair* features) {
    const Eigen::Index width = depth_.cols();
    if (y < 0 || y >= depth_.rows()) return static_cast<void>(std::fill_n(features, stride_, 0));
    right_.resize(width);
    right_ << depth_.row(y).tail(width - 1).transpose(), depth_(y, width - 1);
    simd::computeDepthFeatures(&depth_(y, 0), right_.data(), &depth_(std::min(y + 1, depth_.rows() - 1), 0),
                               &noise_(y, 0), width, features + kPairs);
  }

  const Layer& layer_;
  const Image& depth_;
  const Image& noise_;
  std::size_t stride_;
  Pairs window_;  // four rows of features, with a border of one pixel
  Eigen::ArrayXf right_;
};

auto makeIdentitySource(const FeatureMap& map) {
  return [&map](int y, float* row) { simd::dequantizePairs(map[y].pairs, map[y].size(), map[y].step, row); };
}

auto makeDownsamplingSource(const Layer& layer, const FeatureMap& finer) {
  return [&](int y, float* row) {
    for (const int half : {0, 1})
      finer[2 * y + half].mergePixelPairs().convolve(layer, 1, half, half == 0 ? nullptr : row, row);
  };
}

auto makeUpsamplingSource(const Layer& layer, const FeatureMap& coarser, const FeatureMap& skip_connection) {
  return [&](int y, float* row) {
    makeIdentitySource(skip_connection)(y, row);
    coarser[y / 2].convolve(layer, 1, y % 2, row, row);
  };
}

auto makeMapSink(FeatureMap& map) {
  return [&map](int y, const float* row) { map[y].assign(row); };
}

/// Each pixel adds to four by four pixels of `corrections`. A band's first two rows are the last of the band
/// above, so its contributions to them are kept in `seams`.
class CorrectionSink {
 public:
  CorrectionSink(const Layer& layer, Image& corrections, std::vector<Image>& seams)
      : layer_(layer), corrections_(corrections), seams_(seams) {}

  void operator()(int y, const float* row) {
    const auto columns = static_cast<int>(corrections_.cols() / 2);
    if (contributions_.empty()) {
      seams_[y].setZero(2, corrections_.cols());
      contributions_.assign(std::size_t{2U + columns} * kContributionCount, 0);
      pairs_.resize(columns * kContributionCount / 2);
    }
    QuantizedRow quantized{pairs_.data(), columns, kContributionCount};
    quantized.assign(row);
    quantized.convolve(layer_, 1, 0, nullptr, &contributions_[kContributionCount]);
    for (int i = 0; i < 4 && 2 * y - 1 + i < corrections_.rows(); ++i) {
      float* sums = i < 2 && seams_[y].size() > 0 ? &seams_[y](i, 0) : &corrections_(2 * y - 1 + i, 0);
      if (i >= 2) std::fill_n(sums, corrections_.cols(), 0.F);
      const float* center = &contributions_[kContributionCount + 4 * i];
      for (int x = 0; x < columns; ++x, center += kContributionCount, sums += 2)
        Eigen::Array2f::Map(sums) += Eigen::Array2f(center[1] + center[3 - kContributionCount],
                                                    center[2] + center[kContributionCount]);
    }
  }

 private:
  static constexpr int kContributionCount = kOuterKernelSize;
  static_assert(kContributionCount == kLevelChannels[0]);

  const Layer& layer_;
  Image& corrections_;
  std::vector<Image>& seams_;
  Buffer<float> contributions_;  // with a border of one pixel
  Pairs pairs_;
};

/// Computes rows `begin` to `end` of a block on a map of this `shape`.
template <class Source, class Sink>
void applyToBand(const FusedDepth::Block& block, const FeatureMap& shape, int begin, int end, Source source,
                 Sink sink) {
  const int columns = shape[0].columns;
  const int channels = shape[0].channels;
  const std::size_t count = shape[0].size();
  const std::size_t stride = count + std::size_t{2} * channels;  // with a border of one pixel
  Buffer<float> floats(simd::kWinogradTileSize * (stride + count));
  auto ring_buffer = Eigen::ArrayXXf::Map(floats.data(), stride, simd::kWinogradTileSize);
  auto sums = Eigen::ArrayXXf::Map(&floats[ring_buffer.size()], count, simd::kWinogradTileSize);
  ring_buffer.topRows(channels) = ring_buffer.bottomRows(channels) = 0;
  Eigen::Array<float, simd::kWinogradTileSize, 1> max_magnitude;
  Pairs pairs(simd::kWinogradTileSize * stride / 2);
  for (int first = begin; first < end; first += simd::kWinogradOutputRowCount) {
    std::array<const float*, simd::kWinogradTileSize> rows{};
    for (int i = 0; i < simd::kWinogradTileSize; ++i) {
      const int y = first - 1 + i;
      const int slot = (y + 1) % simd::kWinogradTileSize;
      rows[i] = &ring_buffer(0, slot);
      if (first > begin && y <= first) continue;
      if (y >= 0 && y < static_cast<int>(shape.size()))
        source(y, &ring_buffer(channels, slot));
      else
        ring_buffer.col(slot) = 0;
      max_magnitude[slot] = simd::findMaxMagnitude(rows[i], stride);
    }
    const float step = computeQuantizationStep(max_magnitude.maxCoeff());
    simd::applyWinogradInputTransform(rows.data(), stride, step, pairs.data());
    for (int i = 0; i < simd::kWinogradTileSize; ++i)
      QuantizedRow{&pairs[i * stride / 2], columns, channels, simd::kWinogradInputGains[i] * step}.convolve(
          block.spatial[i], 3, 0, nullptr, &sums(0, i));
    const float max_hidden =
        simd::applyWinogradOutputTransform(sums.data(), count, block.bias.data(), channels);
    for (int i = 0; i < std::min(simd::kWinogradOutputRowCount, end - first); ++i) {
      QuantizedRow hidden{pairs.data(), columns, channels};
      hidden.assign(&sums(0, i), max_hidden);
      hidden.convolve(block.pointwise, 1, 0, rows[i + 1] + channels, &sums(0, i));
      sink(first + i, &sums(0, i));
    }
  }
}

/// The number of bands depends on the thread count, but no row's result does.
template <class Source, class Sink>
void applyDepthBlock(const FusedDepth::Block& block, const FeatureMap& shape, const Source& source,
                     const Sink& sink) {
  constexpr std::size_t kMinGroupsPerBand = 8;
  constexpr std::size_t kMaxBandsPerThread = 3;
  const std::size_t group_count = (shape.size() - 1) / simd::kWinogradOutputRowCount + 1;
  const std::size_t band_count =
      omp_get_max_threads() * std::clamp<std::size_t>(group_count / kMinGroupsPerBand, 1, kMaxBandsPerThread);
  parallelForRanges(shape.size(), ((group_count - 1) / band_count + 1) * simd::kWinogradOutputRowCount,
                    [&](std::size_t begin, std::size_t end) {
                      applyToBand(block, shape, static_cast<int>(begin), static_cast<int>(end), source, sink);
                    });
}

Layer quantizeLayer(const std::vector<float>& weights, int output_count) {
  Layer layer{Pairs(weights.size() / 2), output_count};
  layer.step = quantizeMatrix(
      Image::Map(weights.data(), static_cast<Eigen::Index>(weights.size()) / output_count, output_count),
      simd::kMaxQuantizedValue, layer.pairs.data());
  return layer;
}

/// Adds zero weights for a sixth feature of each pixel.
std::vector<float> padFeaturesToPairs(const std::vector<float>& weights) {
  constexpr int kOutputCount = kLevelChannels[0];
  constexpr int kWeightsPerPixel = kInputFeatureCount * kOutputCount;
  std::vector<float> padded;
  for (auto pixel = weights.begin(); pixel != weights.end(); pixel += kWeightsPerPixel) {
    padded.insert(padded.end(), pixel, pixel + kWeightsPerPixel);
    padded.resize(padded.size() + kOutputCount);
  }
  return padded;
}

}  // namespace

std::vector<TensorLayout> getDepthTensorLayouts() {
  std::vector<TensorLayout> layouts = {{"down0", {kOuterKernelSize * kInputFeatureCount, kLevelChannels[0]}},
                                       {"up0", {kLevelChannels[0], kOuterKernelSize}}};
  for (std::size_t level = 1; level < kDepthLevelCount; ++level) {
    const std::int64_t fine_channels = kLevelChannels[level - 1];
    const std::int64_t channels = kLevelChannels[level];
    layouts.push_back({std::format("down{}", level), {4 * fine_channels, channels}});
    layouts.push_back({std::format("up{}", level), {2 * channels, 2 * fine_channels}});
  }
  for (std::size_t block = 0; block < kBlockLevels.size(); ++block) {
    const std::int64_t channels = kLevelChannels[kBlockLevels[block]];
    layouts.push_back({std::format("look{}", block), {9 * channels, channels}});
    layouts.push_back({std::format("bias{}", block), {channels}});
    layouts.push_back({std::format("mix{}", block), {channels, channels}});
  }
  return layouts;
}

FusedDepth::FusedDepth(const ModelData& model) {
  const auto get_values = [&](const char* name, std::size_t index) -> const std::vector<float>& {
    return model.tensors.at(std::format("{}{}", name, index)).values;
  };
  down_.push_back(quantizeLayer(padFeaturesToPairs(get_values("down", 0)), kLevelChannels[0]));
  up_.push_back(quantizeLayer(get_values("up", 0), kOuterKernelSize));
  for (std::size_t level = 1; level < kDepthLevelCount; ++level) {
    down_.push_back(quantizeLayer(get_values("down", level), kLevelChannels[level]));
    up_.push_back(quantizeLayer(get_values("up", level), 2 * kLevelChannels[level - 1]));
  }
  for (std::size_t index = 0; index < kBlockLevels.size(); ++index) {
    const int channels = kLevelChannels[kBlockLevels[index]];
    Block& block = blocks_.emplace_back(
        Block{{}, get_values("bias", index), quantizeLayer(get_values("mix", index), channels)});
    const std::vector<float>& kernel = get_values("look", index);
    std::vector<float> transformed(kernel.size() / 3);
    const auto kernel_rows = Eigen::MatrixX3f::Map(kernel.data(), transformed.size(), 3);
    for (int y = 0; y < simd::kWinogradTileSize; ++y) {
      Eigen::VectorXf::Map(transformed.data(), transformed.size()) =
          kernel_rows.lazyProduct(Eigen::Vector3f(simd::kWinogradKernelTransform[y]));
      block.spatial[y] = quantizeLayer(transformed, channels);
    }
  }
}

Image FusedDepth::run(const Image& inverse_depth, const Image& noise) const {
  constexpr std::size_t kLastBlock = kBlockLevels.size() - 1;
  std::array<FeatureMap, kLastBlock> maps;  // each block's result
  std::size_t pair_count = 0;
  for (std::size_t block_index = 0; block_index < kLastBlock; ++block_index) {
    const int level = kBlockLevels[block_index];
    maps[block_index].assign(
        inverse_depth.rows() >> (level + 1),
        {nullptr, static_cast<int>(inverse_depth.cols() >> (level + 1)), kLevelChannels[level]});
    pair_count += maps[block_index].size() * maps[block_index][0].size() / 2;
  }
  Pairs memory(pair_count);
  simd::ValuePair* next = memory.data();
  for (FeatureMap& map : maps)
    for (QuantizedRow& row : map) row.pairs = std::exchange(next, next + row.size() / 2);

  const auto run_block = [&](std::size_t block_index, const auto& source) {
    applyDepthBlock(blocks_[block_index], maps[block_index], source, makeMapSink(maps[block_index]));
  };
  const auto make_upsampling_source = [&](std::size_t block_index) {
    return makeUpsamplingSource(up_[kBlockLevels[block_index] + 1], maps[block_index - 1],
                                maps[kLastBlock - block_index]);
  };
  run_block(0, FrameSource(down_[0], inverse_depth, noise));
  for (std::size_t level = 1; level < kDepthLevelCount; ++level)
    run_block(level, makeDownsamplingSource(down_[level], maps[level - 1]));
  run_block(kDepthLevelCount, makeIdentitySource(maps[kDepthLevelCount - 1]));
  for (std::size_t block_index = kDepthLevelCount + 1; block_index < kLastBlock; ++block_index)
    run_block(block_index, make_upsampling_source(block_index));

  Image corrections(inverse_depth.rows(), inverse_depth.cols());
  corrections.row(0) = 0;
  std::vector<Image> seams(maps[0].size());
  applyDepthBlock(blocks_[kLastBlock], maps[0], make_upsampling_source(kLastBlock),
                  CorrectionSink(up_[0], corrections, seams));
  for (Eigen::Index y = 0; y < corrections.rows() - 1; ++y)
    if (const Image& seam = seams[(y + 1) / 2]; seam.size() > 0) corrections.row(y) += seam.row((y + 1) % 2);
  return corrections;
}

}  // namespace pcl::learned
