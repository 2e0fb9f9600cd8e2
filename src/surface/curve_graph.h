#pragma once

#include "geometry/segments.h"
#include "surface/crease_chains.h"

namespace pcl::learned {

/// Polylines over shared vertices. Curves that meet share a corner's vertex, a loop ends on its first vertex,
/// and a crease that fades out has a free end.
struct CurveSet {
  std::vector<IndexList> curves;
  IndexList corners;  // ascending
};

/// The feature curves of one site (the paper's section 7.2), in local coordinates.
struct CurveGraph {
  std::vector<Segment> collectSegments() const;

  Points vertices;
  /// Split at branches and at sharp turns.
  CurveSet features;
  /// The same segments, also split wherever an adjacent patch changes.
  CurveSet boundaries;
  std::vector<PatchPair> boundary_patches;  // for each curve of `boundaries`
};

CurveGraph buildCurveGraph(std::vector<CreaseChain> chains);

}  // namespace pcl::learned
