#include "tiling/result_merger.h"

#include <format>
#include <ranges>

#include "cloud/blob.h"
#include "cloud/exclusion_rule.h"

namespace pcl::learned {
namespace {

constexpr std::uint32_t kNoRecord = UINT32_MAX;

}  // namespace

ResultMerger::ResultMerger(const ScratchDirectory& directory, const FilterOptions& options,
                           std::size_t window_size)
    : directory_(directory),
      options_(options),
      tiles_(directory),
      source_starts_(directory.readArray<std::uint32_t>(scratch_file::kSourceStarts)),
      window_size_(window_size) {
  for (const TilePoint& point : directory.readArray<TilePoint>(scratch_file::kFrequentPoints))
    frequent_positions_[point.record] = makePositionKey(point.position);
}

void ResultMerger::loadWindow(std::uint32_t first_record) {
  window_start_ = first_record;
  window_.assign(std::min<std::size_t>(window_size_, source_starts_.back() - first_record),
                 {kNoRecord, {0, 0, 0}, {0, 0, 0}, true, false});
  for (std::size_t tile = 0; tile < tiles_.getTileCount() && hasResults(); ++tile) {
    const std::string name = makeTileFileName(scratch_file::kResults, tile);
    ScratchDirectory::Reader reader(directory_, name);
    const auto read_record = [&](std::uint32_t index) -> std::size_t {
      RecordResult result;
      reader.readElements(index, 1, &result);
      return result.record;
    };
    const auto indices = std::views::iota(
        std::uint32_t{0}, static_cast<std::uint32_t>(directory_.countElements<RecordResult>(name)));
    const auto find_index = [&](std::size_t record) -> std::size_t {
      return std::ranges::lower_bound(indices, record, {}, read_record) - indices.begin();
    };
    const std::size_t begin = find_index(first_record);
    std::vector<RecordResult> results(find_index(first_record + window_.size()) - begin);
    reader.readElements(begin, results.size(), results.data());
    for (const RecordResult& result : results) window_[result.record - first_record] = result;
  }
}

const RecordResult* ResultMerger::findResult(std::uint32_t record, const Eigen::Vector3d& position) {
  const RecordResult& result = window_[record - window_start_];
  if (result.record != kNoRecord) {
    if (const auto frequent = frequent_positions_.find(record); frequent != frequent_positions_.end())
      frequent_results_[frequent->second] = result;
    return &result;
  }
  const auto original =
      position.allFinite() ? frequent_results_.find(makePositionKey(position)) : frequent_results_.end();
  return original == frequent_results_.end() ? nullptr : &original->second;
}

void ResultMerger::beginSource(std::size_t index, std::size_t record_count, double max_move,
                               bool keeps_shape) {
  const std::size_t expected_count = source_starts_.at(index + 1) - source_starts_.at(index);
  if (record_count != expected_count)
    throw std::runtime_error(
        std::format("an input has changed during the run: it had {} points, and now has {}", expected_count,
                    record_count));
  pass_ = {.max_move = max_move, .keeps_shape = keeps_shape, .first_record = source_starts_[index]};
}

void ResultMerger::mergeBatch(PCLPointCloud2& batch, const PointObserver& observer) {
  const auto first_record = static_cast<std::uint32_t>(pass_.first_record + pass_.record_count);
  if (first_record < window_start_ ||
      std::size_t{first_record} + batch.width > window_start_ + window_.size()) {
    window_size_ = std::max<std::size_t>(window_size_, batch.width);
    loadWindow(first_record);
  }
  if (options_.compute_normals) batch = copyRecords(batch, nullptr, getMissingNormalFields(batch.fields));
  const WritableRecords records = writableRecordsOf(batch);
  const VectorColumn positions = VectorColumn::findPositions(records.fields);
  const ExclusionRule exclusion(records.fields);
  std::vector<const RecordResult*> results(records.size());
  Positions input_positions(records.size());
  std::vector<std::uint8_t> is_outlier(records.size());
  for (std::uint32_t i = 0; i < records.size(); ++i) {
    const Eigen::Vector3d& position = input_positions[i] = positions.read(records[i]);
    if (exclusion.excludes(records[i])) continue;
    results[i] = findResult(first_record + i, position);
    // A usable point that is in no tile lies too far from all others for their transform.
    is_outlier[i] = static_cast<std::uint8_t>(
        results[i] != nullptr ? results[i]->is_outlier
                              : options_.remove_outliers && hasResults() && position.allFinite() &&
                                    !classifyMissingReturn(position, tiles_.plan.sensor_origin));
  }

  const Selection selection(records.size(), nullptr, true);
  const auto get_displacement = [&](std::size_t i) -> std::optional<Eigen::Vector3d> {
    if (results[i] == nullptr || results[i]->is_unmodified) return std::nullopt;
    return tiles_.plan.transform.scale * results[i]->displacement.cast<double>();
  };
  pass_.displacements.add(moveRecords(selection, get_displacement, pass_.max_move, records));
  if (const auto normals = VectorColumn::findNormals(records.fields); normals && options_.compute_normals) {
    // Tiles do not hold the input's normals, so their side is adopted here.
    const auto get_normal = [&](std::size_t i) -> std::optional<Eigen::Vector3d> {
      if (results[i] == nullptr) return std::nullopt;
      const Eigen::Vector3d normal = results[i]->normal.cast<double>();
      return normal.dot(normals->read(records[i])) < 0 ? -normal : normal;
    };
    writeRecordNormals(selection, get_normal, records);
  }
  const OutlierRemoval removal = removeOutlierRecords(selection, is_outlier, pass_.keeps_shape, records);
  for (std::size_t i = 0; observer && i < records.size(); ++i)
    observer(input_positions[i],
             is_outlier[i] != 0 ? Eigen::Vector3d::Constant(std::nan("")) : positions.read(records[i]));
  pass_.record_count += records.size();
  pass_.removed_count += removal.removed_indices.size();
  if (removal.kept_indices && !removal.removed_indices.empty())
    batch = copyRecords(batch, &*removal.kept_indices, {});
}

void ResultMerger::fillReport(Report& report) const {
  report.points = pass_.record_count - (pass_.keeps_shape ? 0 : pass_.removed_count);
  report.removed = pass_.removed_count;
  pass_.displacements.fillReport(pass_.record_count, report);
}

}  // namespace pcl::learned
