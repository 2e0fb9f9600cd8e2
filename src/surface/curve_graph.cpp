#include "surface/curve_graph.h"

#include <ranges>

#include "surface/junctions.h"

namespace pcl::learned {
namespace {

/// Vertices and undirected links, before they are grouped into curves.
struct CurveAdjacency {
  struct Link {
    std::uint32_t target;
    PatchPair patches;  // for the direction toward `target`
  };

  std::uint32_t addVertex(const Eigen::Vector3f& point, float local_spacing, bool junction) {
    points.push_back(point);
    spacing.push_back(local_spacing);
    links.emplace_back();
    is_junction.push_back(junction);
    return points.size() - 1;
  }
  void addLink(std::uint32_t from, std::uint32_t to, const PatchPair& patches) {
    if (from == to || std::ranges::contains(links[from], to, &Link::target)) return;
    links[from].push_back({to, patches});
    links[to].push_back({from, patches.getReversed()});
  }
  /// `from` and `to` must be linked.
  PatchPair getPatches(std::uint32_t from, std::uint32_t to) const {
    return std::ranges::find(links[from], to, &Link::target)->patches;
  }
  void removePath(const IndexList& path) {
    for (std::size_t i = 1; i < path.size(); ++i) {
      std::erase_if(links[path[i - 1]], [&](const Link& link) { return link.target == path[i]; });
      std::erase_if(links[path[i]], [&](const Link& link) { return link.target == path[i - 1]; });
    }
  }

  /// Whether the curves branch or turn sharply at `vertex`.
  bool isCorner(std::uint32_t vertex) const {
    constexpr float kStraightCosine = -0.8F;  // a turn of 37 degrees
    if (links[vertex].size() != 2 || !is_junction[vertex]) return links[vertex].size() > 2;
    const auto get_direction = [&](int k) -> Eigen::Vector3f {
      return (points[links[vertex][k].target] - points[vertex]).normalized();
    };
    return get_direction(0).dot(get_direction(1)) > kStraightCosine;
  }
  /// Whether `vertex` is a corner, or an adjacent patch changes there.
  bool isBoundaryCorner(std::uint32_t vertex) const {
    return isCorner(vertex) ||
           (links[vertex].size() == 2 && !links[vertex][0].patches.hasSameLabels(links[vertex][1].patches));
  }
  using CornerPredicate = bool (CurveAdjacency::*)(std::uint32_t) const;

  /// Follows the link from `first` to `second` up to a corner, a free end, or `first` again.
  IndexList tracePath(std::uint32_t first, std::uint32_t second, CornerPredicate is_corner) const {
    IndexList path = {first, second};
    while (path.back() != first && links[path.back()].size() == 2 && !(this->*is_corner)(path.back())) {
      const std::vector<Link>& next = links[path.back()];
      path.push_back(next[next[0].target == path[path.size() - 2] ? 1 : 0].target);
    }
    return path;
  }

  Points points;
  std::vector<float> spacing;
  std::vector<std::vector<Link>> links;
  std::vector<bool> is_junction;
};

/// The more frequent of the two orientations in `pairs`, which is not empty and has one set of labels.
PatchPair findMajorityOrientation(std::ranges::random_access_range auto&& pairs) {
  const PatchPair first = pairs[0];
  return 2 * std::ranges::count(pairs, first) >= std::ranges::ssize(pairs) ? first : first.getReversed();
}

CurveAdjacency buildCurveAdjacency(std::vector<CreaseChain> chains) {
  constexpr float kMinJunctionDistance = 0.8F;  // spacings; closer samples are removed
  CurveAdjacency adjacency;
  std::vector<std::optional<std::uint32_t>> end_vertices(2 * chains.size());
  for (const Junction& junction : findJunctions(chains)) {
    const std::uint32_t vertex =
        adjacency.addVertex(junction.point, getEndSample(chains, junction.ends[0]).spacing, true);
    for (const std::size_t end : junction.ends) end_vertices[end] = vertex;
  }
  for (std::size_t chain = 0; chain < chains.size(); ++chain) {
    std::deque<CreaseSample>& samples = chains[chain].samples;
    const PatchPair patches =
        findMajorityOrientation(samples | std::views::transform(&CreaseSample::patches));
    const auto is_too_close = [&](std::size_t end) {
      const std::optional<std::uint32_t> vertex = end_vertices[end];
      if (!vertex || samples.empty()) return false;
      const CreaseSample sample = getEndSample(chains, end);
      return (adjacency.points[*vertex] - sample.point).dot(sample.tangent) <
             kMinJunctionDistance * sample.spacing;
    };
    while (is_too_close(2 * chain)) samples.pop_front();
    while (is_too_close(2 * chain + 1)) samples.pop_back();
    IndexList path;
    if (const auto vertex = end_vertices[2 * chain]) path.push_back(*vertex);
    for (const CreaseSample& sample : samples)
      path.push_back(adjacency.addVertex(sample.point, sample.spacing, false));
    if (const auto vertex = end_vertices[2 * chain + 1]) path.push_back(*vertex);
    if (chains[chain].is_closed) path.push_back(path.front());
    for (std::size_t i = 1; i < path.size(); ++i) adjacency.addLink(path[i - 1], path[i], patches);
  }
  return adjacency;
}

/// Removes the short curves that have a free end.
void pruneShortBranches(CurveAdjacency& adjacency) {
  constexpr float kMaxPrunedLength = 3.5F;  // spacings
  constexpr std::size_t kMaxPrunedVertexCount = 4;
  for (std::uint32_t end = 0; end < adjacency.points.size(); ++end) {
    if (adjacency.links[end].size() != 1) continue;
    const IndexList path =
        adjacency.tracePath(end, adjacency.links[end][0].target, &CurveAdjacency::isCorner);
    if (path.size() > kMaxPrunedVertexCount ||
        (adjacency.points[path.back()] - adjacency.points[end]).norm() >
            kMaxPrunedLength * adjacency.spacing[end])
      continue;
    adjacency.removePath(path);
  }
}

/// Extends each free end that points at a nearby curve to that curve.
void closeCurveGaps(CurveAdjacency& adjacency) {
  constexpr std::size_t kCandidateCount = 24;
  constexpr float kMaxGapLength = 4.5F;      // spacings
  constexpr float kMaxLateralOffset = 1.5F;  // spacings
  constexpr float kLateralCostFactor = 2;    // relative to the length
  constexpr float kEndVertexBonus = 3;       // spacings; favors a branch vertex or another free end
  const Points& points = adjacency.points;
  const std::size_t candidate_count = std::min(kCandidateCount, points.size());
  const Neighbors neighbors = findNearestNeighbors(points, points, candidate_count);
  for (std::uint32_t end = 0; end < points.size(); ++end) {
    if (adjacency.links[end].size() != 1) continue;
    const CurveAdjacency::Link inward_link = adjacency.links[end][0];
    const Eigen::Vector3f direction = (points[end] - points[inward_link.target]).normalized();
    std::optional<std::uint32_t> best;
    float min_cost = std::numeric_limits<float>::infinity();
    for (std::size_t k = 1; k < candidate_count; ++k) {
      const auto other = static_cast<std::uint32_t>(neighbors.getIndices(end)[k]);
      const Eigen::Vector3f offset = (points[other] - points[end]) / adjacency.spacing[end];
      const float lateral = offset.cross(direction).norm();
      if (adjacency.links[other].empty() || offset.dot(direction) < 0 || offset.norm() > kMaxGapLength ||
          lateral > kMaxLateralOffset)
        continue;
      const float cost = offset.norm() + kLateralCostFactor * lateral -
                         (adjacency.links[other].size() != 2 ? kEndVertexBonus : 0);
      if (cost < min_cost) best = other, min_cost = cost;
    }
    if (best) adjacency.addLink(end, *best, inward_link.patches.getReversed());
  }
}

/// Groups all links into curves that end at the vertices that satisfy `is_corner`.
CurveSet traceCurves(const CurveAdjacency& adjacency, CurveAdjacency::CornerPredicate is_corner) {
  CurveSet result;
  CurveAdjacency remaining = adjacency;
  for (std::uint32_t start = 0; start < adjacency.points.size(); ++start)
    if ((adjacency.*is_corner)(start)) result.corners.push_back(start);
  for (const bool is_loop_pass : {false, true}) {
    for (std::uint32_t start = 0; start < adjacency.points.size(); ++start) {
      if (!is_loop_pass && adjacency.links[start].size() != 1 && !(adjacency.*is_corner)(start)) continue;
      while (!remaining.links[start].empty()) {
        result.curves.push_back(adjacency.tracePath(start, remaining.links[start][0].target, is_corner));
        remaining.removePath(result.curves.back());
      }
    }
  }
  return result;
}

PatchPair findCurvePatches(const CurveAdjacency& adjacency, const IndexList& curve) {
  std::vector<PatchPair> pairs;
  for (std::size_t i = 1; i < curve.size(); ++i)
    pairs.push_back(adjacency.getPatches(curve[i - 1], curve[i]));
  return findMajorityOrientation(pairs);
}

/// Sets `graph.vertices` to the linked vertices of `adjacency`, and renumbers the curves and corners.
void compactVertices(const CurveAdjacency& adjacency, CurveGraph& graph) {
  IndexList new_indices(adjacency.points.size());
  for (std::uint32_t i = 0; i < adjacency.points.size(); ++i) {
    new_indices[i] = graph.vertices.size();
    if (!adjacency.links[i].empty()) graph.vertices.push_back(adjacency.points[i]);
  }
  for (CurveSet* set : {&graph.features, &graph.boundaries}) {
    for (IndexList& curve : set->curves) curve = gather(new_indices, curve);
    set->corners = gather(new_indices, set->corners);
  }
}

}  // namespace

std::vector<Segment> CurveGraph::collectSegments() const {
  std::vector<Segment> segments;
  for (const IndexList& curve : features.curves)
    for (std::size_t i = 1; i < curve.size(); ++i)
      segments.push_back({vertices[curve[i - 1]], vertices[curve[i]]});
  return segments;
}

CurveGraph buildCurveGraph(std::vector<CreaseChain> chains) {
  if (chains.empty()) return {};
  CurveAdjacency adjacency = buildCurveAdjacency(std::move(chains));
  pruneShortBranches(adjacency);
  closeCurveGaps(adjacency);
  CurveGraph graph;
  graph.features = traceCurves(adjacency, &CurveAdjacency::isCorner);
  graph.boundaries = traceCurves(adjacency, &CurveAdjacency::isBoundaryCorner);
  for (const IndexList& curve : graph.boundaries.curves)
    graph.boundary_patches.push_back(findCurvePatches(adjacency, curve));
  compactVertices(adjacency, graph);
  return graph;
}

}  // namespace pcl::learned
