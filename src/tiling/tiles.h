#pragma once

#include <algorithm>
#include <format>
#include <string_view>

#include "geometry/chunks.h"
#include "geometry/local_transform.h"
#include "tiling/scratch_directory.h"

// A cloud on disk, as tiles of distinct points. Record indices run through all of its sources.
namespace pcl::learned {

struct TilePoint {
  Eigen::Vector3d position;
  std::uint32_t record;
  std::uint32_t id;  // as in DistinctPoints
};

/// A record with the position of an earlier one.
struct DuplicateRecord {
  std::uint32_t record;
  std::uint32_t point_index;  // of the first one, in its tile
};

/// The final result for a record. Each tile's are in one file, sorted by record.
struct RecordResult {
  std::uint32_t record;
  Eigen::Vector3f displacement;  // in units of the plan's scale
  Eigen::Vector3f normal;
  bool is_unmodified;
  bool is_outlier;
};

struct TilePlan {
  LocalTransform transform;
  bool is_too_wide;  // for floats in `transform`, so each tile has its own origin
  Eigen::Vector3d sensor_origin;
  bool has_float_coordinates;
};

/// The names of files in the scratch directory.
namespace scratch_file {
constexpr const char* kPlan = "plan";  // the last file that the planner writes
constexpr const char* kSourceStarts = "source_starts";
constexpr const char* kTileStarts = "tile_starts";
constexpr const char* kCellStarts = "cell_starts";
constexpr const char* kCellCenters = "cell_centers";
constexpr const char* kCellRadii = "cell_radii";
constexpr const char* kFrequentPoints = "frequent_points";  // with so many duplicates that no tile lists them
// One for each tile.
constexpr const char* kPoints = "points";
constexpr const char* kDuplicates = "duplicates";
constexpr const char* kResults = "results";
}  // namespace scratch_file

inline std::string makeTileFileName(std::string_view name, std::size_t tile) {
  return std::format("{}.{}", name, tile);
}

/// The planner's result. Point indices run through all tiles.
class Tiles {
 public:
  explicit Tiles(const ScratchDirectory& directory)
      : plan(directory.readArray<TilePlan>(scratch_file::kPlan, 0, 1).front()),
        starts(directory.readArray<std::uint32_t>(scratch_file::kTileStarts)),
        directory_(directory) {}

  std::size_t getTileCount() const { return starts.size() - 1; }
  std::size_t getPointCount() const { return starts.back(); }

  /// Returns the values of the points at `indices`, from the tiles' files of this `name`.
  template <class T>
  std::vector<T> readValues(const std::string& name, const IndexList& indices) const {
    constexpr std::size_t kMaxReadCount = 1 << 15;  // values
    IndexList order = makeIndexRange(0, indices.size());
    if (!std::ranges::is_sorted(indices))
      std::ranges::sort(order, {}, [&](std::uint32_t i) { return indices[i]; });
    std::vector<T> values(indices.size());
    std::vector<T> buffer(std::min(kMaxReadCount, indices.size()));
    for (std::size_t next = 0; next < order.size();) {
      const std::size_t tile = std::ranges::upper_bound(starts, indices[order[next]]) - starts.begin() - 1;
      ScratchDirectory::Reader reader(directory_, makeTileFileName(name, tile));
      while (next < order.size() && indices[order[next]] < starts[tile + 1]) {
        const std::size_t first = indices[order[next]];
        const std::size_t max_count =
            std::min({kMaxReadCount, order.size() - next, starts[tile + 1] - first});
        std::size_t count = 1;
        while (count < max_count && indices[order[next + count]] == first + count) ++count;
        reader.readElements(first - starts[tile], count, buffer.data());
        for (std::size_t i = 0; i < count; ++i) values[order[next++]] = buffer[i];
      }
    }
    return values;
  }

  static Points toLocalPoints(const std::vector<TilePoint>& points, const LocalTransform& transform) {
    Points local(points.size());
    for (std::size_t i = 0; i < points.size(); ++i) local[i] = transform.toLocal(points[i].position);
    return local;
  }

  /// The result refers to this object.
  Chunks loadChunks() const {
    return {{directory_.readArray<std::uint32_t>(scratch_file::kCellStarts),
             directory_.readArray<Eigen::Vector3f>(scratch_file::kCellCenters),
             directory_.readArray<float>(scratch_file::kCellRadii)},
            [this](const IndexList& indices) {
              return toLocalPoints(readValues<TilePoint>(scratch_file::kPoints, indices), plan.transform);
            }};
  }

  const TilePlan plan;
  const IndexList starts;  // the first point index of each tile, and the point count

 private:
  const ScratchDirectory& directory_;
};

}  // namespace pcl::learned
