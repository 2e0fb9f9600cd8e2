#pragma once

#include "cloud/distinct_points.h"
#include "surface/reconstruction.h"

namespace pcl::learned {

/// The reconstruction of one site, with its mapping to the cloud's coordinates and records.
struct SiteSurface {
  SiteSurface(const DistinctPoints& distinct, const DenoiseResult& filtered, Reconstruction reconstruction);

  /// One for each record of the site, in the cloud's coordinates.
  std::vector<MLSResult> computeWorldFits() const;
  Eigen::AlignedBox3d computeWorldBounds() const;

  LocalTransform transform;
  Reconstruction model;
  /// For each record: its own or the nearest point of the proxy, or DistinctPoints::kNone.
  IndexList proxy_indices;
  std::vector<bool> is_selected;  // for each point of the proxy
  IndexList input_indices;        // of each record; empty if the site is the whole input
  IndexList global_labels;        // for each label of `model`, the label among all sites
};

}  // namespace pcl::learned
