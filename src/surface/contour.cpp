#include "surface/contour.h"

#include <unordered_map>
#include <utility>

#include "geometry/spatial_order.h"
#include "surface/mesh_editing.h"

namespace pcl::learned {
namespace {

/// A node of the lattice, or the cell of which it is the lowest corner.
using LatticeKey = std::uint64_t;
constexpr int kBitsPerAxis = 20;
constexpr int kHalfRange = 1 << (kBitsPerAxis - 1);  // cells

constexpr LatticeKey getAxisStride(int axis) { return LatticeKey{1} << (kBitsPerAxis * axis); }
constexpr LatticeKey getCornerKey(LatticeKey cell, int corner) {
  return cell + (corner & 1) * getAxisStride(0) + (corner >> 1 & 1) * getAxisStride(1) +
         (corner >> 2) * getAxisStride(2);
}

/// The corners of each face, counterclockwise from outside: low x, high x, low y, and so on.
constexpr std::array<std::array<int, 4>, 6> kCellFaces = {
    {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4}, {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}}};

/// Encodes the edge between corners `a` and `b` as its lower corner and its axis.
constexpr int getEdgeIndex(int a, int b) { return 3 * (a & b) + (a ^ b) / 2; }
constexpr int kEdgeIndexCount = 3 * 8;

constexpr std::uint32_t kNoVertex = std::numeric_limits<std::uint32_t>::max();

struct LatticeNode {
  FieldValue value{};
  std::array<std::uint32_t, 3> vertices = {kNoVertex, kNoVertex, kNoVertex};  // on the edge along each axis
  bool is_evaluated = false;
  bool is_cell_enqueued = false;
};

/// Stores nodes in blocks of 4 x 4 x 4, so that most accesses to an adjacent node need no hash lookup.
class SparseLattice {
 public:
  /// The reference stays valid.
  LatticeNode& operator[](LatticeKey key) {
    const LatticeKey offset = key & 3 * getCornerKey(0, 7);
    if (last_block_ == nullptr || key - offset != last_key_) last_block_ = &blocks_[last_key_ = key - offset];
    return (*last_block_)[(offset | offset >> (kBitsPerAxis - 2) | offset >> (2 * kBitsPerAxis - 4)) %
                          last_block_->size()];
  }

 private:
  using Block = std::array<LatticeNode, 64>;

  std::unordered_map<LatticeKey, Block> blocks_;
  LatticeKey last_key_ = 0;
  Block* last_block_ = nullptr;
};

class IsosurfaceExtractor {
 public:
  IsosurfaceExtractor(float cell_size, const BatchField& field) : cell_size_(cell_size), field_(field) {}

  TriangleMesh extractMesh(const Points& seeds) {
    constexpr int kRangeMargin = 64;  // cells by which the mesh may extend past a seed without key overflow
    for (const Eigen::Vector3f& seed : seeds) {
      const Eigen::Array3f coordinates = (seed / cell_size_).array().floor();
      if (coordinates.abs().maxCoeff() > kHalfRange - kRangeMargin) continue;
      const Eigen::Array<LatticeKey, 3, 1> node = (coordinates + kHalfRange).cast<LatticeKey>();
      enqueueCell(node.x() * getAxisStride(0) + node.y() * getAxisStride(1) + node.z() * getAxisStride(2));
    }
    while (!frontier_.empty()) {
      const std::vector<LatticeKey> cells = std::exchange(frontier_, {});
      evaluateCorners(cells);
      for (const LatticeKey cell : cells) polygonizeCell(cell);
    }
    return std::move(mesh_);
  }

 private:
  Eigen::Vector3f getNodePosition(LatticeKey node) const {
    const auto get_coordinate = [&](int axis) {
      return static_cast<float>(static_cast<int>(node >> (kBitsPerAxis * axis) & (2 * kHalfRange - 1)) -
                                kHalfRange);
    };
    return cell_size_ * Eigen::Vector3f(get_coordinate(0), get_coordinate(1), get_coordinate(2));
  }

  void enqueueCell(LatticeKey cell) {
    if (!std::exchange(lattice_[cell].is_cell_enqueued, true)) frontier_.push_back(cell);
  }

  void evaluateCorners(const std::vector<LatticeKey>& cells) {
    std::vector<FieldValue*> pending_values;
    Points positions;
    for (const LatticeKey cell : cells) {
      for (int corner = 0; corner < 8; ++corner) {
        LatticeNode& node = lattice_[getCornerKey(cell, corner)];
        if (std::exchange(node.is_evaluated, true)) continue;
        pending_values.push_back(&node.value);
        positions.push_back(getNodePosition(getCornerKey(cell, corner)));
      }
    }
    const IndexList order = computeSpatialOrder(positions);
    const std::vector<FieldValue> values = field_(gather(positions, order));
    for (std::size_t i = 0; i < order.size(); ++i) *pending_values[order[i]] = values[i];
  }

  std::uint32_t getOrAddVertex(LatticeKey cell, int edge, const std::array<LatticeNode*, 8>& corners) {
    const int low_corner = edge / 3;
    const int axis = edge % 3;
    std::uint32_t& vertex = corners[low_corner]->vertices[axis];
    if (vertex == kNoVertex) {
      const float low_distance = corners[low_corner]->value.distance;
      const float fraction =
          low_distance / (low_distance - corners[low_corner + (1 << axis)]->value.distance);
      vertex = mesh_.vertices.size();
      mesh_.vertices.emplace_back(getNodePosition(getCornerKey(cell, low_corner)) +
                                  cell_size_ * fraction * Eigen::Vector3f::Unit(axis));
    }
    return vertex;
  }

  void triangulateLoop(const IndexList& loop) {
    // A diagonal of a longer loop could lie in a face of the cell, where the adjacent cell might duplicate
    // it.
    constexpr std::size_t kMaxVertexCountForDiagonals = 5;
    if (loop.size() > kMaxVertexCountForDiagonals) return addTriangleFan(mesh_, loop);
    for (std::size_t i = 2; i < loop.size(); ++i) mesh_.triangles.push_back({loop[0], loop[i - 1], loop[i]});
  }

  void polygonizeCell(LatticeKey cell) {
    std::array<LatticeNode*, 8> corners{};
    for (int corner = 0; corner < 8; ++corner) corners[corner] = &lattice_[getCornerKey(cell, corner)];
    if (std::ranges::none_of(corners, [](const LatticeNode* node) { return node->value.is_supported; }))
      return;
    const auto is_inside = [&](int corner) { return corners[corner]->value.distance < 0; };
    std::array<int, kEdgeIndexCount> next_edges{};
    next_edges.fill(-1);
    for (int face = 0; face < 6; ++face) {
      const auto get_corner = [&](int i) { return kCellFaces[face][i % 4]; };
      for (int entry = 0; entry < 4; ++entry) {
        if (is_inside(get_corner(entry)) || !is_inside(get_corner(entry + 1))) continue;
        int last_inside = entry + 1;
        while (is_inside(get_corner(last_inside + 1))) ++last_inside;
        next_edges[getEdgeIndex(get_corner(entry), get_corner(entry + 1))] =
            getEdgeIndex(get_corner(last_inside), get_corner(last_inside + 1));
        enqueueCell(face % 2 == 0 ? cell - getAxisStride(face / 2) : cell + getAxisStride(face / 2));
      }
    }
    for (int first_edge = 0; first_edge < kEdgeIndexCount; ++first_edge) {
      if (next_edges[first_edge] < 0) continue;
      loop_.clear();
      for (int edge = first_edge; next_edges[edge] >= 0; edge = std::exchange(next_edges[edge], -1))
        loop_.push_back(getOrAddVertex(cell, edge, corners));
      triangulateLoop(loop_);
    }
  }

  float cell_size_;
  const BatchField& field_;
  SparseLattice lattice_;
  IndexList loop_;
  std::vector<LatticeKey> frontier_;
  TriangleMesh mesh_;
};

}  // namespace

TriangleMesh extractIsosurface(const Points& seeds, float cell_size, const BatchField& field) {
  return IsosurfaceExtractor(cell_size, field).extractMesh(seeds);
}

}  // namespace pcl::learned
