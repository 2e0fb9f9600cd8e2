#pragma once

#include <memory>
#include <span>

#include "tiling/ranks.h"

namespace pcl::learned {

/// Thrown on the ranks that have no error of their own to report.
struct OtherRankFailed : std::exception {};

/// Returns the ranks that mpirun or srun started with the same `arguments` and working directory, or this
/// process alone.
std::unique_ptr<Ranks> joinRanks(std::span<char* const> arguments);

}  // namespace pcl::learned
