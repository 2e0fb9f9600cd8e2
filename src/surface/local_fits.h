#pragma once

#include <pcl/surface/mls.h>

#include <bitset>

#include "surface/one_sided_kernel.h"

namespace pcl::learned {

struct FitOptions {
  static constexpr int kMaxOrder = 5;
  static constexpr float kDefaultRadius = 8;  // spacings

  int order = 2;
  /// The paper's R, in local units. Zero selects kDefaultRadius near creases, and the filter's tangent planes
  /// elsewhere.
  float radius = 0;
  /// As for `computeKernelWeights`.
  float relative_sigma = 0.5F;
};

struct TangentPlane {
  Eigen::Vector3f point;
  Eigen::Vector3f normal;

  float computeHeight(const Eigen::Vector3f& query) const { return normal.dot(query - point); }
};

/// A one-sided polynomial fit for each point of the proxy, which must outlive the object.
class LocalFits {
 public:
  LocalFits(const Proxy& proxy, const std::vector<float>& sharpness, const FitOptions& options);

  /// Refits the points whose sharpness has changed, and their neighbors.
  void refitAround(const std::vector<float>& sharpness, const IndexList& changed_points);

  /// The tangent plane of the fit of `point`, at the projection of `query`.
  TangentPlane computeTangentPlane(std::size_t point, const Eigen::Vector3f& query) const;
  MLSResult getResult(std::size_t point) const;
  bool isFitted(std::size_t point) const { return result_indices_[point] >= 0; }
  /// In [0, 1]; grows with the total weight of the fit's kernel.
  float getSupport(std::size_t point) const { return support_[point]; }
  /// Whether the kernel of `point` contains its `k`-th neighbor.
  bool isNeighborInKernel(std::size_t point, std::size_t k) const { return kernel_masks_[point][k]; }

 private:
  void fitPoints(const std::vector<float>& sharpness, const IndexList& points);

  const Proxy& proxy_;
  FitOptions options_;
  std::vector<std::int32_t> result_indices_;  // in `results_`, or -1
  std::vector<MLSResult> results_;
  std::vector<float> support_;
  std::vector<std::bitset<Proxy::kNeighborCount>> kernel_masks_;
};

}  // namespace pcl::learned
