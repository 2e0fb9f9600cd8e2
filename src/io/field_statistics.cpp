#include "io/field_statistics.h"

#include "base/statistics.h"
#include "cloud/field_types.h"
#include "geometry/rounding.h"

namespace pcl::learned {

namespace {

template <class T>
void addValue(T value, ValueRange& range) {
  constexpr double kByteTolerance = 0.01;  // of one step, for fractions that were printed with few digits
  const auto as_double = static_cast<double>(value);
  range.min = std::min(range.min, as_double);  // which ignores NaN
  range.max = std::max(range.max, as_double);
  if constexpr (std::is_integral_v<T>) {
    range.is_widened_byte &= as_double <= UINT16_MAX && (static_cast<unsigned>(value) % 256 == 0 ||
                                                         static_cast<unsigned>(value) % 257 == 0);
  } else if (std::isnan(as_double)) {
    range.has_nan = true;
  } else {
    const auto as_integer = convertSaturated<std::int64_t>(as_double);
    range.is_integral &= static_cast<double>(as_integer) == as_double;
    if (!range.is_widened_byte) return;
    const double byte = UINT8_MAX * as_double;
    range.is_widened_byte = as_double > 1
                                ? range.is_integral && (as_integer % 256 == 0 || as_integer % 257 == 0)
                                : std::abs(byte - convertSaturated<std::uint8_t>(byte)) < kByteTolerance;
  }
}

void addColumn(const std::vector<const std::uint8_t*>& records, const PCLPointField& field,
               ValueRange& total) {
  ValueRange range = total;  // in registers
  visitType(field.datatype, [&]<class T>(T) {
    for (const std::uint8_t* record : records) addValue(loadValue<T>(record + field.offset), range);
  });
  total = range;
}

/// Gives access to the records of a file by ascending index, in one pass.
class RecordCursor {
 public:
  explicit RecordCursor(const CloudFile& file) : batches_(file.readBatches()), batch_(batches_.begin()) {}

  bool canReach(std::size_t index) const { return index >= first_index_; }
  const std::uint8_t* advanceTo(std::size_t index) {
    for (; index >= first_index_ + (*batch_).size(); ++batch_) first_index_ += (*batch_).size();
    return (*batch_)[index - first_index_];
  }

 private:
  BatchGenerator<const Records> batches_;
  std::ranges::iterator_t<BatchGenerator<const Records>> batch_;
  std::size_t first_index_ = 0;  // of `batch_`
};

}  // namespace

void ValueRange::add(const ValueRange& other) {
  min = std::min(min, other.min);
  max = std::max(max, other.max);
  has_nan |= other.has_nan;
  is_integral &= other.is_integral;
  is_widened_byte &= other.is_widened_byte;
}

FieldStatistics::FieldStatistics(const CloudFile& file, const Fields& fields, Scope scope)
    : ranges(fields.size()) {
  const VectorColumn positions = VectorColumn::findPositions(file.cloud.fields);
  constexpr std::size_t kBlockSize = 512;  // records, which stay in the cache for all fields
  std::vector<const std::uint8_t*> block;
  file.forEachBatch([&](const Records& records) {
    for (std::size_t first = 0; first < records.size(); first += kBlockSize) {
      block.clear();
      for (std::size_t i = first; i < std::min(records.size(), first + kBlockSize); ++i) {
        const Eigen::Vector3d point = positions.read(records[i]);
        if (point.allFinite()) box.extend(point);
        if (point.allFinite() || scope == Scope::kAllPoints) block.push_back(records[i]);
      }
      for (std::size_t k = 0; k < fields.size(); ++k) addColumn(block, fields[k], ranges[k]);
    }
  });
}

Positions samplePositions(const CloudFile& file, std::size_t max_count, Eigen::AlignedBox3d* box) {
  const VectorColumn positions = VectorColumn::findPositions(file.cloud.fields);
  const std::vector<std::uint32_t> indices = selectScatteredSample(file.size(), max_count);
  Positions sample;
  std::size_t first = 0;
  auto index = indices.begin();
  file.forEachBatch([&](const Records& records) {
    for (; index != indices.end() && *index < first + records.size(); ++index)
      if (const Eigen::Vector3d point = positions.read(records[*index - first]); point.allFinite())
        sample.push_back(point);
    first += records.size();
    for (std::size_t i = 0; box != nullptr && i < records.size(); ++i)
      if (const Eigen::Vector3d point = positions.read(records[i]); point.allFinite()) box->extend(point);
  });
  return sample;
}

Positions sampleFileForRounding(const CloudFile& file, const Eigen::AlignedBox3d& box) {
  if (box.isEmpty()) return {};
  const VectorColumn positions = VectorColumn::findPositions(file.cloud.fields);
  std::optional<RecordCursor> cursor;
  return sampleForRounding(file.size(), [&](std::size_t index) {
    if (!cursor || !cursor->canReach(index)) cursor.emplace(file);
    const Eigen::Vector3d point = positions.read(cursor->advanceTo(index));
    return point.allFinite() ? point : box.min();  // the sample keeps duplicates once
  });
}

}  // namespace pcl::learned
