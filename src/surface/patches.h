#pragma once

#include "surface/local_fits.h"

namespace pcl::learned {

/// Returns a label for each point: from 1, largest patch first, or 0 if the point's patch is ambiguous.
///
/// This is the paper's flood fill over points that are in each other's kernel (section 7.1). Near creases it
/// merges regions by their summed votes, so that one undetected spot on a crease does not join two patches.
IndexList segmentPatches(const Proxy& proxy, const std::vector<float>& sharpness, const LocalFits& fits);

/// Raises `sharpness` on patch borders where the network detected no crease. Returns the changed points.
IndexList raiseBorderSharpness(const Proxy& proxy, const IndexList& labels, std::vector<float>& sharpness);

/// Merges patches whose fits meet at less than kPatchMergeAngleDegrees, and returns the new labels.
IndexList mergeSmoothlyJoinedPatches(const Proxy& proxy, const LocalFits& fits, const IndexList& labels);

/// The number of points with each label, 0 included. `labels` is not empty.
std::vector<std::uint32_t> countLabels(const IndexList& labels);

}  // namespace pcl::learned
