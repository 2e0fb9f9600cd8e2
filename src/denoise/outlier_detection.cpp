#include "denoise/outlier_detection.h"

#include <Eigen/Geometry>

#include "base/statistics.h"
#include "geometry/point_tree.h"

namespace pcl::learned {
namespace {

constexpr std::size_t kSurfaceNeighborCount = 32;

/// Returns the value of this `rank` among `get_value(0)` to `get_value(Count - 1)`.
template <std::size_t Count, class GetValue>
float selectByRank(std::size_t rank, const GetValue& get_value) {
  std::array<float, Count> values;
  for (std::size_t k = 0; k < Count; ++k) values[k] = get_value(k);
  std::nth_element(values.begin(), values.begin() + rank, values.end());
  return values[rank];
}

/// Returns the standard deviation of the input around each surface point.
std::vector<float> estimateLocalNoise(const Points& input, const IndexList& surface_indices,
                                      const OrientedPoints& surface, const PointTree& tree) {
  constexpr std::size_t kUpperQuartileRank = 3 * kSurfaceNeighborCount / 4;
  std::vector<float> residuals(surface_indices.size());
  parallelFor(residuals.size(), [&](std::size_t i) {
    residuals[i] = std::abs(surface.normals[i].dot(input[surface_indices[i]] - surface.positions[i]));
  });
  std::vector<float> sigmas(residuals.size());
  tree.forEach(surface.positions, kSurfaceNeighborCount,
               [&](std::size_t i, const Neighbors& neighbors, std::size_t row) {
                 const auto get_residual = [&](std::size_t k) {
                   return residuals[neighbors.getIndices(row)[k]];
                 };
                 sigmas[i] = selectByRank<kSurfaceNeighborCount>(kUpperQuartileRank, get_residual) /
                             kUpperQuartileMagnitudeInSigmas;
               });
  return sigmas;
}

/// Returns the score at which the Gaussian tail of the noise is as likely as an outlier. The density of
/// outliers is estimated from a band of scores just beyond that tail.
float computeOutlierThreshold(std::span<const OutlierStatistics> sample) {
  constexpr float kBandBegin = 5;            // standard deviations
  constexpr float kBandEnd = 9;              // standard deviations
  constexpr float kDensityPerBand = 0.6F;    // relative Gaussian density per fraction of points in the band
  constexpr float kMaxTailDensity = 0.002F;  // relative to the peak: a threshold of 3.5 standard deviations
  const auto band_count = std::ranges::count_if(sample, [](const OutlierStatistics& point) {
    return point.score > kBandBegin && point.score < kBandEnd;
  });
  const float density =
      kDensityPerBand * static_cast<float>(band_count + 1) / static_cast<float>(sample.size());
  return std::sqrt(-2 * std::log(std::min(density, kMaxTailDensity)));
}

}  // namespace

void OutlierDetector::computeNeighborStatistics(const Points& input, const DenoiseResult& result) {
  constexpr float kMinRange = 1e-12F;  // local units; avoids a division by zero
  // Fractions of the distance to the fourth neighbor.
  constexpr float kMaxLateralDistance = 0.2F;
  constexpr float kMaxNearestDistance = 0.6F;
  PointTree(input).forEach(
      input, kNearestCount + 1, [&](std::size_t i, const Neighbors& neighbors, std::size_t row) {
        statistics_[i].mean_distance =
            Eigen::Array<float, kNearestCount, 1>::Map(neighbors.getSquaredDistances(row) + 1).sqrt().mean();
        statistics_[i].range =
            result.ray_origin ? std::max((input[i] - *result.ray_origin).norm(), kMinRange) : 1;
        std::copy_n(neighbors.getIndices(row) + 1, kNearestCount, flags_[i].nearest_indices.begin());
        flags_[i].is_unmodified = result.is_unmodified[i] != 0;
        const auto get_offset = [&](int k) -> Eigen::Vector3f {
          return input[neighbors.getIndices(row)[k]] - input[i];
        };
        const Eigen::Vector3f direction = get_offset(4).normalized();
        const float lateral_distance =
            std::max({direction.cross(get_offset(1)).norm(), direction.cross(get_offset(2)).norm(),
                      direction.cross(get_offset(3)).norm()});
        // From a distant point, any patch lies in one direction; a true line also has a close neighbor.
        flags_[i].is_collinear = lateral_distance < kMaxLateralDistance * get_offset(4).norm() &&
                                 get_offset(1).norm() < kMaxNearestDistance * get_offset(4).norm();
      });
}

OutlierDetector::OutlierDetector(const Points& input, const DenoiseResult& result, float noise_sigma)
    : statistics_(input.size()), flags_(input.size()) {
  constexpr std::size_t kMedianRank = kSurfaceNeighborCount / 2;
  // The distance to the surface has a low rank among the nearest discs, so one face suffices beside an edge.
  constexpr std::size_t kDiscCount = 10;
  constexpr std::size_t kOffSurfaceRank = 4;
  constexpr std::size_t kScoreRank = 2;
  // A point's mean neighbor distance, relative to that of the nearest surface.
  constexpr float kMinScoredSparsity = 1.1F;
  constexpr float kNeutralSparsity = 1.4F;
  constexpr float kIsolatedSparsity = 3;
  constexpr float kOffSurfaceSigmas = 4;       // standard deviations
  constexpr float kOffSurfaceSlack = 0.06F;    // mean neighbor distances
  constexpr float kSigmaFloor = 0.043F;        // mean neighbor distances
  constexpr float kMinLocalSigmaRatio = 1.2F;  // below it, the whole cloud's estimate is the more stable

  computeNeighborStatistics(input, result);
  const IndexList surface_indices = findSurfacePoints(result);
  if (surface_indices.size() <= kSurfaceNeighborCount) return;
  const OrientedPoints surface{gather(result.surface.positions, surface_indices),
                               gather(result.surface.normals, surface_indices)};
  const PointTree tree(surface.positions);
  const std::vector<float> local_sigmas = estimateLocalNoise(input, surface_indices, surface, tree);
  tree.forEach(
      input, kSurfaceNeighborCount + 1, [&](std::size_t i, const Neighbors& neighbors, std::size_t row) {
        if (flags_[i].is_collinear) return;
        std::array<std::int32_t, kSurfaceNeighborCount + 1> others;  // without the point itself
        std::remove_copy_if(neighbors.getIndices(row), neighbors.getIndices(row) + others.size(),
                            others.begin(), [&](std::int32_t k) { return surface_indices[k] == i; });
        const float spacing = selectByRank<kSurfaceNeighborCount>(kMedianRank, [&](std::size_t k) {
          const OutlierStatistics& other = statistics_[surface_indices[others[k]]];
          return other.mean_distance * std::max(1.F, statistics_[i].range / other.range);
        });
        const auto compute_disc_distance = [&](std::size_t k) {
          const Eigen::Vector3f offset = input[i] - surface.positions[others[k]];
          const Eigen::Vector3f& normal = surface.normals[others[k]];
          return std::hypot(normal.dot(offset), std::max(0.F, normal.cross(offset).norm() - spacing));
        };
        const float relative_sparsity = statistics_[i].mean_distance / spacing;
        flags_[i].is_isolated = relative_sparsity > kIsolatedSparsity;
        flags_[i].is_off_surface =
            flags_[i].is_unmodified || selectByRank<kDiscCount>(kOffSurfaceRank, compute_disc_distance) >
                                           kOffSurfaceSigmas * noise_sigma + kOffSurfaceSlack * spacing;
        if (relative_sparsity < kMinScoredSparsity) return;
        const float local_sigma = selectByRank<kSurfaceNeighborCount>(
            kMedianRank, [&](std::size_t k) { return local_sigmas[others[k]]; });
        const float sigma = std::max(noise_sigma, local_sigma / kMinLocalSigmaRatio);
        statistics_[i].score =
            selectByRank<kDiscCount>(kScoreRank, compute_disc_distance) / (sigma + kSigmaFloor * spacing) +
            std::log(relative_sparsity / kNeutralSparsity);
      });
}

std::vector<std::uint8_t> OutlierDetector::findOutliers(std::span<const OutlierStatistics> sample) const {
  // A point's mean neighbor distance, relative to the cloud's median at its range.
  constexpr float kMinOffSurfaceSparsity = 2.3F;
  constexpr float kMaxClusterSparsity = 3.2F;

  std::vector<float> distances;
  std::vector<float> angles;
  for (const OutlierStatistics& point : sample) {
    distances.push_back(point.mean_distance);
    angles.push_back(point.mean_distance / point.range);
  }
  const float median_distance = median(std::move(distances));
  const float median_angle = median(std::move(angles));
  const float score_threshold = computeOutlierThreshold(sample);
  const auto compute_sparsity = [&](std::size_t i) {
    return statistics_[i].mean_distance / std::max(median_distance, median_angle * statistics_[i].range);
  };
  const auto is_candidate = [&](std::size_t i) {
    return flags_[i].is_isolated || statistics_[i].score > score_threshold ||
           (flags_[i].is_off_surface && compute_sparsity(i) > kMinOffSurfaceSparsity);
  };
  const auto is_irregular = [&](std::size_t i) { return flags_[i].is_unmodified || is_candidate(i); };
  // Outliers are rare, so a cluster of irregular points is real structure, such as foliage.
  const auto is_in_cluster = [&](std::size_t i) {
    return compute_sparsity(i) < kMaxClusterSparsity &&
           2 * std::ranges::count_if(flags_[i].nearest_indices, is_irregular) >= kNearestCount;
  };
  std::vector<std::uint8_t> is_outlier(flags_.size());
  parallelFor(is_outlier.size(), [&](std::size_t i) {
    is_outlier[i] = static_cast<std::uint8_t>(is_candidate(i) && !is_in_cluster(i));
  });
  return is_outlier;
}

}  // namespace pcl::learned
