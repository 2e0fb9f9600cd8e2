#include "cloud/sites.h"

#include "geometry/degree_detection.h"
#include "geometry/rounding.h"

namespace pcl::learned {
namespace {

constexpr std::size_t kMinSiteSize = kInputNeighborCount;  // distinct points

/// The parts of `group` between its empty slabs along one axis; one part if it has no such slab.
std::vector<IndexList> splitAtGaps(const Records& records, const IndexList& group) {
  constexpr int kBinCount = 256;  // an empty bin is a gap: over 60 spacings wherever rounding matters
  const VectorColumn positions = VectorColumn::findPositions(records.fields);
  // Halved, so that differences near the largest double stay finite.
  const auto read_half = [&](std::uint32_t record) { return (positions.read(records[record]) / 2).eval(); };
  Eigen::AlignedBox3d box;
  for (const std::uint32_t record : group) box.extend(read_half(record));
  const double size = box.sizes().maxCoeff();
  for (int axis = 0; axis < 3; ++axis) {
    const auto get_bin = [&](std::uint32_t record) {
      return static_cast<int>((read_half(record)[axis] - box.min()[axis]) / size * kBinCount);
    };
    std::array<bool, kBinCount + 1> is_occupied{};
    for (const std::uint32_t record : group) is_occupied[get_bin(record)] = true;
    std::array<std::size_t, kBinCount + 1> part_indices{};
    for (int bin = 1; bin <= kBinCount; ++bin)
      part_indices[bin] = part_indices[bin - 1] + (is_occupied[bin] && !is_occupied[bin - 1] ? 1 : 0);
    if (part_indices.back() == 0) continue;
    std::vector<IndexList> parts(part_indices.back() + 1);
    for (const std::uint32_t record : group) parts[part_indices[get_bin(record)]].push_back(record);
    return parts;
  }
  return {group};
}

/// How many of the records at `indices`, from `first` on, have the position of the one before, as no-data
/// values do.
std::size_t countRepeats(const Records& records, const IndexList& indices, std::size_t first) {
  const VectorColumn positions = VectorColumn::findPositions(records.fields);
  std::size_t count = 0;
  for (std::size_t i = first + 1; i < indices.size(); ++i)
    count += positions.read(records[indices[i]]) == positions.read(records[indices[i - 1]]) ? 1 : 0;
  return count;
}

}  // namespace

RoundingTest::RoundingTest(Eigen::Vector3d origin, std::size_t count, GetPosition get_position,
                           std::size_t remote_count, const GetPosition& get_remote_position)
    : origin_(std::move(origin)),
      count_(count),
      get_position_(std::move(get_position)),
      remote_count_(remote_count),
      remote_sample_(sampleDistinctPositions(remote_count, get_remote_position)) {}

std::optional<Positions> RoundingTest::findImpreciseSample(double tolerance) {
  if (sample_.empty()) sample_ = sampleForRounding(count_, get_position_);
  if (exceedsRounding(sample_, count_, origin_, tolerance)) return sample_;
  if (!hasRemoteSite() || !exceedsRounding(remote_sample_, remote_count_, origin_, tolerance))
    return std::nullopt;
  Positions combined = sample_;
  combined.append_range(remote_sample_);
  return combined;
}

Sites::Sites(Records input, const Eigen::Vector3d& sensor_origin, bool may_split) : input_(std::move(input)) {
  if (may_split) splitGroup(findUsableRecords(input_, sensor_origin));
  if (!members_.empty()) return;
  isolated_.clear();
  members_.push_back(findUsableRecords(input_, sensor_origin));
}

void Sites::splitGroup(IndexList group) {
  const Positions sample = sampleDistinctPositions(input_, group);
  if (sample.size() < kMinSiteSize) return isolated_.append_range(group);
  checkNotInDegrees(sample);
  const LocalTransform transform = LocalTransform::fitToSample(sample);
  const VectorColumn positions = VectorColumn::findPositions(input_.fields);
  const auto is_remote = [&](std::uint32_t record) {
    return transform.isRemote(positions.read(input_[record]));
  };
  IndexList remote;
  std::ranges::copy_if(group, std::back_inserter(remote), is_remote);
  RoundingTest rounding(
      transform.origin, group.size(), [&](std::size_t i) { return positions.read(input_[group[i]]); },
      remote.size(), [&](std::size_t i) { return positions.read(input_[remote[i]]); });
  if (!remote.empty() && !rounding.hasRemoteSite() && group.size() >= remote.size() + kMinSiteSize) {
    isolated_.append_range(remote);
    std::erase_if(group, is_remote);
    return splitGroup(std::move(group));
  }
  if (rounding.findImpreciseSample(kNegligibleRounding)) {
    if (std::vector<IndexList> parts = splitAtGaps(input_, group); parts.size() > 1) {
      const std::size_t site_count = members_.size();
      const std::size_t isolated_count = isolated_.size();
      for (IndexList& part : parts) splitGroup(std::move(part));
      // Clusters too small for sites are one cloud's points measured repeatedly, if they are most of it.
      if (2 * (isolated_.size() - isolated_count - countRepeats(input_, isolated_, isolated_count)) <=
          group.size())
        return;
      members_.resize(site_count);
      isolated_.resize(isolated_count);
    }
    is_too_wide_ |= rounding.findImpreciseSample(kMaxRounding).has_value();
  }
  members_.push_back(std::move(group));
}

std::vector<Selection> Sites::distributeSelection(const Selection& selection) const {
  if (size() == 1) return {selection};
  std::vector<std::pair<std::uint32_t, std::uint32_t>> locations(input_.size(), {DistinctPoints::kNone, 0});
  for (std::uint32_t site = 0; site < size(); ++site)
    for (std::uint32_t i = 0; i < members_[site].size(); ++i) locations[members_[site][i]] = {site, i};
  std::vector<IndexList> inputs(size());
  std::vector<IndexList> outputs(size());
  for (std::size_t i = 0; i < selection.size(); ++i) {
    const auto [site, index] = locations[selection.input(i)];
    if (site == DistinctPoints::kNone) continue;
    inputs[site].push_back(index);
    outputs[site].push_back(selection.output(i));
  }
  std::vector<Selection> result;
  result.reserve(size());
  for (std::size_t site = 0; site < size(); ++site)
    result.emplace_back(std::move(inputs[site]), std::move(outputs[site]));
  return result;
}

Site Sites::takeSite(std::size_t index) {
  if (size() == 1) return {input_, std::move(members_[index]), {}};
  const std::size_t count = members_[index].size();
  Site site{{nullptr, count, 1, input_.point_step, count * input_.point_step, input_.fields},
            makeIndexRange(0, count),
            std::move(members_[index])};
  site.storage.reserve(site.records.row_step);
  for (const std::uint32_t record : site.sources)
    site.storage.insert(site.storage.end(), input_[record], input_[record] + input_.point_step);
  site.records.data = site.storage.data();
  return site;
}

std::vector<IndexList> assignQueries(const std::vector<Eigen::AlignedBox3d>& site_boxes,
                                     const Positions& queries) {
  std::vector<IndexList> groups(site_boxes.size());
  for (std::uint32_t i = 0; i < queries.size() && !groups.empty(); ++i) {
    if (!queries[i].allFinite()) continue;
    const auto nearest = std::ranges::min_element(site_boxes, {}, [&](const Eigen::AlignedBox3d& box) {
      return box.squaredExteriorDistance(queries[i]);
    });
    groups[nearest - site_boxes.begin()].push_back(i);
  }
  return groups;
}

Eigen::AlignedBox3d computeWorldBox(const LocalTransform& transform, const Points& points) {
  Eigen::AlignedBox3f box;
  for (const Eigen::Vector3f& point : points) box.extend(point);
  return {transform.toWorld(box.min()), transform.toWorld(box.max())};
}

}  // namespace pcl::learned
