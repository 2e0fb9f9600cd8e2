#include "geometry/chunks.h"

#include <Eigen/Geometry>

#include <algorithm>
#include <map>

namespace pcl::learned {
namespace {

/// Returns the point nearest to the centroid, which itself may lie far from all points.
Eigen::Vector3f findCentralPoint(std::span<const Eigen::Vector3f> points) {
  Eigen::Vector3f centroid = Eigen::Vector3f::Zero();
  for (const Eigen::Vector3f& point : points) centroid += point / static_cast<float>(points.size());
  return *std::ranges::min_element(
      points, {}, [&](const Eigen::Vector3f& point) { return (point - centroid).squaredNorm(); });
}

Chunks::Cells makeCells(const Points& points) {
  Chunks::Cells cells;
  cells.append(points);
  return cells;
}

/// Groups points by the octave of their search radius, which is the distance to the second-nearest cell
/// center. Similar radii keep a point with a small one from occluding a point with a large one.
std::map<int, std::pair<Points, std::vector<float>>> groupBySearchRadius(const Points& points,
                                                                         const Neighbors& nearest) {
  std::map<int, std::pair<Points, std::vector<float>>> groups;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const float squared_radius =
        nearest.getSquaredDistances(i)[std::min<std::size_t>(1, nearest.neighbor_count - 1)];
    auto& [members, search_radii] = groups[std::ilogb(squared_radius) >> 1];
    members.push_back(points[i]);
    search_radii.push_back(std::sqrt(squared_radius));
  }
  return groups;
}

}  // namespace

void Chunks::Cells::append(const Points& points) {
  for (std::size_t first = 0; first < points.size(); first += kCellSize) {
    const std::size_t count = std::min(kCellSize, points.size() - first);
    centers.push_back(findCentralPoint(std::span(points).subspan(first, count)));
    radii.push_back(0);
    for (std::size_t i = first; i < first + count; ++i)
      radii.back() = std::max(radii.back(), (points[i] - centers.back()).norm());
    starts.push_back(starts.back() + count);
  }
}

Chunks::Chunks(const Points& points)
    : Chunks(makeCells(points), [&points](const IndexList& indices) { return gather(points, indices); }) {}

Chunks::Chunks(Cells cells, std::function<Points(const IndexList&)> load)
    : starts_(std::move(cells.starts)),
      cell_order_(computeSpatialOrder(cells.centers)),
      centers_(gather(cells.centers, cell_order_)),
      radii_(gather(cells.radii, cell_order_)),
      tree_(centers_),
      load_(std::move(load)) {}

IndexList Chunks::getPointIndices(std::span<const std::uint32_t> cells) const {
  IndexList indices;
  for (const std::uint32_t cell : cells)
    for (std::uint32_t i = starts_[cell]; i < starts_[cell + 1]; ++i) indices.push_back(i);
  return indices;
}

IndexList Chunks::findOverlappingCells(const Points& points, const std::vector<float>& search_radii,
                                       const std::vector<bool>& is_selected) const {
  const float max_radius = std::ranges::max(search_radii);
  Eigen::AlignedBox3f box;
  for (const Eigen::Vector3f& point : points) box.extend(point);
  IndexList candidates;
  for (std::uint32_t index = 0; index < centers_.size(); ++index)
    if (box.squaredExteriorDistance(centers_[index]) <
            (radii_[index] + max_radius) * (radii_[index] + max_radius) &&
        !is_selected[cell_order_[index]])
      candidates.push_back(index);
  if (candidates.empty()) return {};
  const IndexList order = computeSpatialOrder(points);
  const Points ordered = gather(points, order);
  const PointTree tree(ordered);
  const auto compute_gaps = [&](const Points& queries) {  // <= 0 within a search radius
    const Neighbors found = tree.find(queries, 1);
    std::vector<float> gaps(queries.size());
    for (std::size_t i = 0; i < gaps.size(); ++i)
      gaps[i] = std::sqrt(found.squared_distances[i]) - search_radii[order[found.indices[i]]];
    return gaps;
  };
  IndexList cells;
  const std::vector<float> gaps = compute_gaps(gather(centers_, candidates));
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    if (gaps[i] > radii_[candidates[i]]) continue;
    const std::vector<float> point_gaps =
        compute_gaps(load_(getPointIndices({&cell_order_[candidates[i]], 1})));
    if (std::ranges::min(point_gaps) <= 0) cells.push_back(cell_order_[candidates[i]]);
  }
  return cells;
}

Chunk Chunks::getChunk(std::size_t begin, std::size_t end, HaloWidths halo, std::size_t max_count) const {
  constexpr std::size_t kCellsPerPoint = 8;
  constexpr std::size_t kCellBatchSize = 1024;
  const auto find_cell = [&](std::size_t start) {
    return std::ranges::lower_bound(starts_, start) - starts_.begin();
  };
  IndexList cells = makeIndexRange(find_cell(begin), find_cell(end));
  std::vector<bool> is_selected(centers_.size());
  for (const std::uint32_t cell : cells) is_selected[cell] = true;
  Chunk chunk{{}, {}, IndexList(end - begin), false};
  std::size_t visited_count = 0;
  const auto select_cell = [&](std::uint32_t cell) {
    if (is_selected[cell]) return;
    chunk.is_truncated = cells.size() >= max_count / kCellSize;
    if (chunk.is_truncated) return;
    is_selected[cell] = true;
    cells.push_back(cell);
  };
  const auto expand_halo = [&] {
    const std::size_t frontier_end = cells.size();
    for (; visited_count < frontier_end && cells.size() < centers_.size();
         visited_count = std::min(frontier_end, visited_count + kCellBatchSize)) {
      const Points points = load_(
          getPointIndices({&cells[visited_count], std::min(kCellBatchSize, frontier_end - visited_count)}));
      const Neighbors nearest = tree_.find(points, std::min(kCellsPerPoint, centers_.size()));
      for (const std::int32_t index : nearest.indices) select_cell(cell_order_[index]);
      if (chunk.is_truncated) return;
      for (const auto& [octave, group] : groupBySearchRadius(points, nearest))
        for (const std::uint32_t cell : findOverlappingCells(group.first, group.second, is_selected))
          select_cell(cell);
    }
    std::sort(cells.data() + frontier_end, cells.data() + cells.size());
  };
  for (int hops = 0; hops < halo.inner && !chunk.is_truncated; ++hops) expand_halo();
  const std::size_t inner_count = getPointIndices(cells).size();
  for (int hops = 0; hops < halo.outer && !chunk.is_truncated; ++hops) expand_halo();

  const IndexList indices = getPointIndices(cells);  // core, inner halo, outer halo
  const Points points = load_(indices);
  const IndexList order = computeSpatialOrder(points);
  chunk.members = gather(indices, order);
  for (std::uint32_t index = 0; index < order.size(); ++index) {
    if (order[index] < end - begin) chunk.core[order[index]] = index;
    if (order[index] < inner_count) chunk.inner.push_back(index);
  }
  if (inner_count < indices.size())
    chunk.inner = gather(chunk.inner, computeSpatialOrder(gather(points, gather(order, chunk.inner))));
  return chunk;
}

}  // namespace pcl::learned
