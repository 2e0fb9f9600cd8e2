#include "train/depth_sensors.h"

#include "base/statistics.h"

namespace pcl::learned {
namespace {

constexpr float kHole = std::numeric_limits<float>::quiet_NaN();

/// Generates noise images of one size, with unit standard deviation.
class NoiseFields {
 public:
  NoiseFields(const Image& reference, Random& random)
      : rows_(reference.rows()), columns_(reference.cols()), random_(random) {}

  Image generateWhite() {
    return Image::NullaryExpr(rows_, columns_, [&] { return random_.normal(); });
  }

  /// White noise under a Gaussian blur with these standard deviations, in pixels.
  Image generateBlurred(float sigma_x, float sigma_y) {
    constexpr float kUnitSigmaBound = 1.732F;  // uniform noise within this has unit standard deviation
    const Eigen::ArrayXf horizontal = makeKernel(sigma_x);
    const Eigen::ArrayXf vertical = makeKernel(sigma_y);
    const Image source = Image::NullaryExpr(rows_ + vertical.size(), columns_ + horizontal.size(), [&] {
      return random_.uniform(-kUnitSigmaBound, kUnitSigmaBound);
    });
    Image blurred_rows = Image::Zero(source.rows(), columns_);
    for (Eigen::Index k = 0; k < horizontal.size(); ++k)
      blurred_rows += horizontal[k] * source.middleCols(k, columns_);
    Image field = Image::Zero(rows_, columns_);
    for (Eigen::Index k = 0; k < vertical.size(); ++k)
      field += vertical[k] * blurred_rows.middleRows(k, rows_);
    return field;
  }
  Image generateBlurred(float width) { return generateBlurred(width, width); }

  /// One value for each column, as caused by a projected pattern.
  Image generateStripes(float width) {
    return NoiseFields(Image(1, columns_), random_).generateBlurred(width, 0.1F).replicate(rows_, 1);
  }

 private:
  static Eigen::ArrayXf makeKernel(float width) {
    constexpr float kRadius = 2.5F;  // standard deviations
    const auto radius = static_cast<int>(std::lround(kRadius * width));
    const Eigen::ArrayXf weights =
        (-0.5F * (Eigen::ArrayXf::LinSpaced(2 * radius + 1, -radius, radius) / width).square()).exp();
    return weights / weights.matrix().norm();
  }

  Eigen::Index rows_;
  Eigen::Index columns_;
  Random& random_;
};

Image quantize(const Image& values, float step, Random& random) {
  const float phase = random.uniform();
  return step * ((values / step + phase).round() - phase);
}

/// Speckle noise, quantized to disparity steps. Values are in standard deviations.
Image simulateStructuredLight(const Image& truth, NoiseFields& fields, Random& random) {
  constexpr float kQuantizationSigma = 0.29F;         // steps
  const float speckle = random.uniform(0.08F, 0.6F);  // in steps
  const float step = 1 / std::hypot(kQuantizationSigma, speckle);
  const Eigen::Vector4f weights =
      Eigen::Vector4f(1, 0.8F * random.uniform(), 0.6F * std::pow(random.uniform(), 2.F),
                      0.7F * std::pow(random.uniform(), 2.F))
          .normalized();
  const Image error = weights[0] * fields.generateBlurred(random.logUniform(0.7F, 3.5F)) +
                      weights[1] * fields.generateBlurred(random.logUniform(2.5F, 7)) +
                      weights[2] * fields.generateBlurred(0.4F) +
                      weights[3] * fields.generateStripes(random.logUniform(0.5F, 5));
  Image measured = quantize(truth + speckle * step * error, step, random);
  // Drivers then round to millimeters.
  return random.bernoulli(0.3F) ? quantize(measured, random.uniform(0.2F, 0.8F), random) : measured;
}

/// Noise that is correlated over the matching window, and stronger where there is little texture.
Image simulateStereo(const Image& truth, NoiseFields& fields, Random& random) {
  const auto generate_correlated = [&](float low, float high) {
    const float width = random.logUniform(low, high);
    const float aspect = random.logUniform(0.6F, 1.6F);
    return fields.generateBlurred(width * aspect, width / aspect);
  };
  const Eigen::Vector3f weights =
      Eigen::Vector3f(random.uniform(0.3F, 1), random.uniform(), 0.5F * random.uniform()).normalized();
  const Image error = weights[0] * generate_correlated(1, 3) + weights[1] * generate_correlated(2.5F, 7) +
                      weights[2] * generate_correlated(0.4F, 0.7F);
  Image measured = truth + error * (random.uniform(0, 0.35F) * fields.generateBlurred(10)).exp();
  const float pixel_period =
      random.logUniform(5, 20);  // pixel locking: estimates are biased toward integer disparities
  measured += random.uniform(0, 0.07F) * pixel_period * (2 * kPi / pixel_period * measured).sin();
  return random.bernoulli(0.5F) ? quantize(measured, random.uniform(0.3F, 1.8F), random) : measured;
}

/// Nearly independent noise, stronger on dark and slanted surfaces. `slant` is the tangent of the incidence.
Image simulateTimeOfFlight(const Image& truth, const Image& slant, NoiseFields& fields, Random& random) {
  constexpr float kMaxSquaredSlant = 25;
  Image error =
      random.bernoulli(0.5F) ? fields.generateWhite() : fields.generateBlurred(random.uniform(0.45F, 1.2F));
  error *= (1 + slant.square().min(kMaxSquaredSlant)).pow(random.uniform(0, 0.35F));
  if (random.bernoulli(0.5F))
    error *= (random.uniform(0, 0.5F) * (4 * fields.generateBlurred(10)).tanh()).exp();
  return truth + error;
}

/// The larger difference to the next pixel on the right and below.
Image computeMaxGradient(const Image& truth) {
  const Eigen::Index rows = truth.rows() - 1;
  const Eigen::Index columns = truth.cols() - 1;
  Image gradient = Image::Zero(truth.rows(), truth.cols());
  gradient.leftCols(columns) = (truth.rightCols(columns) - truth.leftCols(columns)).abs();
  gradient.topRows(rows) = gradient.topRows(rows).max((truth.bottomRows(rows) - truth.topRows(rows)).abs());
  return gradient.isFinite().select(gradient, 0);
}

void addArtifacts(DepthExample& example, const Image& slant, bool has_flying_pixels, NoiseFields& fields,
                  Random& random) {
  // The tangent of an angle of incidence at which no camera measures.
  constexpr float kDiscontinuitySlant = 12;
  Image& measured = example.measured;
  const float outlier_probability = random.bernoulli(0.15F) ? random.uniform(0, 0.01F) : 0;
  const float dropout_probability = random.bernoulli(0.15F) ? 0.3F * std::pow(random.uniform(), 2.F) : 0;
  const float shadow_width = random.bernoulli(0.4F) ? random.uniform(0, 4) : 0;
  for (Eigen::Index y = 0; y + 1 < measured.rows(); ++y) {
    for (Eigen::Index x = 0; x + 1 < measured.cols(); ++x) {
      if (slant(y, x) > kDiscontinuitySlant && shadow_width > 0) {
        const auto width =
            std::min(x + 1, static_cast<Eigen::Index>(shadow_width * random.uniform(0.5F, 1.5F)));
        measured.row(y).segment(x + 1 - width, width) = kHole;
      } else if (slant(y, x) > kDiscontinuitySlant && has_flying_pixels && random.bernoulli(0.7F)) {
        measured(y, x) += random.uniform() * (measured(y + 1, x + 1) - measured(y, x));
        example.target(y, x) = measured(y, x);
      } else if (outlier_probability > 0 && random.bernoulli(outlier_probability)) {
        measured(y, x) += std::copysign(random.logUniform(10, 300), random.normal()) * example.noise(y, x);
        example.target(y, x) = measured(y, x);
      } else if (dropout_probability > 0 && random.bernoulli(dropout_probability)) {
        measured(y, x) = kHole;
      }
    }
  }
  if (random.bernoulli(0.4F))
    measured = (fields.generateBlurred(random.uniform(1.5F, 8)) > random.uniform(0.8F, 2.5F))
                   .select(kHole, measured);
}

}  // namespace

DepthExample simulateDepthCamera(const Image& truth, float focal_length, Sensor sensor, Random& random) {
  // Limits of the inverse depth over its median.
  constexpr float kMinRelativeInverseDepth = 0.25F;
  constexpr float kMaxRelativeInverseDepth = 4;
  // Cumulative probabilities of the sensor types.
  constexpr float kTimeOfFlightLimit = 0.28F;
  constexpr float kStereoLimit = 0.6F;
  std::vector<float> valid_values;
  std::copy_if(truth.data(), truth.data() + truth.size(), std::back_inserter(valid_values),
               [](float inverse_depth) { return inverse_depth > 0; });
  const float median_value = valid_values.empty() ? 1 : median(valid_values);
  const float sigma =
      median_value / focal_length * random.logUniform(0.12F, 6);  // 0.12 to 6 pixel footprints
  const Image relative_inverse_depth = truth.isFinite()
                                           .select(truth / median_value, 1)
                                           .min(kMaxRelativeInverseDepth)
                                           .max(kMinRelativeInverseDepth);
  const Image slant = focal_length * computeMaxGradient(truth) / (median_value * relative_inverse_depth);
  // Offsets from the median preserve the precision that a small standard deviation needs.
  const Image exact = (truth - median_value) / sigma;

  NoiseFields fields(truth, random);
  const float type_sample = random.uniform();
  if (sensor == Sensor::kAny)
    sensor = type_sample < kTimeOfFlightLimit ? Sensor::kTimeOfFlight
             : type_sample < kStereoLimit     ? Sensor::kStereo
                                              : Sensor::kStructuredLight;
  const bool is_time_of_flight = sensor == Sensor::kTimeOfFlight;
  const float noise_exponent = is_time_of_flight ? random.uniform(0, 2) : 0;
  Image error = (is_time_of_flight           ? simulateTimeOfFlight(exact, slant, fields, random)
                 : sensor == Sensor::kStereo ? simulateStereo(exact, fields, random)
                                             : simulateStructuredLight(exact, fields, random)) -
                exact;
  // In a nearly noise-free frame curvature resembles noise, and the network must not degrade it.
  if (random.bernoulli(0.08F)) error *= std::max(0.F, random.uniform(-0.3F, 0.4F));

  const float estimated_sigma = sigma * random.logUniform(0.55F, 1.5F);
  DepthExample example{
      truth + sigma * relative_inverse_depth.pow(noise_exponent) * error, truth,
      estimated_sigma * relative_inverse_depth.pow(noise_exponent + random.uniform(-0.4F, 0.4F))};
  addArtifacts(example, slant, random.bernoulli(is_time_of_flight ? 0.6F : 0.2F), fields, random);
  return example;
}

}  // namespace pcl::learned
