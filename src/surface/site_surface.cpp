#include "surface/site_surface.h"

#include "cloud/sites.h"

namespace pcl::learned {

SiteSurface::SiteSurface(const DistinctPoints& distinct, const DenoiseResult& filtered,
                         Reconstruction reconstruction)
    : transform(distinct.transform),
      model(std::move(reconstruction)),
      proxy_indices(distinct.point_indices),
      is_selected(model.proxy->size()) {
  const Proxy& proxy = *model.proxy;
  IndexList distinct_to_proxy(distinct.points.size(), DistinctPoints::kNone);
  for (std::uint32_t i = 0; i < proxy.size(); ++i) distinct_to_proxy[proxy.input_indices[i]] = i;
  IndexList omitted_points;  // by subsampling
  for (std::uint32_t i = 0; i < distinct_to_proxy.size(); ++i)
    if (distinct_to_proxy[i] == DistinctPoints::kNone && filtered.is_unmodified[i] == 0)
      omitted_points.push_back(i);
  const Neighbors nearest = model.tree.find(gather(filtered.surface.positions, omitted_points), 1);
  for (std::size_t i = 0; i < omitted_points.size(); ++i)
    distinct_to_proxy[omitted_points[i]] = nearest.indices[i];
  for (std::uint32_t& index : proxy_indices)
    if (index != DistinctPoints::kNone) index = distinct_to_proxy[index];
}

std::vector<MLSResult> SiteSurface::computeWorldFits() const {
  std::vector<MLSResult> results(proxy_indices.size());
  for (std::size_t record = 0; record < proxy_indices.size(); ++record) {
    if (proxy_indices[record] == DistinctPoints::kNone) continue;
    MLSResult& fit = results[record] = model.fits->getResult(proxy_indices[record]);
    fit.query_point = transform.toWorld(model.proxy->measured[proxy_indices[record]]);
    fit.mean = transform.origin + transform.scale * fit.mean;
    if (fit.c_vec.size() == 0) continue;
    // PCL ignores the coefficients of order 1, so the height and tilt go into the fit's coordinate frame.
    if (fit.order == 1) {
      fit.mean += transform.scale * fit.c_vec[0] * fit.plane_normal;
      fit.plane_normal =
          (fit.plane_normal - fit.c_vec[1] * fit.v_axis - fit.c_vec[2] * fit.u_axis).normalized();
      fit.v_axis = fit.plane_normal.unitOrthogonal();
      fit.u_axis = fit.plane_normal.cross(fit.v_axis);
      fit.c_vec.setZero();
    }
    for (int i = 0, term = 0; i <= fit.order; ++i)
      for (int j = 0; i + j <= fit.order; ++j) fit.c_vec[term++] *= std::pow(transform.scale, 1 - i - j);
  }
  return results;
}

Eigen::AlignedBox3d SiteSurface::computeWorldBounds() const {
  return computeWorldBox(transform, model.proxy->sharp.positions);
}

}  // namespace pcl::learned
