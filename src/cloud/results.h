#pragma once

#include <pcl/learned/options.h>
#include <pcl/learned/report.h>

#include <span>

#include "base/parallel.h"
#include "cloud/columns.h"
#include "cloud/distinct_points.h"
#include "geometry/orientation.h"

// Between the records of a user's cloud and the distinct points that were computed for them.
namespace pcl::learned {

/// Collects the input's normals, the viewpoint and the sensor origin, in local coordinates.
OrientationHints makeOrientationHints(const Records& input, const DistinctPoints& distinct,
                                      const Eigen::Vector3d& sensor_origin, const Settings& settings,
                                      bool is_depth_frame);

/// The records to compute: the selected ones, or all if there is no selection.
class Selection {
 public:
  /// With `in_place`, the output has the input's shape, and a record that is selected twice counts once.
  Selection(std::size_t record_count, const Indices* selection, bool in_place);

  /// Pairs of an input index and an output index.
  Selection(IndexList inputs, IndexList outputs)
      : count_(inputs.size()), inputs_(std::move(inputs)), outputs_(std::move(outputs)) {}

  std::size_t size() const { return count_; }
  /// Returns whether this maps each of `record_count` records to itself, without a list of indices.
  bool isIdentity(std::size_t record_count) const { return inputs_.empty() && count_ == record_count; }
  std::size_t input(std::size_t i) const { return inputs_.empty() ? i : inputs_[i]; }
  std::size_t output(std::size_t i) const { return outputs_.empty() ? i : outputs_[i]; }

 private:
  std::size_t count_;
  IndexList inputs_;  // empty for the identity
  IndexList outputs_;
};

/// Of the moved records, in the cloud's units.
struct DisplacementStatistics {
  std::size_t moved_count = 0;
  double sum_of_squares = 0;
  double max_square = 0;

  void add(const DisplacementStatistics& other) {
    moved_count += other.moved_count;
    sum_of_squares += other.sum_of_squares;
    max_square = std::max(max_square, other.max_square);
  }
  void add(double square) { add({1, square, square}); }
  /// Sets the maximum and RMS displacement, and how many of `record_count` records are unmodified.
  void fillReport(std::size_t record_count, Report& report) const;
};

/// Sums the results of `move(begin, end)` over ranges of `grain` items, in an order independent of threads.
template <class Move>
DisplacementStatistics accumulateDisplacements(std::size_t item_count, std::size_t grain, const Move& move) {
  std::vector<DisplacementStatistics> partial_sums(item_count / grain + 1);
  parallelForRanges(item_count, grain, [&](std::size_t begin, std::size_t end) {
    partial_sums[begin / grain] = move(begin, end);
  });
  DisplacementStatistics total;
  for (const DisplacementStatistics& statistics : partial_sums) total.add(statistics);
  return total;
}

/// Moves each selected output record by `get_displacement(its input index)`, if there is one, and by at most
/// `max_move`.
template <class GetDisplacement>
DisplacementStatistics moveRecords(const Selection& selection, const GetDisplacement& get_displacement,
                                   double max_move, const WritableRecords& output) {
  constexpr std::size_t kRecordsPerTask = 4096;
  if (selection.size() == 0) return {};
  const VectorColumn positions = VectorColumn::findPositions(output.fields);
  const auto move = [&](std::size_t begin, std::size_t end) {
    DisplacementStatistics statistics;
    for (std::size_t i = begin; i < end; ++i)
      if (const std::optional<Eigen::Vector3d> displacement = get_displacement(selection.input(i)))
        statistics.add(positions.applyDisplacement(output[selection.output(i)], *displacement, max_move));
    return statistics;
  };
  return accumulateDisplacements(selection.size(), kRecordsPerTask, move);
}

/// Writes `get_normal(its input index)`, if there is one, into each selected output record. Does nothing if
/// `output` has no normal fields.
template <class GetNormal>
void writeRecordNormals(const Selection& selection, const GetNormal& get_normal,
                        const WritableRecords& output) {
  const std::optional<VectorColumn> normals = VectorColumn::findNormals(output.fields);
  if (!normals) return;
  parallelFor(selection.size(), [&](std::size_t i) {
    if (const std::optional<Eigen::Vector3d> normal = get_normal(selection.input(i)))
      normals->write(output[selection.output(i)], *normal);
  });
}

struct OutlierRemoval {
  Indices removed_indices;  // into the input
  /// Unless the output keeps its shape: the caller must reduce the output to these records.
  std::optional<Indices> kept_indices;
};

/// `is_outlier` has a flag for each input record. With `keeps_shape`, the outliers' positions become NaN.
OutlierRemoval removeOutlierRecords(const Selection& selection, std::span<const std::uint8_t> is_outlier,
                                    bool keeps_shape, const WritableRecords& output);

/// Returns whether x is stored in single precision.
bool hasFloatCoordinates(const Fields& fields);

/// Returns whether every position is finite and, if `checks_normals`, every normal too.
bool areRecordsFinite(const WritableRecords& records, bool checks_normals);

}  // namespace pcl::learned
