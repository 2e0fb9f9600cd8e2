#include "surface/piecewise_surface.h"

#include "geometry/crease_angle.h"

namespace pcl::learned {
namespace {

/// Enough to span the voids of a random sample up to the next face.
constexpr std::size_t kAnchorsPerQuery = 40;

/// The labeled points with a well-supported fit, and the points with no such neighbor, as in foliage.
IndexList selectAnchors(const Proxy& proxy, const LocalFits& fits, std::span<const std::uint32_t> labels) {
  constexpr float kMinSupport = 0.15F;  // see LocalFits::getSupport
  const auto is_reliable = [&](std::size_t i) { return labels[i] != 0 && fits.getSupport(i) > kMinSupport; };
  IndexList anchors;
  for (std::uint32_t i = 0; i < proxy.size(); ++i)
    if (is_reliable(i) || std::ranges::none_of(proxy.neighbors[i], is_reliable)) anchors.push_back(i);
  return gather(anchors, computeSpatialOrder(gather(proxy.sharp.positions, anchors)));
}

}  // namespace

PiecewiseSurface::PiecewiseSurface(const Proxy& proxy, const LocalFits& fits,
                                   std::span<const std::uint32_t> labels)
    : proxy_(proxy),
      fits_(fits),
      labels_(labels),
      anchors_(selectAnchors(proxy, fits, labels)),
      anchor_positions_(gather(proxy.sharp.positions, anchors_)),
      anchor_tree_(anchor_positions_) {}

LocalFaces PiecewiseSurface::computeLocalFaces(const Eigen::Vector3f& query, const Neighbors& neighbors,
                                               std::size_t row) const {
  constexpr std::size_t kBlendedAnchorCount = 8;
  constexpr float kBlendArea = 1.5F;  // square spacings
  struct Blend {
    Eigen::Vector3f normal_sum = Eigen::Vector3f::Zero();
    float height_sum = 0;
    float weight_sum = 0;
    float min_squared_distance = 0;
  };
  LocalFaces result;
  auto& faces = result.faces;
  result.spacing = proxy_.spacing[anchors_[neighbors.getIndices(row)[0]]];
  std::array<Blend, LocalFaces::kMaxFaceCount> blends;
  for (std::size_t k = 0; k < std::min(kAnchorsPerQuery, anchors_.size()); ++k) {
    const std::uint32_t anchor = anchors_[neighbors.getIndices(row)[k]];
    const float squared_distance = neighbors.getSquaredDistances(row)[k] / (result.spacing * result.spacing);
    const auto add_anchor = [&](LocalFace& face) {
      if (face.anchors.size() < LocalFace::kMaxAnchorCount)
        face.anchors.push_back(proxy_.sharp.positions[anchor]);
    };
    // Later anchors would have a negligible weight, and only give the face's extent.
    const auto complete_face = std::ranges::find_if(faces, [&](const LocalFace& face) {
      return face.label == labels_[anchor] && face.anchors.size() >= kBlendedAnchorCount &&
             proxy_.sharp.normals[face.nearest_anchor].dot(proxy_.sharp.normals[anchor]) > kCreaseCosine;
    });
    if (complete_face != faces.end()) {
      add_anchor(*complete_face);
      continue;
    }
    // A crease that fades out has two faces with the same label.
    const TangentPlane plane = fits_.computeTangentPlane(anchor, query);
    const auto is_same_face = [&](const LocalFace& face) {
      return face.label == labels_[anchor] && face.plane.normal.dot(plane.normal) > kCreaseCosine;
    };
    const std::size_t face_index = std::ranges::find_if(faces, is_same_face) - faces.begin();
    if (face_index == blends.size()) continue;
    Blend& blend = blends[face_index];
    if (face_index == faces.size()) {
      faces.push_back({plane, labels_[anchor], anchor, {}});
      blend.min_squared_distance = squared_distance;
    }
    add_anchor(faces[face_index]);
    const float weight =
        fits_.getSupport(anchor) * std::exp((blend.min_squared_distance - squared_distance) / kBlendArea);
    blend.normal_sum += weight * plane.normal;
    blend.height_sum += weight * plane.computeHeight(query);
    blend.weight_sum += weight;
  }
  for (std::size_t i = 0; i < faces.size(); ++i) {
    const Eigen::Vector3f normal = blends[i].normal_sum.normalized();
    faces[i].plane = {query - blends[i].height_sum / blends[i].weight_sum * normal, normal};
  }
  return result;
}

void PiecewiseSurface::visitLocalFaces(
    const Points& queries, const std::function<void(std::size_t, const LocalFaces&)>& visit) const {
  anchor_tree_.forEach(queries, kAnchorsPerQuery,
                       [&](std::size_t i, const Neighbors& neighbors, std::size_t row) {
                         visit(i, computeLocalFaces(queries[i], neighbors, row));
                       });
}

std::vector<ProjectionResult> PiecewiseSurface::projectPoints(const Points& queries,
                                                              const Points& normal_hints) const {
  std::vector<ProjectionResult> results(queries.size());
  visitLocalFaces(queries, [&](std::size_t i, const LocalFaces& faces) {
    results[i] =
        faces.projectPoint(queries[i], normal_hints.empty() ? Eigen::Vector3f::Zero() : normal_hints[i]);
  });
  return results;
}

}  // namespace pcl::learned
