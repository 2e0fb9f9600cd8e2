#include "surface/local_fits.h"

#include <pcl/surface/impl/mls.hpp>

#include "base/statistics.h"

namespace pcl::learned {
namespace {

constexpr int kMaxTermCount = (FitOptions::kMaxOrder + 1) * (FitOptions::kMaxOrder + 2) / 2;
using TermVector = Eigen::Matrix<double, Eigen::Dynamic, 1, 0, kMaxTermCount, 1>;
using GramMatrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, 0, kMaxTermCount, kMaxTermCount>;

/// The monomials of `u` and `v` in the order of `MLSResult::c_vec`.
void computeMonomials(double u, double v, int order, TermVector& terms) {
  int term = 0;
  double u_power = 1;
  for (int i = 0; i <= order; ++i, u_power *= u) {
    double product = u_power;
    for (int j = 0; i + j <= order; ++j, product *= v) terms[term++] = product;
  }
}

MLSResult makePlaneFit(const Eigen::Vector3f& point, const Eigen::Vector3d& normal) {
  MLSResult fit;
  fit.query_point = fit.mean = point.cast<double>();
  fit.plane_normal = normal;
  fit.v_axis = normal.unitOrthogonal();
  fit.u_axis = normal.cross(fit.v_axis);
  fit.order = 1;
  fit.num_neighbors = Proxy::kNeighborCount;
  fit.valid = true;
  return fit;
}

/// A weight factor that falls toward a crease, where the filter is least accurate.
float computeReliability(float sharpness) {
  constexpr float kMaxReduction = 0.9F;  // fraction of the weight
  constexpr float kRampStartSharpness = 0.2F;
  constexpr float kRampEndSharpness = 0.9F;
  return 1 - kMaxReduction * ramp(sharpness, kRampStartSharpness, kRampEndSharpness);
}

bool isNearCrease(const Proxy& proxy, const std::vector<float>& sharpness, std::size_t point) {
  constexpr float kMinNeighborSharpness = 0.45F;
  constexpr float kMinPointSharpness = 0.2F;
  return std::ranges::any_of(
             proxy.neighbors[point],
             [&](std::int32_t neighbor) { return sharpness[neighbor] > kMinNeighborSharpness; }) ||
         sharpness[point] > kMinPointSharpness;
}

/// Weighted ridge regression. MLSResult's own fit cannot take a weight for each neighbor.
MLSResult fitPolynomial(const Proxy& proxy, const std::vector<float>& sharpness,
                        const std::vector<WeightedPoint>& kernel, int order) {
  // Penalties, as fractions of the total weight per spacing of noise.
  constexpr double kSlopePenalty = 0.2;
  constexpr double kCurvaturePenalty = 0.1;
  constexpr double kPlanarPenalty = 1e9;  // forces the nonlinear terms to zero
  constexpr double kNoiseOffset = 0.05;   // spacings; keeps the penalties positive on exact data
  // The filter's residual error, and the multiples of it over which the nonlinear terms are blended in.
  constexpr double kMinResidual = 0.002;  // spacings
  constexpr double kResidualPerNoise = 0.08;
  constexpr float kRampStartRatio = 0.5F;
  constexpr float kRampEndRatio = 1.5F;

  const std::int32_t center = kernel.front().index;
  Eigen::Vector3f normal = Eigen::Vector3f::Zero();
  for (const auto& [point, weight] : kernel)
    normal += weight * computeReliability(sharpness[point]) * proxy.sharp.normals[point];
  MLSResult fit = makePlaneFit(proxy.sharp.positions[center], normal.cast<double>().normalized());
  fit.order = std::max(order, 1);
  const int term_count = (fit.order + 1) * (fit.order + 2) / 2;
  fit.num_neighbors = std::max(term_count, static_cast<int>(kernel.size()));

  const double spacing = proxy.spacing[center];
  GramMatrix gram = GramMatrix::Zero(term_count, term_count);
  TermVector moments = TermVector::Zero(term_count);
  TermVector terms(term_count);
  for (const auto& [point, kernel_weight] : kernel) {
    // The filtered points: one side of a crease has too few measurements to average the noise out.
    const Eigen::Vector3d offset = (proxy.sharp.positions[point].cast<double>() - fit.mean) / spacing;
    const double weight = kernel_weight * computeReliability(sharpness[point]);
    computeMonomials(offset.dot(fit.u_axis), offset.dot(fit.v_axis), fit.order, terms);
    for (int i = 0; i < term_count; ++i)
      for (int j = i; j < term_count; ++j) gram(j, i) += weight * terms[i] * terms[j];
    moments += weight * offset.dot(fit.plane_normal) * terms;
  }
  // The slope across a narrow face is poorly constrained, so it is regularized toward the mean normal.
  TermVector degree_scales(term_count);  // 2 to the power of each term's degree
  computeMonomials(2, 2, fit.order, degree_scales);
  const double noise = proxy.noise[center];
  const auto solve_regularized = [&](double curvature_penalty) -> TermVector {
    GramMatrix damped = gram;
    for (int i = 1; i < term_count; ++i)
      damped(i, i) += (degree_scales[i] == 2 ? kSlopePenalty * (noise + kNoiseOffset)
                                             : curvature_penalty * degree_scales[i]) *
                      gram(0, 0);
    return damped.selfadjointView<Eigen::Lower>().llt().solve(moments);
  };
  const TermVector planar = solve_regularized(kPlanarPenalty);
  const TermVector curved = solve_regularized(kCurvaturePenalty * (noise + kNoiseOffset));
  // Curvature that explains no more than the filter's residual would only add error at the crease.
  const double explained_rms = std::sqrt(std::max(0.0, (curved - planar).dot(moments)) / gram(0, 0));
  const double curved_weight =
      ramp(static_cast<float>(explained_rms / (kMinResidual + kResidualPerNoise * noise)), kRampStartRatio,
           kRampEndRatio);
  computeMonomials(1 / spacing, 1 / spacing, fit.order, terms);
  fit.c_vec = spacing * terms.cwiseProduct(planar + curved_weight * (curved - planar));
  return fit;
}

}  // namespace

LocalFits::LocalFits(const Proxy& proxy, const std::vector<float>& sharpness, const FitOptions& options)
    : proxy_(proxy),
      options_(options),
      result_indices_(proxy.size(), -1),
      support_(proxy.size(), 1),
      kernel_masks_(proxy.size()) {
  constexpr float kMinNeighborCosine = 0.7F;  // 46 degrees
  parallelFor(proxy.size(), [&](std::size_t i) {
    for (std::size_t k = 0; k < Proxy::kNeighborCount; ++k)
      kernel_masks_[i][k] =
          proxy.sharp.normals[i].dot(proxy.sharp.normals[proxy.neighbors[i][k]]) > kMinNeighborCosine &&
          areOnSameSheet(proxy, i, proxy.neighbors[i][k]);
  });
  IndexList points;
  for (std::uint32_t i = 0; i < proxy.size(); ++i)
    if (options.radius > 0 || isNearCrease(proxy, sharpness, i)) points.push_back(i);
  fitPoints(sharpness, points);
}

void LocalFits::refitAround(const std::vector<float>& sharpness, const IndexList& changed_points) {
  IndexList points = changed_points;
  for (const std::uint32_t i : changed_points) points.append_range(proxy_.neighbors[i]);
  std::ranges::sort(points);
  points.erase(std::ranges::unique(points).begin(), points.end());
  fitPoints(sharpness, points);
}

void LocalFits::fitPoints(const std::vector<float>& sharpness, const IndexList& points) {
  constexpr float kMinRadius = 3;          // spacings
  constexpr float kMaxRadius = 24;         // spacings
  constexpr float kHalfSupportWeight = 5;  // the total kernel weight at which the support is 0.5
  constexpr std::size_t kGrainSize = 64;   // fits per task
  auto result_count = static_cast<std::int32_t>(results_.size());
  for (const std::uint32_t i : points)
    if (result_indices_[i] < 0) result_indices_[i] = result_count++;
  results_.resize(result_count);
  const auto fit_point = [&](std::size_t list_index) {
    const std::uint32_t i = points[list_index];
    const float radius_in_spacings =
        options_.radius > 0 ? std::clamp(options_.radius / proxy_.spacing[i], kMinRadius, kMaxRadius)
                            : FitOptions::kDefaultRadius;
    const RadialGrid grid(proxy_, i, radius_in_spacings * proxy_.spacing[i]);
    const std::vector<WeightedPoint> kernel =
        computeKernelWeights(proxy_, grid, findBarriers(proxy_, sharpness, grid), options_.relative_sigma);
    float weight_sum = 0;
    for (const auto& [point, weight] : kernel) weight_sum += weight * computeReliability(sharpness[point]);
    support_[i] = weight_sum / (weight_sum + kHalfSupportWeight);
    // The kernel lists the center's neighbors first, in their order.
    kernel_masks_[i].reset();
    for (std::size_t k = 0, next = 1; k < Proxy::kNeighborCount && next < kernel.size(); ++k)
      if (kernel[next].index == proxy_.neighbors[i][k]) kernel_masks_[i][k] = true, ++next;
    results_[result_indices_[i]] = fitPolynomial(proxy_, sharpness, kernel, options_.order);
  };
  parallelFor(points.size(), fit_point, kGrainSize);
}

TangentPlane LocalFits::computeTangentPlane(std::size_t point, const Eigen::Vector3f& query) const {
  if (!isFitted(point)) return {proxy_.sharp.positions[point], proxy_.sharp.normals[point]};
  const MLSResult& fit = results_[result_indices_[point]];
  double u = 0;
  double v = 0;
  fit.getMLSCoordinates(query.cast<double>(), u, v);
  const MLSResult::PolynomialPartialDerivative slope = fit.getPolynomialPartialDerivative(u, v);
  return {(fit.mean + u * fit.u_axis + v * fit.v_axis + slope.z * fit.plane_normal).cast<float>(),
          (fit.plane_normal - slope.z_u * fit.u_axis - slope.z_v * fit.v_axis).normalized().cast<float>()};
}

MLSResult LocalFits::getResult(std::size_t point) const {
  return isFitted(point)
             ? results_[result_indices_[point]]
             : makePlaneFit(proxy_.sharp.positions[point], proxy_.sharp.normals[point].cast<double>());
}

}  // namespace pcl::learned
