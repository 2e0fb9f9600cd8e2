#include "tiling/planner.h"

#include <bit>
#include <format>
#include <map>
#include <utility>

#include "base/statistics.h"
#include "cloud/distinct_points.h"
#include "cloud/exclusion_rule.h"
#include "cloud/results.h"
#include "cloud/sites.h"
#include "geometry/degree_detection.h"
#include "geometry/rounding.h"
#include "tiling/splitter.h"

namespace pcl::learned {
namespace {

constexpr std::size_t kBatchSize = 1 << 16;  // points in one read or write
constexpr std::size_t kBitsPerWord = 64;

std::size_t computeTileCount(std::size_t point_count, std::size_t max_tile_size) {
  constexpr double kFillFraction = 0.9;  // of `max_tile_size`, since the splits come from a sample
  if (point_count <= max_tile_size) return 1;
  return static_cast<std::size_t>(
      std::ceil(static_cast<double>(point_count) / (kFillFraction * static_cast<double>(max_tile_size))));
}

/// Removes the duplicates from `sample`, and returns its frequent positions, each mapped to false.
std::map<PositionKey, bool> extractFrequentPositions(Positions& sample) {
  constexpr std::size_t kMinCount = 32;  // occurrences in the sample
  std::ranges::sort(sample, {}, [](const Eigen::Vector3d& position) { return makePositionKey(position); });
  std::map<PositionKey, bool> frequent;
  for (std::size_t i = 0; i + kMinCount <= sample.size(); ++i)
    if (sample[i] == sample[i + kMinCount - 1]) frequent[makePositionKey(sample[i])] = false;
  sample.erase(std::ranges::unique(sample).begin(), sample.end());
  return frequent;
}

Eigen::Vector3d readPosition(ScratchDirectory::Reader& reader, std::size_t index) {
  TilePoint point;
  reader.readElements(index, 1, &point);
  return point.position;
}

/// Returns a power of two near the size of one site. In units of the distance between sites, the network's
/// products of lengths would underflow. `sample` is sorted by x, so most neighbors in it share a site.
double estimateSiteScale(const Positions& sample) {
  constexpr double kSameSiteQuantile = 0.25;
  constexpr double kScalePerDistance = 4;
  std::vector<double> distances(sample.size() - 1);
  for (std::size_t i = 0; i < distances.size(); ++i) distances[i] = (sample[i + 1] - sample[i]).norm();
  const double distance = quantile(distances, kSameSiteQuantile);
  return std::isnormal(distance) ? std::ldexp(kScalePerDistance, std::ilogb(distance))
                                 : std::numeric_limits<double>::infinity();
}

}  // namespace

void Planner::addSource(const RecordSource& source) {
  if (const std::size_t total_count = getRecordCount() + source.getRecordCount(); total_count > UINT32_MAX)
    throw std::runtime_error(
        std::format("a survey must have at most {} points, got {}", UINT32_MAX, total_count));
  const Fields& fields = source.getLayout().fields;
  const VectorColumn positions = VectorColumn::findPositions(fields);
  const ExclusionRule exclusion(fields);
  has_float_coordinates_ |= hasFloatCoordinates(fields);
  const std::size_t first_point = directory_.countElements<TilePoint>(root_bucket_);
  std::uint32_t record = source_starts_.back();
  std::vector<TilePoint> usable;
  source.forEachBatch([&](const Records& batch) {
    for (std::size_t i = 0; i < batch.size(); ++i) {
      const TilePoint point{positions.read(batch[i]), record++, 0};
      if (exclusion.excludes(batch[i])) continue;
      if (const auto kind = classifyMissingReturn(point.position, sensor_origin_)) {
        if (missing_returns_[*kind].size() < 2) missing_returns_[*kind].push_back(point);
      } else if (point.position.allFinite()) {
        usable.push_back(point);
      }
      if (usable.size() == kBatchSize) directory_.flushArray(root_bucket_, usable);
    }
  });
  directory_.flushArray(root_bucket_, usable);
  source_starts_.push_back(record);
  checkNotInDegrees(drawDistinctSample(root_bucket_, first_point));
}

Positions Planner::drawDistinctSample(const std::string& bucket, std::size_t first) const {
  ScratchDirectory::Reader reader(directory_, bucket);
  return sampleDistinctPositions(directory_.countElements<TilePoint>(bucket) - first,
                                 [&](std::size_t index) { return readPosition(reader, first + index); });
}

Positions Planner::drawSample(const std::string& bucket, std::size_t max_count) const {
  ScratchDirectory::Reader reader(directory_, bucket);
  Positions sample;
  for (const std::uint32_t index :
       selectScatteredSample(directory_.countElements<TilePoint>(bucket), max_count))
    sample.push_back(readPosition(reader, index));
  return sample;
}

std::optional<Positions> Planner::findImpreciseSample(const std::string& bucket,
                                                      const LocalTransform& transform) const {
  const std::size_t count = directory_.countElements<TilePoint>(bucket);
  Positions remote;
  for (std::size_t first = 0; first < count && remote.size() < kBatchSize; first += kBatchSize)
    for (const TilePoint& point :
         directory_.readArray<TilePoint>(bucket, first, std::min(kBatchSize, count - first)))
      if (transform.isRemote(point.position) &&
          LocalTransform::isRepresentable(transform.toLocal(point.position)))
        remote.push_back(point.position);
  ScratchDirectory::Reader reader(directory_, bucket);
  RoundingTest rounding(
      transform.origin, count, [&](std::size_t index) { return readPosition(reader, index); }, remote.size(),
      [&](std::size_t index) { return remote[index]; });
  return rounding.findImpreciseSample(kMaxRounding);
}

void Planner::writeTiles(std::size_t max_tile_size, std::size_t rank_count) {
  for (std::vector<TilePoint>& points : missing_returns_)
    if (points.size() == 1) directory_.flushArray(root_bucket_, points);  // a single one is a real point
  max_tile_size_ = max_tile_size;
  const LocalTransform transform = LocalTransform::fitToSample(drawDistinctSample(root_bucket_));
  const std::optional<Positions> imprecise_sample = findImpreciseSample(root_bucket_, transform);
  plan_ = {transform, imprecise_sample.has_value(), sensor_origin_, has_float_coordinates_};
  if (imprecise_sample)
    plan_.transform.scale = std::min(transform.scale, estimateSiteScale(*imprecise_sample));
  first_occurrence_bits_.resize(getRecordCount() / kBitsPerWord + 1);
  const std::size_t tile_count =
      computeTileCount(directory_.countElements<TilePoint>(root_bucket_), max_tile_size);
  splitBucket(root_bucket_, (tile_count + rank_count - 1) / rank_count * rank_count, imprecise_sample);
  assignPointIds();
  directory_.writeArray(scratch_file::kSourceStarts, source_starts_);
  directory_.writeArray(scratch_file::kTileStarts, tile_starts_);
  directory_.writeArray(scratch_file::kCellStarts, cells_.starts);
  directory_.writeArray(scratch_file::kCellCenters, cells_.centers);
  directory_.writeArray(scratch_file::kCellRadii, cells_.radii);
  directory_.writeArray(scratch_file::kFrequentPoints, frequent_points_);
  directory_.writeArray(scratch_file::kPlan, std::vector{plan_});
}

void Planner::splitBucket(const std::string& bucket, std::size_t tile_count,
                          const std::optional<Positions>& imprecise_sample) {
  constexpr std::size_t kMaxPartCount = 64;  // in one pass over the bucket
  constexpr std::size_t kSamplesPerPart = 1024;
  constexpr std::size_t kPartBufferSize = kBatchSize / 16;  // points
  const std::size_t count = directory_.countElements<TilePoint>(bucket);
  if (count == 0) return directory_.removeFile(bucket);
  if (tile_count == 1 && !imprecise_sample) return writeTile(bucket);

  Positions sample = drawSample(bucket, kSamplesPerPart * std::min(tile_count, kMaxPartCount));
  // No split can separate the duplicates of a point, so only the first record of a frequent one is kept.
  std::map<PositionKey, bool> is_frequent_seen = extractFrequentPositions(sample);
  const std::size_t pass_count = (tile_count + kMaxPartCount - 1) / kMaxPartCount;
  const Splitter splitter =
      imprecise_sample
          ? Splitter::bisectBoundingBox(*imprecise_sample)
          : Splitter(sample, std::min(sample.size(), (tile_count + pass_count - 1) / pass_count));
  std::vector<std::string> parts(splitter.getPartCount());
  std::ranges::generate(parts, [&] { return makeBucketName(); });
  std::vector<std::vector<TilePoint>> buffers(parts.size());
  for (std::size_t first = 0; first < count; first += kBatchSize) {
    for (const TilePoint& point :
         directory_.readArray<TilePoint>(bucket, first, std::min(kBatchSize, count - first))) {
      if (const auto entry = is_frequent_seen.find(makePositionKey(point.position));
          entry != is_frequent_seen.end()) {
        if (std::exchange(entry->second, true)) continue;
        frequent_points_.push_back(point);
      }
      const std::size_t part = splitter.findPart(point.position);
      buffers[part].push_back(point);
      if (buffers[part].size() == kPartBufferSize) directory_.flushArray(parts[part], buffers[part]);
    }
  }
  for (std::size_t part = 0; part < parts.size(); ++part) directory_.flushArray(parts[part], buffers[part]);
  buffers.clear();
  directory_.removeFile(bucket);
  for (const std::string& part : parts)
    splitBucket(part, computeTileCount(directory_.countElements<TilePoint>(part), max_tile_size_),
                plan_.is_too_wide
                    ? findImpreciseSample(part, LocalTransform::fitToSample(drawDistinctSample(part)))
                    : std::nullopt);
}

void Planner::writeTile(const std::string& bucket) {
  const std::vector<TilePoint> bucket_points = directory_.readArray<TilePoint>(bucket);
  directory_.removeFile(bucket);
  const Records records = makePositionRecords(bucket_points);
  const DistinctPoints distinct(records, findUsableRecords(records, sensor_origin_),
                                plan_.is_too_wide ? std::nullopt : std::optional(plan_.transform));
  if (distinct.points.empty()) return;
  std::vector<TilePoint> points(distinct.points.size());
  std::vector<bool> is_assigned(points.size());
  std::vector<DuplicateRecord> duplicates;
  for (std::size_t i = 0; i < bucket_points.size(); ++i) {
    const std::uint32_t record = bucket_points[i].record;
    const std::uint32_t index = distinct.point_indices[i];
    if (index == DistinctPoints::kNone) continue;
    if (is_assigned[index]) {
      duplicates.push_back({record, index});
      continue;
    }
    is_assigned[index] = true;
    points[index] = bucket_points[i];
    first_occurrence_bits_[record / kBitsPerWord] |= std::uint64_t{1} << record % kBitsPerWord;
  }
  const std::size_t tile = tile_starts_.size() - 1;
  cells_.append(Tiles::toLocalPoints(points, plan_.transform));
  tile_starts_.push_back(cells_.starts.back());
  if (!duplicates.empty())
    directory_.writeArray(makeTileFileName(scratch_file::kDuplicates, tile), duplicates);
  directory_.flushArray(makeTileFileName(scratch_file::kPoints, tile), points);
}

/// A point's id counts the distinct points before its record, which are known only once every tile exists.
void Planner::assignPointIds() const {
  IndexList prefix_counts(first_occurrence_bits_.size());
  for (std::size_t word = 1; word < prefix_counts.size(); ++word)
    prefix_counts[word] = prefix_counts[word - 1] + std::popcount(first_occurrence_bits_[word - 1]);
  for (std::size_t tile = 0; tile + 1 < tile_starts_.size(); ++tile) {
    const std::string name = makeTileFileName(scratch_file::kPoints, tile);
    std::vector<TilePoint> points = directory_.readArray<TilePoint>(name);
    for (TilePoint& point : points) {
      const std::size_t word = point.record / kBitsPerWord;
      const std::uint64_t lower_bits = (std::uint64_t{1} << point.record % kBitsPerWord) - 1;
      point.id = prefix_counts[word] + std::popcount(first_occurrence_bits_[word] & lower_bits);
    }
    directory_.writeArray(name, points);
  }
}

}  // namespace pcl::learned
