#include "denoise/pinhole.h"

#include <Eigen/Eigenvalues>

#include "base/statistics.h"
#include "cloud/columns.h"

namespace pcl::learned {
namespace {

constexpr std::size_t kMinPixelSampleSize = 32;  // valid pixels

struct PixelSample {
  Eigen::Vector3d point;
  Eigen::Vector2d pixel;
};

/// No two pixels see the same point, so a position that repeats is a no-data value, such as FLT_MAX.
void eraseRepeatedPositions(std::vector<PixelSample>& samples) {
  const auto get_key = [](const PixelSample& sample) {
    return std::array{sample.point.x(), sample.point.y(), sample.point.z()};
  };
  std::vector<std::array<double, 3>> keys(samples.size());
  std::ranges::transform(samples, keys.begin(), get_key);
  std::ranges::sort(keys);
  std::erase_if(samples, [&](const PixelSample& sample) {
    return std::ranges::equal_range(keys, get_key(sample)).size() > 1;
  });
}

std::vector<PixelSample> samplePixels(const Records& records, const Eigen::Vector3d& sensor_origin) {
  constexpr std::size_t kTargetSize = 150;  // valid pixels
  constexpr std::size_t kGrowthFactor = 4;
  const VectorColumn positions = VectorColumn::findPositions(records.fields);
  std::vector<PixelSample> samples;
  for (std::size_t draw_count = 2 * kTargetSize;
       samples.size() < kTargetSize && draw_count < 2 * kGrowthFactor * records.size();
       draw_count *= kGrowthFactor) {
    samples.clear();
    for (const std::uint32_t i : selectScatteredSample(records.size(), draw_count)) {
      const Eigen::Vector3d point = positions.read(records[i]);
      const std::size_t row = i / records.width;
      if (point.allFinite() && !point.isZero(0) && point.cast<float>() != sensor_origin.cast<float>())
        samples.push_back({point, {i % records.width, row}});
    }
    eraseRepeatedPositions(samples);
  }
  return samples;
}

/// The direct linear transform from points, in `Size` homogeneous coordinates, to pixels.
template <int Size, class Coordinates>
Eigen::Matrix<double, 3, Size> fitProjection(const std::vector<PixelSample>& samples, double diagonal,
                                             const Coordinates& coordinates) {
  using Equation = Eigen::Matrix<double, 3 * Size, 1>;
  Eigen::MatrixXd moments = Eigen::MatrixXd::Zero(3 * Size, 3 * Size);
  for (const PixelSample& sample : samples) {
    const Eigen::Matrix<double, Size, 1> point = coordinates(sample.point).normalized();
    for (int axis = 0; axis < 2; ++axis) {
      Equation equation = Equation::Zero();
      equation.template segment<Size>(Size * axis) = point;
      equation.template tail<Size>() = -sample.pixel[axis] / diagonal * point;
      moments += equation.lazyProduct(equation.transpose());
    }
  }
  const Equation solution = Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd>(moments).eigenvectors().col(0);
  return Eigen::Vector3d(diagonal, diagonal, 1).asDiagonal() *
         Eigen::Matrix<double, Size, 3>(solution.data()).transpose();
}

Pinhole fitPinholeAt(const std::vector<PixelSample>& samples, double diagonal,
                     const Eigen::Vector3d& center) {
  return {center,
          fitProjection<3>(samples, diagonal, [&](const Eigen::Vector3d& point) { return point - center; })};
}

Pinhole fitPinhole(const std::vector<PixelSample>& samples, double diagonal) {
  const Eigen::Vector3d reference = samples[samples.size() / 2].point;
  std::vector<double> distances;
  distances.reserve(samples.size());
  for (const PixelSample& sample : samples) distances.push_back((sample.point - reference).norm());
  const double size = median(distances);
  const auto projection = fitProjection<4>(samples, diagonal, [&](const Eigen::Vector3d& point) {
    return Eigen::Vector4d(((point - reference) / size).homogeneous());
  });
  const Eigen::Matrix3d linear_part = projection.leftCols<3>();
  return {reference - size * (linear_part.inverse() * projection.col(3)), linear_part};
}

std::vector<double> computeReprojectionErrors(const Pinhole& camera,
                                              const std::vector<PixelSample>& samples) {
  std::vector<double> errors;
  for (const PixelSample& sample : samples) {
    const double error = (camera.project(sample.point).hnormalized() - sample.pixel).norm();
    errors.push_back(std::isfinite(error) ? error : std::numeric_limits<double>::infinity());
  }
  return errors;
}

/// Scales the projection to give depths. Returns whether the camera is plausible: a flat grid or a height map
/// also fits some projection, but one that is skewed or infinitely far away.
bool normalizeAndValidate(Pinhole& camera, const std::vector<PixelSample>& samples, double diagonal) {
  constexpr double kMaxSkew = 0.05;           // cosine between the image axes
  constexpr double kMaxLogAspectRatio = 2.2;  // pixels of up to 9 to 1
  constexpr double kMaxDiagonal = 20;         // focal lengths
  constexpr double kMaxFocalLength = 60;      // image diagonals
  camera.projection /= camera.projection.row(2).norm();
  std::vector<double> depths;
  depths.reserve(samples.size());
  for (const PixelSample& sample : samples) depths.push_back(camera.project(sample.point).z());
  camera.projection *= std::copysign(1.0, median(depths));
  camera.median_depth = std::abs(median(depths));
  const Eigen::Vector3d right = camera.projection.row(0).cross(camera.projection.row(2));
  const Eigen::Vector3d down = camera.projection.row(1).cross(camera.projection.row(2));
  camera.focal_length = std::sqrt(right.norm() * down.norm());
  return std::abs(right.normalized().dot(down.normalized())) < kMaxSkew &&
         std::abs(std::log(right.norm() / down.norm())) < kMaxLogAspectRatio &&
         camera.focal_length > diagonal / kMaxDiagonal && camera.focal_length < kMaxFocalLength * diagonal;
}

}  // namespace

std::optional<Pinhole> findPinhole(const Records& records, const Eigen::Vector3d& sensor_origin) {
  constexpr double kTolerance = 0.0012;        // image diagonals: far less than a lidar's rows curve
  constexpr double kMinInlierFraction = 0.85;  // of the sampled pixels
  constexpr double kStrictScale = 0.02;        // of `kTolerance`
  constexpr double kPixelToleranceScale = 3;   // of `kTolerance`
  constexpr double kMinPixelTolerance = 0.5;   // pixels
  constexpr std::size_t kMinImageSide = 8;     // pixels
  constexpr int kRefinementIterations = 3;
  if (std::min(records.width, records.height) < kMinImageSide) return std::nullopt;
  const std::vector<PixelSample> samples = samplePixels(records, sensor_origin);
  if (samples.size() < kMinPixelSampleSize) return std::nullopt;
  const double diagonal = std::hypot(records.width, records.height);
  // A frame that lies far from a stale origin can fit it roughly, so the strict fits come first.
  for (const auto& [is_center_free, tolerance_scale] :
       {std::pair{false, kStrictScale}, {true, kStrictScale}, {false, 1.0}, {true, 1.0}}) {
    std::vector<PixelSample> inliers = samples;
    for (int iteration = 0; iteration < kRefinementIterations; ++iteration) {
      Pinhole camera =
          is_center_free ? fitPinhole(inliers, diagonal) : fitPinholeAt(inliers, diagonal, sensor_origin);
      const std::vector<double> errors = computeReprojectionErrors(camera, samples);
      const double error_quantile = quantile(errors, kMinInlierFraction);
      camera.tolerance = std::max(kMinPixelTolerance, kPixelToleranceScale * kTolerance * diagonal);
      if (error_quantile < tolerance_scale * kTolerance * diagonal &&
          normalizeAndValidate(camera, samples, diagonal))
        return camera;
      inliers.clear();
      for (std::size_t i = 0; i < samples.size(); ++i)
        if (errors[i] <= error_quantile) inliers.push_back(samples[i]);
    }
  }
  return std::nullopt;
}

}  // namespace pcl::learned
