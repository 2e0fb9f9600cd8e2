#pragma once

#include "surface/reconstruction.h"

// New points near the surface, around the proxy points `sources`. The caller projects them.
namespace pcl::learned {

/// The functions below throw if they would create more points.
constexpr double kMaxUpsampledPointCount = 5e8;

/// A length for each index of a proxy point.
using LengthFunction = std::function<float(std::size_t)>;

struct UpsamplingSeeds {
  Points points;
  IndexList sources;
};

/// `counts[k]` points distributed uniformly over a disk around `sources[k]`.
UpsamplingSeeds sampleDisks(const Proxy& proxy, const IndexList& sources,
                            const std::vector<std::size_t>& counts, const LengthFunction& get_radius);

/// A square grid within a disk around each source.
UpsamplingSeeds sampleGrids(const Proxy& proxy, const IndexList& sources, float radius, float step_size);

/// The centers of the voxels that contain a source, or lie within `dilation_count` voxels of one that does.
UpsamplingSeeds sampleVoxels(const Proxy& proxy, const IndexList& sources, float voxel_size,
                             int dilation_count);

/// The corners, then points along the feature curves, where the nearest proxy point is selected.
std::vector<SurfacePoint> sampleFeatureCurves(const Reconstruction& model,
                                              const std::vector<bool>& is_selected,
                                              const LengthFunction& get_step_size);

}  // namespace pcl::learned
