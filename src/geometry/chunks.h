#pragma once

#include <limits>
#include <span>

#include "geometry/point_tree.h"

namespace pcl::learned {

/// The extent of the context that results depend on, in hops of at least 11 point spacings.
struct HaloWidths {
  int inner;  // computed through all layers
  int outer;  // input to the coarse levels only
};

/// A contiguous range of points to compute (the core), with its halo.
struct Chunk {
  IndexList members;  // point indices, in a new spatial order for fast search
  IndexList inner;    // indices into `members` of the core and inner halo, in spatial order
  IndexList core;     // indices into `members` of the core, in its original order
  bool is_truncated;
};

/// Finds the halos of ranges of spatially ordered points. A halo scales with the local point density.
class Chunks {
 public:
  static constexpr std::size_t kCellSize = 4 * kLeafSize;

  /// Contiguous ranges of up to `kCellSize` nearby points.
  struct Cells {
    IndexList starts = {0};
    Points centers;
    std::vector<float> radii;  // around the centers

    /// Appends the cells of `points`, which are in spatial order.
    void append(const Points& points);
  };

  /// `points` must outlive the object.
  explicit Chunks(const Points& points);
  /// For points that are not in memory: `load` returns the points at the given indices.
  Chunks(Cells cells, std::function<Points(const IndexList&)> load);
  Chunks(const Chunks&) = delete;
  Chunks& operator=(const Chunks&) = delete;

  /// `begin` and `end` are cell boundaries. The halo stops growing at `max_count` members.
  Chunk getChunk(std::size_t begin, std::size_t end, HaloWidths halo,
                 std::size_t max_count = std::numeric_limits<std::size_t>::max()) const;

 private:
  IndexList getPointIndices(std::span<const std::uint32_t> cells) const;
  /// Returns the unselected cells that have a point within the search radius of one of `points`. A search for
  /// the nearest centers misses a cell that is much sparser than its surroundings, or has a few distant
  /// points.
  IndexList findOverlappingCells(const Points& points, const std::vector<float>& search_radii,
                                 const std::vector<bool>& is_selected) const;

  IndexList starts_;
  IndexList cell_order_;      // the spatial order of the cell centers
  Points centers_;            // in `cell_order_`
  std::vector<float> radii_;  // in `cell_order_`
  PointTree tree_;
  std::function<Points(const IndexList&)> load_;
};

}  // namespace pcl::learned
