#include "surface/patch_graph.h"

namespace pcl::learned {
namespace {

/// Returns the index of the first appended vertex.
std::size_t appendWorldVertices(const Points& points, const LocalTransform& transform,
                                std::vector<Eigen::Vector3d>& vertices) {
  const std::size_t offset = vertices.size();
  for (const Eigen::Vector3f& point : points) vertices.push_back(transform.toWorld(point));
  return offset;
}

void insertSortedUnique(Indices& indices, index_t index) {
  const auto position = std::ranges::lower_bound(indices, index);
  if (position == indices.end() || *position != index) indices.insert(position, index);
}

/// Appends `curve`, and adds the incidences that it implies to its patches and corners.
void addBoundaryCurve(PatchGraph::Curve curve, PatchGraph& graph) {
  const auto curve_index = static_cast<index_t>(graph.curves.size());
  for (const index_t patch : {curve.left_patch, curve.right_patch}) {
    insertSortedUnique(graph.patches[patch].curves, curve_index);
    for (const index_t corner : {curve.start_corner, curve.end_corner}) {
      if (corner == PatchGraph::kNoCorner) continue;
      insertSortedUnique(graph.patches[patch].corners, corner);
      insertSortedUnique(graph.corners[corner].curves, curve_index);
      insertSortedUnique(graph.corners[corner].patches, patch);
    }
  }
  graph.curves.push_back(std::move(curve));
}

}  // namespace

void appendToSkeleton(const CurveGraph& site_curves, const LocalTransform& transform, Skeleton& skeleton) {
  const std::size_t offset = appendWorldVertices(site_curves.vertices, transform, skeleton.vertices);
  for (const IndexList& curve : site_curves.features.curves)
    skeleton.curves.push_back(offsetIndices(curve, offset));
  skeleton.corners.append_range(offsetIndices(site_curves.features.corners, offset));
}

void appendToPatchGraph(const CurveGraph& site_curves, const LocalTransform& transform,
                        const IndexList& global_labels, PatchGraph& graph) {
  const std::size_t offset = appendWorldVertices(site_curves.vertices, transform, graph.vertices);
  Indices vertex_corners(site_curves.vertices.size(), PatchGraph::kNoCorner);
  for (const std::uint32_t vertex : site_curves.boundaries.corners) {
    vertex_corners[vertex] = static_cast<index_t>(graph.corners.size());
    graph.corners.emplace_back().vertex = static_cast<index_t>(offset + vertex);
  }
  const auto get_patch_index = [&](std::uint32_t label) {
    return static_cast<index_t>(global_labels[label] - 1);
  };
  for (std::size_t i = 0; i < site_curves.boundaries.curves.size(); ++i) {
    const IndexList& vertices = site_curves.boundaries.curves[i];
    addBoundaryCurve({.vertices = offsetIndices(vertices, offset),
                      .left_patch = get_patch_index(site_curves.boundary_patches[i].left),
                      .right_patch = get_patch_index(site_curves.boundary_patches[i].right),
                      .start_corner = vertex_corners[vertices.front()],
                      .end_corner = vertex_corners[vertices.back()]},
                     graph);
  }
}

}  // namespace pcl::learned
