#include "geometry/principal_axes.h"

#include <array>
#include <cmath>

#include "geometry/neighborhood.h"
#include "geometry/point_tree.h"

namespace pcl::learned {
namespace {

constexpr std::size_t kLaneCount = 32;
using Lanes = std::array<float, kLaneCount>;

/// Covariance matrices normalized to unit trace, which Jacobi rotations diagonalize in parallel lanes.
/// Eigen's closed form takes five times as long.
struct Covariances {
  void set(std::size_t lane, const Points& points, const Neighbors& neighbors, std::size_t query) {
    std::array<float, PointTree::kMaxNeighbors> weights;
    computeTaperWeights(neighbors, query, weights.data());
    const std::int32_t* indices = neighbors.getIndices(query);
    Eigen::Vector3f sum = Eigen::Vector3f::Zero();
    Eigen::Vector3f squares = sum;
    Eigen::Vector3f products = sum;
    const auto shift_axes = [](const Eigen::Vector3f& x) { return Eigen::Vector3f(x[1], x[2], x[0]); };
    const Eigen::Vector3f& origin = points[indices[0]];
    float weight_sum = 0;
    for (std::size_t k = 0; k + 1 < neighbors.neighbor_count; ++k) {
      const Eigen::Vector3f offset = points[indices[k]] - origin;
      const Eigen::Vector3f weighted = weights[k] * offset;
      weight_sum += weights[k];
      sum += weighted;
      squares += weighted.cwiseProduct(offset);
      products += weighted.cwiseProduct(shift_axes(offset));
    }
    const Eigen::Vector3f mean = sum / weight_sum;
    squares -= sum.cwiseProduct(mean);
    products -= sum.cwiseProduct(shift_axes(mean));
    const float trace = std::max(squares[0] + squares[1] + squares[2], std::numeric_limits<float>::min());
    variance[lane] = trace / weight_sum;
    for (int axis = 0; axis < 3; ++axis) {
      diagonal[axis][lane] = squares[axis] / trace;
      off_diagonal[axis][lane] = products[axis] / trace;
      axes[axis][axis][lane] = 1;
    }
  }

  /// Clears the entry between axis `P` and the next.
  template <int P>
  [[gnu::noinline]] void rotate() {
    constexpr int kQ = (P + 1) % 3;
    constexpr int kR = (P + 2) % 3;
    // Both are relative to the unit trace.
    constexpr float kMinEntry = 1e-9F;  // avoids slow denormals
    constexpr float kEpsilon = 1e-24F;  // avoids a division by zero
#pragma omp simd
    for (std::size_t i = 0; i < kLaneCount; ++i) {
      const float entry = std::abs(off_diagonal[P][i]) > kMinEntry ? off_diagonal[P][i] : 0;
      const float gap = (diagonal[kQ][i] - diagonal[P][i]) / 2;
      const float tangent =
          entry / (gap + std::copysign(std::sqrt(gap * gap + entry * entry + kEpsilon), gap));
      const float cosine = 1 / std::sqrt(1 + tangent * tangent);
      const auto rotate_pair = [cosine, sine = tangent * cosine](float& p, float& q) {
        const float old_p = p;
        p = cosine * p - sine * q;
        q = sine * old_p + cosine * q;
      };
      diagonal[P][i] -= tangent * entry;
      diagonal[kQ][i] += tangent * entry;
      off_diagonal[P][i] = 0;
      rotate_pair(off_diagonal[kR][i], off_diagonal[kQ][i]);
#pragma GCC unroll 3
      for (int axis = 0; axis < 3; ++axis) rotate_pair(axes[P][axis][i], axes[kQ][axis][i]);
    }
  }

  PrincipalAxes get(std::size_t lane) const {
    const Eigen::Array3f values(diagonal[0][lane], diagonal[1][lane], diagonal[2][lane]);
    Eigen::Index min_axis = 0;
    const float smallest = values.minCoeff(&min_axis);
    const auto [intermediate, largest] = std::minmax(values[(min_axis + 1) % 3], values[(min_axis + 2) % 3]);
    return {{axes[min_axis][0][lane], axes[min_axis][1][lane], axes[min_axis][2][lane]},
            (variance[lane] * Eigen::Array3f(smallest, intermediate, largest).max(0)).sqrt()};
  }

  std::array<Lanes, 3> diagonal{};
  std::array<Lanes, 3> off_diagonal{};  // between axes i and (i + 1) % 3
  std::array<std::array<Lanes, 3>, 3> axes{};
  Lanes variance{};
};

}  // namespace

Buffer<PrincipalAxes> computePrincipalAxes(const Points& points, const Neighbors& neighbors) {
  constexpr int kSweepCount = 4;
  Buffer<PrincipalAxes> result(neighbors.size());
  parallelForRanges(result.size(), 32 * kLaneCount, [&](std::size_t begin, std::size_t end) {
    for (std::size_t first = begin; first < end; first += kLaneCount) {
      const std::size_t lane_count = std::min(kLaneCount, end - first);
      Covariances batch;
      for (std::size_t lane = 0; lane < lane_count; ++lane) batch.set(lane, points, neighbors, first + lane);
      for (int sweep = 0; sweep < kSweepCount; ++sweep)
        batch.rotate<0>(), batch.rotate<1>(), batch.rotate<2>();
      for (std::size_t lane = 0; lane < lane_count; ++lane) result[first + lane] = batch.get(lane);
    }
  });
  return result;
}

}  // namespace pcl::learned
