#include "denoise/frame_noise.h"

#include "base/parallel.h"
#include "base/statistics.h"

namespace pcl::learned {
namespace {

constexpr int kWindowRadius = 2;  // strides
constexpr int kWindowSide = 2 * kWindowRadius + 1;
constexpr int kPixelPairCount = kWindowSide * kWindowSide / 2;

/// A pixel, and its difference from the mean of each pair of pixels on opposite sides of it.
struct NoiseSample {
  float inverse_depth;
  Eigen::Array<float, kPixelPairCount, 1> second_differences;  // NaN where a pair has a hole
  float residual;  // the magnitude of their mean; negative if too few are valid
};

constexpr std::size_t kSamplesPerTask = 256;

NoiseSample makeNoiseSample(const Image& image, Eigen::Index y, Eigen::Index x, int stride) {
  const auto get_pixel = [&](Eigen::Index v, Eigen::Index u) {
    return v >= 0 && u >= 0 && v < image.rows() && u < image.cols() ? image(v, u) : std::nanf("");
  };
  NoiseSample sample{image(y, x), decltype(NoiseSample::second_differences)::Zero(), 0};
  for (int pair = 0; pair < sample.second_differences.size(); ++pair) {  // the first half of the window
    const int row_offset = stride * (pair / kWindowSide - kWindowRadius);
    const int column_offset = stride * (pair % kWindowSide - kWindowRadius);
    sample.second_differences[pair] =
        image(y, x) -
        (get_pixel(y + row_offset, x + column_offset) + get_pixel(y - row_offset, x - column_offset)) / 2;
  }
  return sample;
}

std::vector<NoiseSample> drawNoiseSamples(const Image& image, int stride) {
  constexpr std::size_t kTargetSize = 1200;  // valid pixels
  constexpr std::size_t kGrowthFactor = 4;
  const auto pixel_count = static_cast<std::size_t>(image.size());
  std::vector<NoiseSample> samples;
  for (std::size_t draw_count = 2 * kTargetSize;
       samples.size() < kTargetSize && draw_count < 2 * kGrowthFactor * pixel_count;
       draw_count *= kGrowthFactor) {
    std::vector<std::uint32_t> pixel_indices = selectScatteredSample(pixel_count, draw_count);
    std::erase_if(pixel_indices, [&](std::uint32_t i) { return std::isnan(image.data()[i]); });
    samples.resize(pixel_indices.size());
    parallelFor(
        pixel_indices.size(),
        [&](std::size_t i) {
          samples[i] = makeNoiseSample(image, pixel_indices[i] / image.cols(),
                                       pixel_indices[i] % image.cols(), stride);
        },
        kSamplesPerTask);
  }
  return samples;
}

/// Ignores the pairs that straddle a depth discontinuity, and erases the samples with too few pairs.
void computeResiduals(std::vector<NoiseSample>& samples, const FrameNoise& noise) {
  constexpr float kMaxSecondDifference = 6;  // standard deviations
  constexpr Eigen::Index kMinPairCount = 4;
  parallelFor(
      samples.size(),
      [&](std::size_t i) {
        NoiseSample& sample = samples[i];
        const Eigen::Array<bool, kPixelPairCount, 1> is_valid =
            sample.second_differences.abs() < kMaxSecondDifference * noise.computeSigma(sample.inverse_depth);
        sample.residual =
            is_valid.count() < kMinPairCount
                ? -1
                : std::abs(is_valid.select(sample.second_differences, 0).sum()) / is_valid.count();
      },
      kSamplesPerTask);
  std::erase_if(samples, [](const NoiseSample& sample) { return sample.residual < 0; });
}

/// A log-log regression over bands of depth; zero if the depth hardly varies. `samples` are sorted by depth.
int fitDoubledExponent(const std::vector<NoiseSample>& samples) {
  constexpr std::size_t kBandCount = 6;
  constexpr std::size_t kMinBandSize = 20;  // samples
  constexpr double kBandQuantile = 0.6;
  constexpr float kRegularization = 0.02F;  // variance of the log inverse depth
  constexpr float kRoundingOffset = 0.3F;   // under a half, to favor the lower exponent
  if (samples.size() < kMinBandSize * kBandCount) return 0;
  Eigen::Array<float, kBandCount, 1> log_inverse_depths;
  Eigen::Array<float, kBandCount, 1> residuals;
  for (std::size_t band = 0; band < kBandCount; ++band) {
    std::vector<float> values;
    for (std::size_t i = band * samples.size() / kBandCount; i < (band + 1) * samples.size() / kBandCount;
         ++i)
      values.push_back(samples[i].residual);
    residuals[band] = std::log(quantile(values, kBandQuantile));
    log_inverse_depths[band] =
        std::log(samples[(2 * band + 1) * samples.size() / (2 * kBandCount)].inverse_depth);
  }
  log_inverse_depths -= log_inverse_depths.mean();
  const float exponent = (log_inverse_depths * (residuals - residuals.mean())).mean() /
                         (log_inverse_depths.square().mean() + kRegularization);
  return std::isfinite(exponent) ? std::clamp(static_cast<int>(2 * exponent + kRoundingOffset), 0,
                                              FrameNoise::kMaxDoubledExponent)
                                 : 0;
}

}  // namespace

FrameNoise estimateFrameNoise(const Image& inverse_depth, Eigen::Index min_side) {
  // With quantized depth, half of the residuals may be zero. With a typical scene's curvature, this fraction
  // lies within one standard deviation.
  constexpr float kSigmaQuantile = 0.6F;
  constexpr Eigen::Index kPixelsPerStride = 100;  // of the shorter side
  constexpr int kMaxStride = 4;                   // pixels
  constexpr int kIterations = 3;

  std::vector<NoiseSample> samples = drawNoiseSamples(
      inverse_depth, std::clamp(static_cast<int>(min_side / kPixelsPerStride), 1, kMaxStride));
  if (samples.empty()) return {};
  std::ranges::sort(samples, {}, &NoiseSample::inverse_depth);
  const float median_inverse_depth = samples[samples.size() / 2].inverse_depth;
  FrameNoise noise{median_inverse_depth, median_inverse_depth, 0};
  for (int iteration = 0; iteration < kIterations; ++iteration) {
    computeResiduals(samples, noise);
    noise = {median_inverse_depth, 1, fitDoubledExponent(samples)};
    std::vector<float> residuals;
    residuals.reserve(samples.size());
    for (const NoiseSample& sample : samples)
      residuals.push_back(sample.residual / noise.computeSigma(sample.inverse_depth));
    noise.sigma = quantile(residuals, kSigmaQuantile);
  }
  return noise;
}

}  // namespace pcl::learned
