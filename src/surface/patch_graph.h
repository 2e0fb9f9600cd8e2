#pragma once

#include <pcl/learned/sharp_surface.h>

#include "geometry/local_transform.h"
#include "surface/curve_graph.h"

// Converts the curves of each site to the public graphs, in the cloud's coordinates.
namespace pcl::learned {

template <class LocalIndices>
Indices offsetIndices(const LocalIndices& indices, std::size_t offset) {
  Indices result(indices.begin(), indices.end());
  for (index_t& index : result) index += static_cast<index_t>(offset);
  return result;
}

void appendToSkeleton(const CurveGraph& site_curves, const LocalTransform& transform, Skeleton& skeleton);

/// `global_labels` maps the site's labels to those of `graph`, which must already contain these patches.
void appendToPatchGraph(const CurveGraph& site_curves, const LocalTransform& transform,
                        const IndexList& global_labels, PatchGraph& graph);

}  // namespace pcl::learned
