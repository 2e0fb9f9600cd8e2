#include "train/patches.h"

#include <algorithm>
#include <numeric>

#include "base/statistics.h"
#include "geometry/neighborhood.h"
#include "geometry/point_tree.h"
#include "synthetic/sampling.h"

namespace pcl::learned {
namespace {

/// The `count` points nearest to `center`, nearest first.
IndexList findNearestToCenter(const Points& points, const Eigen::Vector3f& center, std::size_t count) {
  std::vector<std::pair<float, std::uint32_t>> ranked(points.size());
  for (std::uint32_t i = 0; i < points.size(); ++i) ranked[i] = {(points[i] - center).squaredNorm(), i};
  const auto end = ranked.begin() + static_cast<std::ptrdiff_t>(std::min(count, ranked.size()));
  std::nth_element(ranked.begin(), end, ranked.end());
  std::sort(ranked.begin(), end);
  IndexList nearest;
  std::transform(ranked.begin(), end, std::back_inserter(nearest),
                 [](const auto& entry) { return entry.second; });
  return nearest;
}

/// Real scans have holes and open boundaries, which the network must not shrink.
void cutHole(const Points& points, IndexList& kept, Random& random) {
  const Eigen::Vector3f& center = points[kept[random.index(kept.size() / 2)]];
  const float radius = random.uniform(0.1F, 0.5F) * (points[kept.back()] - points[kept.front()]).norm();
  IndexList outside;
  std::copy_if(kept.begin(), kept.end(), std::back_inserter(outside),
               [&](std::uint32_t i) { return (points[i] - center).norm() > radius; });
  if (2 * outside.size() > kept.size()) kept = outside;
}

void selectPoints(Patch& patch, const IndexList& kept) {
  for (Points* points : {&patch.noisy, &patch.clean}) *points = gather(*points, kept);
  for (std::vector<float>* values : {&patch.spacing, &patch.noise, &patch.weight})
    *values = gather(*values, kept);
}

/// Computes the noisy points of `patch`, and returns their nominal standard deviation.
float addSimulatedNoise(const Scene& scene, const IndexList& indices, Patch& patch, Random& random) {
  constexpr float kMaxNoise = 4.5F;  // in spacings
  const float max_sigma = std::min(scene.max_noise / patch.unit, kMaxNoise);
  const float noise = random.bernoulli(0.08F) ? 0 : max_sigma * std::pow(random.uniform(), scene.noise_skew);
  const Eigen::Vector3f noise_gradient =
      random.bernoulli(0.15F) ? 0.04F * random.direction() : Eigen::Vector3f::Zero().eval();
  const float outlier_probability = random.bernoulli(0.1F) ? random.uniform(0, 0.03F) : 0;

  Points rays = scene.rays.empty() ? Points() : gather(scene.rays, indices);
  if (rays.empty() && random.bernoulli(0.08F))  // as from many views, each along the normal
    for (const std::uint32_t i : indices) rays.push_back(scene.surface->findClosest(scene.points[i]).normal);
  const Points offsets = generateUnitNoise(rays, indices.size(), scene.sensor, random);
  for (std::size_t i = 0; i < indices.size(); ++i) {
    patch.noise.push_back(noise * (1 + 0.7F * std::tanh(noise_gradient.dot(patch.clean[i]))));
    const bool is_outlier = random.bernoulli(outlier_probability);
    patch.weight.push_back(is_outlier ? 0 : 1);
    patch.noisy.push_back(patch.clean[i] + (is_outlier ? (6 + 2 * noise) * random.normal3()
                                                       : (patch.noise[i] * offsets[i]).eval()));
  }
  return noise;
}

/// As `addSimulatedNoise`, with a real scan's errors. A random gain reduces overfitting to a few scans.
float addMeasuredNoise(const Scene& scene, const IndexList& indices, Patch& patch, Random& random) {
  constexpr float kOutlierSigmas = 5;
  constexpr float kOutlierMargin = 0.1F;  // spacings
  const float gain = random.uniform(0.7F, 1.25F) / patch.unit;
  std::vector<float> lengths;
  for (std::size_t i = 0; i < indices.size(); ++i) {
    const Eigen::Vector3f error = gain * (scene.measured[indices[i]] - scene.points[indices[i]]);
    patch.noisy.emplace_back(patch.clean[i] + error);
    lengths.push_back(error.norm());
  }
  const float noise = kSigmaPerMedianMagnitude * median(lengths);
  patch.noise.assign(indices.size(), noise);
  for (const float length : lengths)
    patch.weight.push_back(length < kOutlierSigmas * noise + kOutlierMargin ? 1 : 0);
  return noise;
}

}  // namespace

Points generateUnitNoise(const Points& rays, std::size_t count, Sensor sensor, Random& random) {
  if (sensor == Sensor::kGaussian) return addGaussianNoise(Points(count, Eigen::Vector3f::Zero()), 1, random);
  const bool along_rays = !rays.empty() && (sensor == Sensor::kLidar || random.bernoulli(0.85F));
  const bool along_axis = rays.empty() && random.bernoulli(0.08F);
  const Eigen::Vector3f axis = random.direction();
  const float lateral_sigma = random.bernoulli(0.6F) ? 0 : random.uniform(0, 0.4F);
  // Cumulative probabilities of the distributions; the rest is heavy-tailed.
  constexpr float kUniformLimit = 0.05F;
  constexpr float kGaussianLimit = 0.9F;
  constexpr float kUnitSigmaBound = 1.73F;  // uniform noise within this has unit standard deviation
  const float distribution_sample = random.uniform();
  Points offsets(count);
  for (std::size_t i = 0; i < count; ++i) {
    Eigen::Vector3f offset = distribution_sample < kUniformLimit
                                 ? random.uniform3(-kUnitSigmaBound, kUnitSigmaBound)
                                 : random.normal3();
    if (distribution_sample > kGaussianLimit) offset *= 0.85F * std::exp(0.4F * random.normal());
    if (along_rays || along_axis)
      offset = offset.x() * (along_rays ? rays[i] : axis) + lateral_sigma * random.normal3();
    offsets[i] = offset;
  }
  return offsets;
}

Surface::Hit Patch::findClosest(const Eigen::Vector3f& query) const {
  Surface::Hit hit = surface->findClosest(center + unit * query);
  hit.point = (hit.point - center) / unit;
  return hit;
}

Patch generatePatch(const Scene& scene, Random& random) {
  constexpr std::size_t kCandidateCount = 3600;
  constexpr std::size_t kSpacingNeighborRank = 12;
  constexpr float kBaseSize = 1100;         // points
  constexpr float kSizePerNoise = 300;      // points per spacing of noise
  constexpr float kBoundaryWeight = 0.15F;  // of the outer quarter of the points
  Patch patch;
  patch.surface = scene.surface;
  patch.center = scene.points[random.index(scene.points.size())];
  IndexList indices = findNearestToCenter(scene.points, patch.center, kCandidateCount);
  if (random.bernoulli(0.15F)) cutHole(scene.points, indices, random);
  patch.clean = gather(scene.points, indices);

  const Neighbors neighbors = findNearestNeighbors(patch.clean, patch.clean, kSpacingNeighborRank + 1);
  for (std::size_t i = 0; i < indices.size(); ++i)
    patch.spacing.push_back(computeLocalSpacing(neighbors, i, kSpacingNeighborRank));
  patch.unit = median(patch.spacing);
  for (std::size_t i = 0; i < indices.size(); ++i) {
    patch.clean[i] = (patch.clean[i] - patch.center) / patch.unit;
    patch.spacing[i] /= patch.unit;
  }
  const float noise =
      (scene.measured.empty() ? addSimulatedNoise : addMeasuredNoise)(scene, indices, patch, random);

  // Stronger noise needs more context. As for a chunk, the noisy positions determine the crop.
  const auto size = static_cast<std::size_t>(kBaseSize + kSizePerNoise * noise);
  selectPoints(patch, findNearestToCenter(patch.noisy, Eigen::Vector3f::Zero(), size));
  if (scene.points.size() > size)
    for (std::size_t i = patch.weight.size() * 3 / 4; i < patch.weight.size(); ++i)
      patch.weight[i] *= kBoundaryWeight;
  selectPoints(patch, computeSpatialOrder(patch.noisy));
  return patch;
}

}  // namespace pcl::learned
