#include "surface/point_sharpness.h"

#include <mdspan>

#include "surface/radial_grid.h"

namespace pcl::learned {
namespace {

static_assert(SharpnessModel::kRows == kRingCount && SharpnessModel::kColumns == kSpokeCount);

using AngleImage = std::mdspan<float, std::extents<int, SharpnessModel::kChannels, kRingCount, kSpokeCount>>;

/// The constants are part of the input format on which the network was trained.
void fillAngleImage(const Proxy& proxy, std::size_t center, AngleImage image) {
  constexpr float kGridRadius = 4.5F;  // spacings
  constexpr float kChordScale = 2;
  constexpr float kMaxPixelValue = 5;  // scaled chords, or spacings
  const float spacing = proxy.spacing[center];
  const RadialGrid grid(proxy, center, kGridRadius * spacing);
  const Eigen::Vector3f& normal = proxy.sharp.normals[center];
  for (int ring = 0; ring < kRingCount; ++ring) {
    for (int spoke = 0; spoke < kSpokeCount; ++spoke) {
      const std::int32_t other = grid.spokes[spoke][ring].nearest_index;
      const Eigen::Vector3f offset = (proxy.sharp.positions[other] - proxy.sharp.positions[center]) / spacing;
      // Angles are given as chords. The heights over both tangent planes locate a crease to a fraction of a
      // spacing.
      const std::array<float, SharpnessModel::kChannels> values = {
          kChordScale * (proxy.sharp.normals[other] - normal).norm(),
          kChordScale * (proxy.smooth.normals[other] - proxy.smooth.normals[center]).norm(),
          std::abs(offset.dot(proxy.sharp.normals[other])), std::abs(offset.dot(normal))};
      for (int channel = 0; channel < SharpnessModel::kChannels; ++channel)
        image[channel, ring, spoke] = std::min(values[channel], kMaxPixelValue);
    }
  }
  for (float* row = image.data_handle(); row < image.data_handle() + image.size(); row += kSpokeCount)
    std::sort(row, row + kSpokeCount);
}

}  // namespace

IndexList findNonplanarPoints(const Proxy& proxy) {
  constexpr float kMinFlatCosine = 0.974F;  // 13 degrees
  IndexList points;
  for (std::uint32_t i = 0; i < proxy.size(); ++i) {
    const auto has_different_normal = [&](std::int32_t neighbor) {
      return proxy.sharp.normals[i].dot(proxy.sharp.normals[neighbor]) < kMinFlatCosine &&
             !proxy.haveOppositeNormals(i, neighbor);
    };
    if (std::ranges::any_of(proxy.neighbors[i], has_different_normal)) points.push_back(i);
  }
  return points;
}

std::vector<float> computeAngleImages(const Proxy& proxy, const std::uint32_t* points, std::size_t count) {
  std::vector<float> images(count * SharpnessModel::kImageSize);
  for (std::size_t i = 0; i < count; ++i)
    fillAngleImage(proxy, points[i], AngleImage(&images[i * SharpnessModel::kImageSize]));
  return images;
}

std::vector<float> estimateSharpness(const Proxy& proxy, const SharpnessModel& model) {
  const IndexList points = findNonplanarPoints(proxy);
  std::vector<float> sharpness(proxy.size());
  parallelForRanges(points.size(), kSharpnessBatchSize, [&](std::size_t begin, std::size_t end) {
    const std::vector<float> values = model.run(computeAngleImages(proxy, &points[begin], end - begin));
    for (std::size_t i = begin; i < end; ++i) sharpness[points[i]] = values[i - begin];
  });
  return sharpness;
}

}  // namespace pcl::learned
