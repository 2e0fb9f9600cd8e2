#pragma once

#include <array>
#include <optional>

#include "tiling/record_source.h"
#include "tiling/tiles.h"

namespace pcl::learned {

/// Sorts the points of any number of sources into tiles on disk, in bounded memory. A bucket is a file of
/// points that is still to be split.
class Planner {
 public:
  Planner(const ScratchDirectory& directory, Eigen::Vector3d sensor_origin)
      : directory_(directory), sensor_origin_(std::move(sensor_origin)) {}

  /// Throws if the coordinates look like degrees.
  void addSource(const RecordSource& source);
  std::size_t getRecordCount() const { return source_starts_.back(); }

  /// Makes tiles of at most `max_tile_size` points, in a number that `rank_count` ranks can share evenly.
  void writeTiles(std::size_t max_tile_size, std::size_t rank_count);

 private:
  std::string makeBucketName() { return makeTileFileName("bucket", bucket_count_++); }
  Positions drawSample(const std::string& bucket, std::size_t max_count) const;
  Positions drawDistinctSample(const std::string& bucket, std::size_t first = 0) const;
  /// Returns a sample to split the bucket by, if floats in `transform` are too coarse for some part of it.
  std::optional<Positions> findImpreciseSample(const std::string& bucket,
                                               const LocalTransform& transform) const;
  void splitBucket(const std::string& bucket, std::size_t tile_count,
                   const std::optional<Positions>& imprecise_sample);
  void writeTile(const std::string& bucket);
  void assignPointIds() const;

  const ScratchDirectory& directory_;
  Eigen::Vector3d sensor_origin_;
  IndexList source_starts_ = {0};
  std::size_t bucket_count_ = 0;
  std::string root_bucket_ = makeBucketName();
  std::array<std::vector<TilePoint>, 2> missing_returns_;  // the first two of each kind
  bool has_float_coordinates_ = false;

  TilePlan plan_{};
  std::size_t max_tile_size_ = 0;
  IndexList tile_starts_ = {0};
  Chunks::Cells cells_;
  std::vector<TilePoint> frequent_points_;
  std::vector<std::uint64_t> first_occurrence_bits_;  // for each record
};

}  // namespace pcl::learned
