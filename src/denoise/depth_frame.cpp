#include "denoise/depth_frame.h"

#include "base/parallel.h"
#include "cloud/exclusion_rule.h"

namespace pcl::learned {
namespace {

constexpr float kHole = std::numeric_limits<float>::quiet_NaN();
constexpr std::size_t kRowsPerTask = 16;

const std::array<Eigen::Array2i, 4> kPixelDirections = {{{1, 0}, {0, 1}, {1, 1}, {1, -1}}};

// The scalar and the vectorized path share these three rules, so that a point and its duplicate stay equal.

/// Returns the largest difference in inverse depth between adjacent pixels of one surface.
inline float computeContinuityLimit(float sigma, float inverse_depth, float focal_length) {
  constexpr float kMaxNoise = 5;  // standard deviations
  constexpr float kMaxSlope = 6;  // the tangent of an incidence angle of 80 degrees
  return kMaxNoise * sigma + kMaxSlope * inverse_depth / focal_length;
}

/// Returns the relative change of depth, from two inverse depths.
inline float computeStretch(float measured, float denoised) { return measured / denoised - 1; }

template <class Floats>
Floats stretchFromCenter(const Floats& start, const Floats& center, float stretch) {
  return start + stretch * (start - center);
}

Eigen::ArrayX3f readFloatPositions(const std::uint8_t* record, std::size_t point_step,
                                   std::array<std::size_t, 3> offsets, int count) {
  constexpr std::size_t kPrefetchBytes = 4096;  // the hardware prefetcher stops at a page boundary
  Eigen::ArrayX3f points(count, 3);
  float* values = points.data();
  for (int x = 0; x < count; ++x, record += point_step) {
    __builtin_prefetch(record + kPrefetchBytes);
    for (int axis = 0; axis < 3; ++axis)
      std::memcpy(&values[axis * count + x], record + offsets[axis], sizeof(float));
  }
  return points;
}

}  // namespace

DepthFrame::DepthFrame(const Records& records, const Pinhole& camera, const DepthModel& model,
                       double noise_sigma, int iterations)
    : records_(records),
      positions_(VectorColumn::findPositions(records.fields)),
      camera_(camera),
      size_(records.width, records.height) {
  computeInverseDepth();
  noise_ = estimateFrameNoise(measured_, size_.minCoeff());
  if (noise_sigma > 0)
    noise_.sigma =
        noise_.median_inverse_depth *
        static_cast<float>(std::min(1.0, noise_sigma / camera_.median_depth * noise_.median_inverse_depth));
  runModel(model, iterations);
}

Eigen::ArrayX3f DepthFrame::readCameraOffsets(std::size_t y) const {
  const int width = size_.x();
  const std::uint8_t* first = records_[y * width];
  const double unit = 1 / camera_.median_depth;
  if (const auto* floats = positions_.getFloatOffsets(); floats != nullptr && camera_.center.isZero(0))
    return readFloatPositions(first, records_.point_step, *floats, width) * static_cast<float>(unit);
  Eigen::ArrayX3f offsets(width, 3);
  for (int x = 0; x < width; ++x) {
    const Eigen::Vector3d point = positions_.read(first + x * records_.point_step);
    for (int axis = 0; axis < 3; ++axis)
      offsets(x, axis) = static_cast<float>(unit * (point[axis] - camera_.center[axis]));
    if (point.x() == 0 && point.isZero(0)) offsets(x, 0) = kHole;
  }
  return offsets;
}

void DepthFrame::computeInverseDepth() {
  // In inverse median depths.
  constexpr float kMinInverseDepth = 1e-6F;
  constexpr float kMaxInverseDepth = 1e4F;
  const Pixel padded = (size_ + DepthModel::kImageSizeMultiple - 1) / DepthModel::kImageSizeMultiple *
                       DepthModel::kImageSizeMultiple;
  measured_.resize(padded.y(), padded.x());
  measured_.bottomRows(padded.y() - size_.y()) = kHole;
  measured_.rightCols(padded.x() - size_.x()) = kHole;
  const ExclusionRule exclusion(records_.fields);
  parallelFor(
      records_.height,
      [&](std::size_t y) {
        const Eigen::ArrayX3f offsets = readCameraOffsets(y);
        const Eigen::Matrix3f projection = camera_.projection.cast<float>();
        const auto tolerance = static_cast<float>(camera_.tolerance);
        const auto row = static_cast<float>(y);
        const int width = size_.x();
        const float* offset = offsets.data();
        float* measured = &measured_(y, 0);
#pragma omp simd
        for (int x = 0; x < width; ++x) {
          const auto project = [&](int i) {
            return projection(i, 0) * offset[x] + projection(i, 1) * offset[width + x] +
                   projection(i, 2) * offset[2 * width + x];
          };
          const float inverse_depth = 1 / project(2);
          const float reprojection_error =
              std::max(std::abs(project(0) * inverse_depth - static_cast<float>(x)),
                       std::abs(project(1) * inverse_depth - row));
          const float valid_value = inverse_depth > kMinInverseDepth
                                        ? (inverse_depth < kMaxInverseDepth ? inverse_depth : kHole)
                                        : kHole;
          measured[x] = reprojection_error < tolerance ? valid_value : kHole;
        }
        for (int x = 0; exclusion.isActive() && x < width; ++x)
          if (exclusion.excludes(records_[y * width + x])) measured[x] = kHole;
      },
      kRowsPerTask);
}

Image DepthFrame::computeSigmas() const {
  Image sigmas(measured_.rows(), measured_.cols());
  parallelFor(
      measured_.rows(),
      [&](std::size_t y) {
        if (noise_.doubled_exponent == 0)
          sigmas.row(y) = noise_.computeSigma(0);
        else
          sigmas.row(y) =
              measured_.row(y).unaryExpr([noise = noise_](float value) { return noise.computeSigma(value); });
      },
      kRowsPerTask);
  return sigmas;
}

void DepthFrame::runModel(const DepthModel& model, int iterations) {
  constexpr float kMaxChange = 6;              // standard deviations
  constexpr float kMaxRelativeChange = 0.25F;  // of the inverse depth
  const Image sigmas = this->computeSigmas();
  for (int pass = 0; pass < iterations; ++pass) {
    const Image& current = pass == 0 ? measured_ : denoised_;
    Image result = model.run(current, sigmas);
    parallelFor(
        result.rows(),
        [&](std::size_t y) {
          const float* measured = &measured_(y, 0);
          const float* start = &current(y, 0);
          const float* sigma = &sigmas(y, 0);
          float* value = &result(y, 0);
#pragma omp simd
          for (Eigen::Index x = 0; x < result.cols(); ++x) {
            const float limit = std::min(kMaxChange * sigma[x], kMaxRelativeChange * measured[x]);
            const float predicted = start[x] + sigma[x] * (std::isnan(value[x]) ? 0 : value[x]);
            value[x] = std::min(std::max(predicted, measured[x] - limit), measured[x] + limit);
          }
        },
        kRowsPerTask);
    denoised_ = std::move(result);
  }
}

/// A record that is off its own ray may duplicate another, and then shares that one's pixel.
DepthFrame::Pixel DepthFrame::findPixel(std::size_t record) const {
  const auto index = static_cast<int>(record);
  Pixel own_pixel(index % size_.x(), index / size_.x());
  if (!std::isnan(measured_(own_pixel.y(), own_pixel.x()))) return own_pixel;
  const Eigen::Vector3d point = positions_.read(records_[record]);
  const Eigen::Vector3d projected = camera_.project(point);
  const Eigen::Array2d coordinates = projected.head<2>().array() / projected.z() + 0.5;
  if (!((coordinates >= 0).all() && (coordinates < size_.cast<double>()).all())) return own_pixel;
  Pixel other = coordinates.cast<int>();
  return positions_.read(records_[other.y() * records_.width + other.x()]) == point ? other : own_pixel;
}

bool DepthFrame::isDepthContinuous(const Pixel& pixel, const Pixel& direction) const {
  const auto get_value = [&](int distance) { return getPixelValue(measured_, pixel + distance * direction); };
  const float limit = computeContinuityLimit(noise_.computeSigma(get_value(0)), get_value(0),
                                             static_cast<float>(camera_.focal_length));
  const float slope = get_value(1) - get_value(0);
  return std::abs(slope) < limit || (std::abs(get_value(2) - get_value(1) - slope) < limit / 2 &&
                                     std::abs(get_value(3) - get_value(2) - slope) < limit / 2);
}

std::optional<Eigen::Vector3d> DepthFrame::computeDisplacement(std::size_t record) const {
  const Pixel pixel = findPixel(record);
  const float measured = measured_(pixel.y(), pixel.x());
  const auto is_continuous_along = [&](const Pixel& axis) {
    return isDepthContinuous(pixel, -axis) || isDepthContinuous(pixel, axis);
  };
  if (std::isnan(measured) || std::ranges::none_of(kPixelDirections, is_continuous_along))
    return std::nullopt;
  const float stretch = computeStretch(measured, denoised_(pixel.y(), pixel.x()));
  const Eigen::Vector3d start = positions_.read(records_[record]);
  if (positions_.getFloatOffsets() == nullptr) return stretch * (start - camera_.center);
  return stretchFromCenter<Eigen::Vector3f>(start.cast<float>(), camera_.center.cast<float>(), stretch)
             .cast<double>() -
         start;
}

/// Nearly every pixel is continuous with its left neighbor even at the lowest noise, and moves less than
/// `max_move`. Those are vectorized, and the others go through `computeDisplacement`.
DisplacementStatistics DepthFrame::moveRow(std::size_t y, double max_move,
                                           const WritableRecords& output) const {
  constexpr double kRoundingMargin = 0.999;  // of the squared `max_move`
  const int width = size_.x();
  const std::size_t first = y * width;
  const auto* floats = positions_.getFloatOffsets();
  Eigen::ArrayX3f points = floats != nullptr
                               ? readFloatPositions(output[first], output.point_step, *floats, width)
                               : Eigen::ArrayX3f::Zero(width, 3).eval();
  const Eigen::Vector3f center = camera_.center.cast<float>();
  const double median_depth = camera_.median_depth;  // the unit that keeps squares within floats
  const auto unit = static_cast<float>(1 / median_depth);
  const float limit =
      floats != nullptr ? static_cast<float>(kRoundingMargin * std::pow(max_move / median_depth, 2)) : 0;
  const float min_sigma = noise_.computeSigma(0);
  const auto focal_length = static_cast<float>(camera_.focal_length);
  const float* measured = &measured_(y, 0);
  const float* denoised = &denoised_(y, 0);
  float* point = points.data();
  Eigen::ArrayXf squares(width);  // NaN for the other pixels
  squares[0] = kHole;
#pragma omp simd
  for (int x = 1; x < width; ++x) {
    const float stretch = computeStretch(measured[x], denoised[x]);
    float square = 0;
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; ++axis) {
      const float start = point[axis * width + x];
      const float target = stretchFromCenter(start, center[axis], stretch);
      square += (unit * (target - start)) * (unit * (target - start));
      point[axis * width + x] = target;
    }
    const bool is_continuous = std::abs(measured[x - 1] - measured[x]) <
                               computeContinuityLimit(min_sigma, measured[x], focal_length);
    squares.data()[x] = is_continuous ? (square < limit ? square : kHole) : kHole;
  }

  DisplacementStatistics vectorized;
  DisplacementStatistics statistics;
  const std::array<std::size_t, 3> offsets = floats != nullptr ? *floats : std::array<std::size_t, 3>{};
  const std::size_t point_step = output.point_step;
  std::uint8_t* record = output[first];
  for (int x = 0; x < width; ++x, record += point_step) {
    if (!std::isnan(squares[x])) {
      for (int axis = 0; axis < 3; ++axis)
        std::memcpy(record + offsets[axis], &point[axis * width + x], sizeof(float));
      vectorized.add(squares[x]);
    } else if (!std::isnan(positions_.read(record).z())) {
      if (const auto displacement = computeDisplacement(first + x))
        statistics.add(positions_.applyDisplacement(record, *displacement, max_move));
    }
  }
  statistics.add({vectorized.moved_count, vectorized.sum_of_squares * median_depth * median_depth,
                  vectorized.max_square * median_depth * median_depth});
  return statistics;
}

DisplacementStatistics DepthFrame::applyDisplacements(const Selection& selection, double max_move,
                                                      const WritableRecords& output) const {
  if (!selection.isIdentity(records_.size()))
    return moveRecords(
        selection, [this](std::size_t record) { return computeDisplacement(record); }, max_move, output);
  const auto move_rows = [&](std::size_t begin, std::size_t end) {
    DisplacementStatistics statistics;
    for (std::size_t y = begin; y < end; ++y) statistics.add(moveRow(y, max_move, output));
    return statistics;
  };
  return accumulateDisplacements(output.height, kRowsPerTask, move_rows);
}

Eigen::Vector3f DepthFrame::computeNormal(std::size_t record) const {
  constexpr float kBendUnit = 0.05F;           // standard deviations
  constexpr double kUnknownSquaredBend = 100;  // in squared `kBendUnit`
  constexpr double kMinTotalWeight = 1e-30;    // avoids a division by zero
  const Pixel pixel = findPixel(record);
  const float inverse_depth = denoised_(pixel.y(), pixel.x());
  if (std::isnan(inverse_depth)) return -camera_.projection.row(2).cast<float>();
  Eigen::Vector2d slopes;
  for (int axis = 0; axis < 2; ++axis) {
    // The straighter side counts more, so that neither a crease nor a discontinuity tilts its neighbors.
    const float bend_unit = kBendUnit * noise_.computeSigma(inverse_depth);
    double sum = 0;
    double total = kMinTotalWeight;
    for (const int side : {-1, 1}) {
      const Pixel direction = side * kPixelDirections[axis];
      if (!isDepthContinuous(pixel, direction)) continue;
      const float slope = getPixelValue(denoised_, pixel + direction) - inverse_depth;
      const float bend =
          (getPixelValue(denoised_, pixel + 2 * direction) - inverse_depth - 2 * slope) / bend_unit;
      const double weight = 1 / (1 + (std::isnan(bend) ? kUnknownSquaredBend : 1.0 * bend * bend));
      sum += weight * side * slope;
      total += weight;
    }
    slopes[axis] = sum / total;
  }
  const Eigen::Vector3d plane(slopes.x(), slopes.y(),
                              inverse_depth - slopes.dot(pixel.cast<double>().matrix()));
  return -(camera_.projection.transpose() * plane).normalized().cast<float>();
}

std::vector<std::uint32_t> DepthFrame::subsampleRecords() const {
  constexpr float kRadiusPerSigma = 1.5F;  // pixels per standard deviation of one pixel's footprint
  constexpr float kMinRadius = 0.6F;       // pixels
  constexpr float kMaxRadius = 6;          // pixels
  const auto focal_length = static_cast<float>(camera_.focal_length);
  Eigen::Array<bool, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> is_covered = denoised_.isNaN();
  std::vector<std::uint32_t> records;
  for (int y = 0; y < size_.y(); ++y) {
    for (int x = 0; x < size_.x(); ++x) {
      const std::uint32_t record = y * size_.x() + x;
      if (is_covered(y, x) || !computeDisplacement(record)) continue;
      records.push_back(record);
      const float footprints = focal_length / denoised_(y, x);  // converts inverse depth to pixel footprints
      const float radius = std::min(
          kMaxRadius, kMinRadius + kRadiusPerSigma * noise_.computeSigma(denoised_(y, x)) * footprints);
      const auto pixel_radius = static_cast<int>(radius);
      for (int v = y; v <= std::min(y + pixel_radius, size_.y() - 1); ++v)
        for (int u = std::max(0, x - pixel_radius); u <= std::min(x + pixel_radius, size_.x() - 1); ++u)
          is_covered(v, u) |=
              Eigen::Vector3f(u - x, v - y, (denoised_(v, u) - denoised_(y, x)) * footprints).norm() < radius;
    }
  }
  return records;
}

bool DepthFrame::isOutlier(std::size_t record) const {
  const Pixel pixel = findPixel(record);
  const float inverse_depth = measured_(pixel.y(), pixel.x());
  if (std::isnan(inverse_depth)) return false;
  int continuous_count = 0;
  for (const Pixel& axis : kPixelDirections) {
    const int side_count =
        static_cast<int>(isDepthContinuous(pixel, axis)) + static_cast<int>(isDepthContinuous(pixel, -axis));
    const bool lies_between = (getPixelValue(measured_, pixel + axis) - inverse_depth) *
                                  (getPixelValue(measured_, pixel - axis) - inverse_depth) <
                              0;
    if (side_count == 0 && lies_between) return true;
    continuous_count += side_count;
  }
  return continuous_count == 0;
}

}  // namespace pcl::learned
