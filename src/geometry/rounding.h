#pragma once

#include "geometry/local_transform.h"

// Detects coordinates that are too coarse for the point spacing.
namespace pcl::learned {

/// As `sampleDistinctPositions`, but so dense that `exceedsRounding` finds neighbors in each of thousands of
/// small sites.
Positions sampleForRounding(std::size_t count,
                            const std::function<Eigen::Vector3d(std::size_t)>& get_position);

// Steps between adjacent floats, in point spacings.
constexpr double kNegligibleRounding = 0.002;
constexpr double kMaxRounding = 0.05;

/// Whether coordinates in steps of `get_step(position)` are coarser than `tolerance` point spacings in some
/// part of a cloud. `sample` is from `sampleDistinctPositions`, of `count` points.
bool exceedsRounding(const Positions& sample, std::size_t count, double tolerance,
                     const std::function<double(const Eigen::Vector3d&)>& get_step);

/// The same for floats relative to `origin`.
bool exceedsRounding(const Positions& sample, std::size_t count, const Eigen::Vector3d& origin,
                     double tolerance);

}  // namespace pcl::learned
