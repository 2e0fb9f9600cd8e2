#include "cloud/results.h"

#include <atomic>
#include <format>

namespace pcl::learned {

void checkSelection(const Indices* selection, std::size_t size) {
  if (selection == nullptr) return;
  for (const index_t index : *selection)
    if (static_cast<std::size_t>(index) >= size)
      throw std::invalid_argument(std::format("index {} lies outside the cloud of {} points", index, size));
}

OrientationHints makeOrientationHints(const Records& input, const DistinctPoints& distinct,
                                      const Eigen::Vector3d& sensor_origin, const Settings& settings,
                                      bool is_depth_frame) {
  OrientationHints hints{{},
                         std::nullopt,
                         distinct.transform.toLocal(sensor_origin),
                         input.height > 1 || !sensor_origin.isZero(0)};
  if (settings.viewpoint || is_depth_frame)
    hints.viewpoint = distinct.transform.toLocal(settings.viewpoint.value_or(sensor_origin));
  const std::optional<VectorColumn> normals = VectorColumn::findNormals(input.fields);
  if (!normals) return hints;
  hints.normals.assign(distinct.points.size(), Eigen::Vector3f::Zero());
  for (std::size_t record = input.size(); record-- > 0;) {
    const Eigen::Vector3f normal = normals->read(input[record]).cast<float>();
    if (distinct.point_indices[record] != DistinctPoints::kNone && normal.allFinite() && !normal.isZero(0))
      hints.normals[distinct.point_indices[record]] = normal.normalized();
  }
  return hints;
}

Selection::Selection(std::size_t record_count, const Indices* selection, bool in_place)
    : count_(record_count) {
  if (selection == nullptr) return;
  inputs_.assign(selection->begin(), selection->end());
  if (in_place) {
    std::ranges::sort(inputs_);
    inputs_.erase(std::ranges::unique(inputs_).begin(), inputs_.end());
    outputs_ = inputs_;
  }
  count_ = inputs_.size();
}

void DisplacementStatistics::fillReport(std::size_t record_count, Report& report) const {
  report.left_alone = record_count - moved_count;
  report.rms_move = moved_count == 0 ? 0 : std::sqrt(sum_of_squares / static_cast<double>(moved_count));
  report.largest_move = std::sqrt(max_square);
}

void copyRecordBytes(const Records& from, const WritableRecords& to) {
  constexpr std::size_t kBytesPerTask = 1 << 18;
  parallelForRanges(from.height * from.row_step, kBytesPerTask, [&](std::size_t begin, std::size_t end) {
    std::copy(from.data + begin, from.data + end, to.data + begin);
  });
}

void transformRecords(const WritableRecords& records, const Eigen::Isometry3d& motion) {
  if (records.size() == 0) return;
  const VectorColumn positions = VectorColumn::findPositions(records.fields);
  const std::optional<VectorColumn> normals = VectorColumn::findNormals(records.fields);
  for (std::size_t i = 0; i < records.size(); ++i) {
    const Eigen::Vector3d point = positions.read(records[i]);
    if (!point.allFinite()) continue;
    positions.write(records[i], motion * point);
    if (normals) normals->write(records[i], motion.linear() * normals->read(records[i]));
  }
}

OutlierRemoval removeOutlierRecords(const Selection& selection, std::span<const std::uint8_t> is_outlier,
                                    bool keeps_shape, const WritableRecords& output) {
  OutlierRemoval removal;
  Indices kept_indices;
  for (std::size_t i = 0; i < selection.size(); ++i) {
    if (is_outlier[selection.input(i)] == 0) {
      if (!keeps_shape) kept_indices.push_back(static_cast<index_t>(selection.output(i)));
      continue;
    }
    removal.removed_indices.push_back(static_cast<index_t>(selection.input(i)));
    if (keeps_shape)
      VectorColumn::findPositions(output.fields)
          .write(output[selection.output(i)], Eigen::Vector3d::Constant(std::nan("")));
  }
  if (!keeps_shape) removal.kept_indices = std::move(kept_indices);
  return removal;
}

bool hasFloatCoordinates(const Fields& fields) {
  const PCLPointField* x = findField(fields, "x");
  return x != nullptr && x->datatype == PCLPointField::FLOAT32;
}

bool areRecordsFinite(const WritableRecords& records, bool checks_normals) {
  if (records.size() == 0) return true;
  const std::optional<VectorColumn> normals =
      checks_normals ? VectorColumn::findNormals(records.fields) : std::nullopt;
  const VectorColumn positions = VectorColumn::findPositions(records.fields);
  constexpr std::size_t kRecordsPerTask = 16384;
  std::atomic<bool> is_finite = true;
  parallelForRanges(records.size(), kRecordsPerTask, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end && is_finite.load(std::memory_order_relaxed); ++i)
      if (!positions.read(records[i]).allFinite() || (normals && !normals->read(records[i]).allFinite()))
        is_finite = false;
  });
  return is_finite;
}

}  // namespace pcl::learned
