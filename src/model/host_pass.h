#pragma once

#include "geometry/spatial_order.h"
#include "model/backend.h"
#include "model/schedule.h"

// A pass for backends that select levels and search for neighbors on the host.
namespace pcl::learned {

/// The rows of every level during one pass of a network, and the arithmetic on them.
class Levels {
 public:
  virtual ~Levels() = default;

  /// Fills level 0 from the geometry columns of each point.
  virtual void initializeRows(const Buffer<float>& geometry) = 0;
  /// Fills `target_level` with rows of `source_level`, which may be the same level.
  virtual void selectRows(std::size_t target_level, std::size_t source_level, const IndexList& indices) = 0;
  virtual void applyBlock(std::size_t block_index, const ScheduleStep& step, const Neighbors& neighbors) = 0;
  /// Copies the level's positions into its measured positions.
  virtual void resetMeasurements(std::size_t level) = 0;
  /// Returns three columns, from `first_column` on.
  virtual Points getVectors(std::size_t level, int first_column) const = 0;
};

/// Leaves the result in level 0. `after_block` receives each block's index.
void runSchedule(const Schedule& schedule, const Pass& pass, Levels& levels,
                 const std::function<void(std::size_t)>& after_block);

/// Runs the schedule and returns the positions and normals of level 0.
PassResult runHostPass(const Schedule& schedule, const Pass& pass, Levels& levels, const Progress& progress);

}  // namespace pcl::learned
