#pragma once

#include <memory>

#include "inference/sharpness_model.h"
#include "surface/curve_graph.h"

namespace pcl::learned {

struct SurfacePoint {
  Eigen::Vector3f position;
  Eigen::Vector3f normal;
  float sharpness;
  std::uint32_t label;
  std::uint32_t anchor;  // a nearby point of the proxy
};

/// The results of the stages of `reconstructProxy`. Those that others refer to are on the heap, so that the
/// object can be moved.
struct Reconstruction {
  /// The result for each point of the proxy.
  std::vector<SurfacePoint> refineProxyPoints() const;
  /// The result for the denoised points of which the proxy is a subsample. Their normals must agree with its.
  std::vector<SurfacePoint> refineDensePoints(const OrientedPoints& denoised) const;
  /// For any points near the surface. `normal_hints` is as for `PiecewiseSurface::projectPoints`.
  std::vector<SurfacePoint> projectPoints(const Points& queries, const Points& normal_hints = {}) const;

  FitOptions options;
  std::unique_ptr<const Proxy> proxy;
  PointTree tree;                      // of the proxy's points
  std::vector<float> point_sharpness;  // for each point of the proxy
  std::unique_ptr<const LocalFits> fits;
  IndexList labels;  // for each point of the proxy
  std::unique_ptr<const PiecewiseSurface> surface;
  CurveGraph curve_graph;
  SegmentIndex curve_index;
};

/// Runs the paper's pipeline. `proxy` must not be empty.
Reconstruction reconstructProxy(std::unique_ptr<const Proxy> proxy, const SharpnessModel& sharpness_model,
                                const FitOptions& options);

}  // namespace pcl::learned
