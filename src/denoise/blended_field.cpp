#include "denoise/blended_field.h"

namespace pcl::learned {

void BlendedField::addSite(const LocalTransform& transform, OrientedPoints surface) {
  boxes_.push_back(computeWorldBox(transform, surface.positions));
  sites_.emplace_back(transform, std::move(surface));
}

std::vector<FieldSample> BlendedField::evaluate(const std::vector<Eigen::Vector3d>& queries) const {
  const ThreadLimit limit(threads_);
  constexpr float kNaN = std::numeric_limits<float>::quiet_NaN();
  const FieldSample invalid{kNaN, Eigen::Vector3f::Constant(kNaN)};
  return evaluateBySite(boxes_, queries, invalid, [&](std::size_t index, const Positions& site_queries) {
    const SiteField& site = sites_[index];
    std::vector<FieldSample> samples(site_queries.size(), invalid);
    const LocalQueries local(site.transform, site_queries);
    site.tree.forEach(
        local.points, kBlendNeighborCount, [&](std::size_t i, const Neighbors& neighbors, std::size_t row) {
          const SurfaceSample sample = blendPlanes(site.surface, local.points[i], neighbors, row);
          samples[local.sources[i]] = {site.transform.scale * sample.distance, sample.normal};
        });
    return samples;
  });
}

}  // namespace pcl::learned
