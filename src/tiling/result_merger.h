#pragma once

#include <pcl/learned/options.h>
#include <pcl/learned/report.h>

#include <map>

#include "cloud/results.h"
#include "tiling/splitter.h"
#include "tiling/tiles.h"

namespace pcl::learned {

/// Applies the tiles' results to the records of the sources, as they stream by in batches.
class ResultMerger {
 public:
  /// Gets each point before and after. An outlier is NaN afterwards.
  using PointObserver = std::function<void(const Eigen::Vector3d&, const Eigen::Vector3d&)>;

  /// Holds the results of about `window_size` records at once. The arguments must outlive the object.
  ResultMerger(const ScratchDirectory& directory, const FilterOptions& options, std::size_t window_size);

  std::size_t getTileCount() const { return tiles_.getTileCount(); }
  std::size_t getWindowSize() const { return window_size_; }

  /// Begins a pass over the source of this `index`. Sources must come in their order, but each may be
  /// repeated. With `keeps_shape`, outliers become NaN instead of being dropped. Throws if `record_count` is
  /// not what was planned.
  void beginSource(std::size_t index, std::size_t record_count, double max_move, bool keeps_shape);
  /// Changes the next records of that source, which are one row. It appends any missing normal fields.
  void mergeBatch(PCLPointCloud2& batch, const PointObserver& observer = {});
  /// Sets the counts and displacements of the batches since `beginSource`.
  void fillReport(Report& report) const;

 private:
  struct SourcePass {
    double max_move = 0;
    bool keeps_shape = false;
    std::size_t first_record = 0;
    std::size_t record_count = 0;  // so far
    std::size_t removed_count = 0;
    DisplacementStatistics displacements = {};
  };

  /// Null for a record that is in no tile.
  const RecordResult* findResult(std::uint32_t record, const Eigen::Vector3d& position);
  void loadWindow(std::uint32_t first_record);
  /// False if the cloud is too small to have a surface.
  bool hasResults() const { return tiles_.getPointCount() >= kInputNeighborCount; }

  const ScratchDirectory& directory_;
  const FilterOptions& options_;
  Tiles tiles_;
  IndexList source_starts_;
  SourcePass pass_;
  std::size_t window_size_;
  std::uint32_t window_start_ = 0;
  std::vector<RecordResult> window_;
  // The points with so many duplicates that no tile lists them.
  std::map<std::uint32_t, PositionKey> frequent_positions_;  // by their first record
  std::map<PositionKey, RecordResult> frequent_results_;
};

}  // namespace pcl::learned
