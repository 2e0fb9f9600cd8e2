#include "surface/meshing.h"

#include <set>

#include "base/statistics.h"
#include "geometry/parity_union_find.h"
#include "surface/contour.h"
#include "surface/crease_cutting.h"
#include "surface/mesh_editing.h"

namespace pcl::learned {
namespace {

/// The distance from each of `points` to the nearest proxy point, in spacings; infinite if that is not
/// selected.
std::vector<float> computePointDistances(const Reconstruction& model, const std::vector<bool>& is_selected,
                                         const Points& points, float cell_size) {
  constexpr float kMinSpacingInCells = 0.9F;  // the two sides of a thin wedge lower its estimated spacing
  constexpr float kMaxSpacingInCells = 3;     // the sparse parts of a scan must not fill millions of cells
  std::vector<float> distances(points.size());
  model.tree.forEach(points, 1, [&](std::size_t i, const Neighbors& nearest, std::size_t row) {
    distances[i] = is_selected[nearest.indices[row]]
                       ? std::sqrt(nearest.squared_distances[row]) /
                             std::clamp(model.proxy->spacing[nearest.indices[row]],
                                        kMinSpacingInCells * cell_size, kMaxSpacingInCells * cell_size)
                       : std::numeric_limits<float>::infinity();
  });
  return distances;
}

/// Each neighbor of an interior vertex precedes it in one triangle and follows it in another, so the hashes
/// cancel.
std::vector<bool> markBoundaryVertices(const TriangleMesh& mesh) {
  const auto hash_vertex = [](std::uint64_t vertex) {
    return (vertex * 0x9E3779B97F4A7C15U >> 29) * (vertex + 0xBF58476D1CE4E5B9U);
  };
  std::vector<std::uint64_t> hash_sums(mesh.vertices.size());
  for (const Triangle& triangle : mesh.triangles)
    for (int i = 0; i < 3; ++i)
      hash_sums[triangle[i]] += hash_vertex(triangle[(i + 1) % 3]) - hash_vertex(triangle[(i + 2) % 3]);
  return {hash_sums.begin(), hash_sums.end()};
}

/// Removes the triangles that extend past the points at an open border, and small connected components.
void trimMesh(TriangleMesh& mesh, const std::vector<float>& distances) {
  constexpr float kMaxSupportedDistance = 0.9F;  // spacings
  constexpr std::size_t kMinComponentSize = 40;  // supported vertices
  ParityUnionFind unsupported_components(mesh.vertices.size());
  ParityUnionFind components(mesh.vertices.size());
  for (const Triangle& triangle : mesh.triangles) {
    for (int i = 0; i < 3; ++i) {
      components.join(triangle[i], triangle[(i + 1) % 3]);
      if (std::min(distances[triangle[i]], distances[triangle[(i + 1) % 3]]) > kMaxSupportedDistance)
        unsupported_components.join(triangle[i], triangle[(i + 1) % 3]);
    }
  }
  const std::vector<bool> is_boundary = markBoundaryVertices(mesh);
  std::vector<bool> touches_boundary(distances.size());
  std::vector<std::size_t> component_sizes(distances.size());
  for (std::uint32_t i = 0; i < distances.size(); ++i) {
    if (is_boundary[i] && distances[i] > kMaxSupportedDistance)
      touches_boundary[unsupported_components.find(i).index] = true;
    component_sizes[components.find(i).index] += distances[i] <= kMaxSupportedDistance ? 1 : 0;
  }
  const auto is_past_border = [&](std::uint32_t vertex) -> bool {
    return touches_boundary[unsupported_components.find(vertex).index];
  };
  std::vector<bool> is_marked;
  is_marked.reserve(mesh.triangles.size());
  for (const Triangle& triangle : mesh.triangles)
    is_marked.push_back(component_sizes[components.find(triangle[0]).index] < kMinComponentSize ||
                        std::ranges::any_of(triangle, is_past_border));
  removeTriangles(mesh, is_marked);
}

/// Closes the holes whose vertices are all within `radius` of their centroid.
void fillSmallHoles(TriangleMesh& mesh, float radius) {
  const std::vector<bool> is_boundary = markBoundaryVertices(mesh);
  // Directed as in the missing triangles.
  std::set<std::pair<std::uint32_t, std::uint32_t>> boundary_edges;
  for (const Triangle& triangle : mesh.triangles)
    for (int i = 0; i < 3; ++i)
      if (const std::uint32_t from = triangle[i], to = triangle[(i + 1) % 3];
          is_boundary[from] && is_boundary[to] && boundary_edges.erase({from, to}) == 0)
        boundary_edges.emplace(to, from);
  const auto fill_if_small = [&](const IndexList& loop) {
    const Eigen::Vector3f centroid = computeLoopCentroid(mesh, loop);
    if (std::ranges::all_of(
            loop, [&](std::uint32_t vertex) { return (mesh.vertices[vertex] - centroid).norm() < radius; }))
      addTriangleFan(mesh, loop);
  };
  IndexList path;
  std::vector<bool> is_on_path(is_boundary.size());
  while (!boundary_edges.empty()) {
    if (path.empty()) is_on_path[path.emplace_back(boundary_edges.begin()->first)] = true;
    const auto edge = boundary_edges.lower_bound({path.back(), 0});
    if (edge == boundary_edges.end() || edge->first != path.back()) {
      is_on_path[path.back()] = false;
      path.pop_back();
      continue;
    }
    const std::uint32_t next = edge->second;
    boundary_edges.erase(edge);
    if (!is_on_path[next]) {
      is_on_path[path.emplace_back(next)] = true;
      continue;
    }
    const auto loop_start = std::ranges::find(path, next);
    fill_if_small({loop_start, path.end()});
    for (auto vertex = loop_start + 1; vertex != path.end(); ++vertex) is_on_path[*vertex] = false;
    path.erase(loop_start + 1, path.end());
  }
}

/// Laplacian smoothing with reprojection, which removes the lattice's slivers. Returns the vertex normals.
Points relaxMesh(TriangleMesh& mesh, const PiecewiseSurface& surface) {
  constexpr int kIterationCount = 2;
  constexpr float kWeightPerTriangle = 2.5F;  // for two neighbors: a step of 0.8 toward their centroid
  const std::vector<bool> is_boundary = markBoundaryVertices(mesh);
  Points normals(mesh.vertices.size());
  for (int iteration = 0; iteration < kIterationCount; ++iteration) {
    Points offset_sums(mesh.vertices.size(), Eigen::Vector3f::Zero());
    Points normal_hints = offset_sums;
    std::vector<float> weight_sums(mesh.vertices.size());
    for (const Triangle& triangle : mesh.triangles) {
      const Eigen::Vector3f& a = mesh.vertices[triangle[0]];
      const Eigen::Vector3f& b = mesh.vertices[triangle[1]];
      const Eigen::Vector3f& c = mesh.vertices[triangle[2]];
      for (const std::uint32_t vertex : triangle) {
        offset_sums[vertex] +=
            (a - mesh.vertices[vertex]) + (b - mesh.vertices[vertex]) + (c - mesh.vertices[vertex]);
        normal_hints[vertex] += (b - a).cross(c - a);
        weight_sums[vertex] += kWeightPerTriangle;
      }
    }
    for (std::size_t i = 0; i < offset_sums.size(); ++i) {
      if (!is_boundary[i]) mesh.vertices[i] += offset_sums[i] / weight_sums[i];
      normal_hints[i].normalize();
    }
    const std::vector<ProjectionResult> projections = surface.projectPoints(mesh.vertices, normal_hints);
    for (std::size_t i = 0; i < projections.size(); ++i) {
      mesh.vertices[i] = projections[i].point;
      normals[i] = projections[i].normal;
    }
  }
  return normals;
}

/// A seed on each side of each selected point: a surface in a lattice plane crosses only one of the two
/// cells.
Points makeContourSeeds(const Proxy& proxy, const std::vector<bool>& is_selected, float cell_size) {
  constexpr float kSeedOffset = 0.05F;  // cells
  Points seeds;
  for (std::size_t i = 0; i < is_selected.size(); ++i)
    for (const float offset : {-kSeedOffset, kSeedOffset})
      if (is_selected[i])
        seeds.emplace_back(proxy.sharp.positions[i] + offset * cell_size * proxy.sharp.normals[i]);
  return seeds;
}

}  // namespace

TriangleMesh buildSurfaceMesh(const Reconstruction& model, const std::vector<bool>& is_selected) {
  constexpr float kCellSize = 1.1F;       // median spacings
  constexpr float kMaxVoidRadius = 2.5F;  // spacings; above that of the voids in a random sample
  constexpr float kMaxHoleRadius = 3;     // cells
  const float cell_size = kCellSize * median(model.proxy->spacing);
  const auto evaluate_field = [&](const Points& nodes) {
    const std::vector<ProjectionResult> projections = model.surface->projectPoints(nodes);
    const std::vector<float> distances = computePointDistances(model, is_selected, nodes, cell_size);
    std::vector<FieldValue> values;
    values.reserve(nodes.size());
    for (std::size_t i = 0; i < nodes.size(); ++i)
      values.push_back({projections[i].signed_distance, distances[i] < kMaxVoidRadius});
    return values;
  };
  TriangleMesh mesh =
      extractIsosurface(makeContourSeeds(*model.proxy, is_selected, cell_size), cell_size, evaluate_field);
  trimMesh(mesh, computePointDistances(model, is_selected, mesh.vertices, cell_size));
  fillSmallHoles(mesh, kMaxHoleRadius * cell_size);
  const Points normals = relaxMesh(mesh, *model.surface);
  cutAlongCreases(mesh, normals, model.curve_graph, model.curve_index, cell_size);
  return mesh;
}

}  // namespace pcl::learned
