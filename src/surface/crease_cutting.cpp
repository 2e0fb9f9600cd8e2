#include "surface/crease_cutting.h"

#include <map>
#include <ranges>

#include "geometry/crease_angle.h"

namespace pcl::learned {
namespace {

using MeshEdge = std::pair<std::uint32_t, std::uint32_t>;
using SplitVertices = std::map<MeshEdge, std::uint32_t>;

/// Adds a vertex for each edge that crosses a crease.
SplitVertices splitEdges(TriangleMesh& mesh, const Points& normals, const SegmentIndex& curve_index,
                         float cell_size) {
  constexpr float kMinDistance = 1e-3F;      // cells; avoids a division by zero
  constexpr float kMaxDistanceSum = 4;       // cells, from both vertices to a curve
  constexpr float kMinSplitFraction = 0.1F;  // of the edge
  constexpr float kMaxSplitFraction = 0.9F;
  const Points curve_points = curve_index.findClosest(mesh.vertices);
  const auto get_distance = [&](std::uint32_t vertex) {
    return (curve_points[vertex] - mesh.vertices[vertex]).norm() + kMinDistance * cell_size;
  };
  SplitVertices splits;
  Points crossings;
  for (const Triangle& triangle : mesh.triangles) {
    for (int side = 0; side < 3; ++side) {
      const auto [a, b] = MeshEdge(std::minmax(triangle[side], triangle[(side + 1) % 3]));
      if (normals[a].dot(normals[b]) > kLocalCreaseCosine ||
          !(get_distance(a) + get_distance(b) < kMaxDistanceSum * cell_size))
        continue;
      if (splits.try_emplace({a, b}, mesh.vertices.size() + crossings.size()).second)
        crossings.push_back(Segment{mesh.vertices[a], mesh.vertices[b]}.at(std::clamp(
            get_distance(a) / (get_distance(a) + get_distance(b)), kMinSplitFraction, kMaxSplitFraction)));
    }
  }
  mesh.vertices.append_range(curve_index.findClosest(crossings));
  return splits;
}

/// Returns the vertices that it adds inside the triangles whose three edges are all split.
IndexList retriangulateSplits(TriangleMesh& mesh, const SplitVertices& splits) {
  IndexList center_vertices;
  std::vector<Triangle> triangles;
  for (const Triangle& triangle : mesh.triangles) {
    IndexList outline;
    std::size_t fan_apex = 0;
    for (int side = 0; side < 3; ++side) {
      outline.push_back(triangle[side]);
      const auto split = splits.find(std::minmax(triangle[side], triangle[(side + 1) % 3]));
      if (split == splits.end()) continue;
      fan_apex = outline.size();
      outline.push_back(split->second);
    }
    if (outline.size() == 6) {
      const Eigen::Vector3f centroid =
          (mesh.vertices[outline[1]] + mesh.vertices[outline[3]] + mesh.vertices[outline[5]]) / 3;
      center_vertices.push_back(mesh.vertices.size());
      mesh.vertices.push_back(centroid);
      for (std::size_t i = 0; i < 6; ++i)
        triangles.push_back({center_vertices.back(), outline[i], outline[(i + 1) % 6]});
      continue;
    }
    // A fan from one split vertex contains the edge to the other, along the crease.
    std::ranges::rotate(outline, outline.begin() + static_cast<std::ptrdiff_t>(fan_apex));
    for (std::size_t i = 2; i < outline.size(); ++i)
      triangles.push_back({outline[0], outline[i - 1], outline[i]});
  }
  mesh.triangles = std::move(triangles);
  return center_vertices;
}

/// Moves the nearest of `candidates` to each corner. Returns the corners that have no candidate in range.
Points snapToCorners(TriangleMesh& mesh, const IndexList& candidates, const Points& corners,
                     float cell_size) {
  constexpr float kSnapRadius = 3;  // cells
  if (candidates.empty() || corners.empty()) return corners;
  const Neighbors nearest = findNearestNeighbors(gather(mesh.vertices, candidates), corners, 1);
  Points unmatched_corners;
  for (std::size_t i = 0; i < corners.size(); ++i) {
    if (nearest.squared_distances[i] < kSnapRadius * kSnapRadius * cell_size * cell_size)
      mesh.vertices[candidates[nearest.indices[i]]] = corners[i];
    else
      unmatched_corners.push_back(corners[i]);
  }
  return unmatched_corners;
}

}  // namespace

void cutAlongCreases(TriangleMesh& mesh, const Points& normals, const CurveGraph& curve_graph,
                     const SegmentIndex& curve_index, float cell_size) {
  const SplitVertices splits = splitEdges(mesh, normals, curve_index, cell_size);
  const IndexList center_vertices = retriangulateSplits(mesh, splits);
  const Points unmatched_corners = snapToCorners(
      mesh, center_vertices, gather(curve_graph.vertices, curve_graph.features.corners), cell_size);
  snapToCorners(mesh, splits | std::views::values | std::ranges::to<IndexList>(), unmatched_corners,
                cell_size);
}

}  // namespace pcl::learned
