#include "surface/local_faces.h"

namespace pcl::learned {

float LocalFace::computeAnchorDistance(const Eigen::Vector3f& point) const {
  float min_squared_distance = std::numeric_limits<float>::infinity();
  for (const Eigen::Vector3f& anchor : anchors)
    min_squared_distance = std::min(min_squared_distance, (anchor - point).squaredNorm());
  return std::sqrt(min_squared_distance);
}

std::optional<Eigen::Vector3f> intersectPlanes(const TangentPlane& a, const TangentPlane& b,
                                               const Eigen::Vector3f& query) {
  constexpr float kParallelCosine = 0.96F;  // 16 degrees
  const float cosine = a.normal.dot(b.normal);
  if (std::abs(cosine) > kParallelCosine) return std::nullopt;
  const float height_a = a.computeHeight(query);
  const float height_b = b.computeHeight(query);
  return query - ((height_a - cosine * height_b) * a.normal + (height_b - cosine * height_a) * b.normal) /
                     (1 - cosine * cosine);
}

LocalFaces::ClipResult LocalFaces::computeClip(std::size_t face, std::size_t other,
                                               const Eigen::Vector3f& point) const {
  constexpr float kMinStraddleDepth = 0.45F;  // spacings
  if (!intersectPlanes(faces[face].plane, faces[other].plane, point)) return {-spacing, false};
  const auto compute_height_range = [&](const LocalFace& source, const LocalFace& reference) {
    Eigen::AlignedBox1f range(Eigen::Matrix<float, 1, 1>::Zero());
    for (const Eigen::Vector3f& anchor : source.anchors)
      range.extend(Eigen::Matrix<float, 1, 1>(
          reference.plane.computeHeight(anchor - source.plane.computeHeight(anchor) * source.plane.normal)));
    return range;
  };
  const float sine = faces[face].plane.normal.cross(faces[other].plane.normal).norm();
  const Eigen::AlignedBox1f heights = compute_height_range(faces[face], faces[other]);
  const bool is_straddling =
      std::min(heights.max()[0], -heights.min()[0]) > kMinStraddleDepth * spacing * sine;
  // Each face lies above the other's plane at a concave crease, and below it at a convex one.
  const bool is_concave =
      (is_straddling ? compute_height_range(faces[other], faces[face]) : heights).center()[0] > 0;
  return {(is_concave ? -1 : 1) * faces[other].plane.computeHeight(point) / sine, is_straddling};
}

std::optional<std::size_t> LocalFaces::findClippingFace(std::size_t face, std::size_t excluded,
                                                        const Eigen::Vector3f& point, float tolerance) const {
  constexpr float kMaxAnchorOvershoot = 0.2F;  // spacings
  std::optional<std::size_t> clipping_face;
  float max_overshoot = tolerance;
  int straddled_count = 0;
  std::pair<float, std::size_t> min_straddled = {std::numeric_limits<float>::infinity(), face};
  for (std::size_t other = 0; other < faces.size(); ++other) {
    if (other == face) continue;
    const ClipResult clip = computeClip(face, other, point);
    if (clip.is_straddling) {
      ++straddled_count;
      min_straddled = std::min(min_straddled, {clip.overshoot, other});
    } else if (other != excluded && clip.overshoot > max_overshoot) {
      clipping_face = other, max_overshoot = clip.overshoot;
    }
  }
  // At a reflex corner, a point is outside the face only if it is beyond both straddled planes. A single
  // straddled face is curved, as in a hole, and clips unless the nearest anchor of `face` is beyond it too.
  const auto [overshoot, straddled_face] = min_straddled;
  if (straddled_count == 0 || overshoot <= max_overshoot || straddled_face == excluded) return clipping_face;
  if (straddled_count >= 2 || computeClip(face, straddled_face, faces[face].anchors.front()).overshoot <
                                  kMaxAnchorOvershoot * spacing)
    return straddled_face;
  return clipping_face;
}

ProjectionResult LocalFaces::projectOntoFace(std::size_t face, const Eigen::Vector3f& query) const {
  constexpr float kMinCornerSine = 0.25F;  // 14 degrees between a crease and the third plane
  const TangentPlane& first_plane = faces[face].plane;
  ProjectionResult result{.point = query - first_plane.computeHeight(query) * first_plane.normal,
                          .normal = first_plane.normal,
                          .signed_distance = 0,
                          .label = faces[face].label,
                          .anchor = faces[face].nearest_anchor,
                          .is_on_crease = false,
                          .unclipped_point = Eigen::Vector3f::Zero()};
  result.unclipped_point = result.point;
  Eigen::Vector3f pseudonormal = first_plane.normal;
  // All faces at a crease give the same point, so rounding decides among them in `projectPoint`. Taking the
  // nearest of their unclipped projections makes the result independent of that choice.
  const auto update_unclipped_point = [&](const TangentPlane& plane) {
    const Eigen::Vector3f on_plane = query - plane.computeHeight(query) * plane.normal;
    if ((on_plane - result.point).squaredNorm() < (result.unclipped_point - result.point).squaredNorm())
      result.unclipped_point = on_plane;
  };
  if (const auto second = findClippingFace(face, face, result.point, 0)) {
    const TangentPlane& second_plane = faces[*second].plane;
    result.point = *intersectPlanes(first_plane, second_plane, query);
    result.is_on_crease = true;
    pseudonormal += second_plane.normal;
    if (const auto third = findClippingFace(face, *second, result.point, 0)) {
      const TangentPlane& third_plane = faces[*third].plane;
      const Eigen::Vector3f tangent = first_plane.normal.cross(second_plane.normal).normalized();
      const float sine = tangent.dot(third_plane.normal);
      if (std::abs(sine) > kMinCornerSine) {
        result.point -= third_plane.computeHeight(result.point) / sine * tangent;
        pseudonormal += third_plane.normal;
        update_unclipped_point(third_plane);
      }
    }
    update_unclipped_point(second_plane);
  }
  result.signed_distance =
      std::copysign((query - result.point).norm(), pseudonormal.dot(query - result.point));
  return result;
}

ProjectionResult LocalFaces::projectPoint(const Eigen::Vector3f& query,
                                          const Eigen::Vector3f& normal_hint) const {
  constexpr float kFaceMargin = 1.5F;         // spacings beyond the anchors
  constexpr float kExtrapolationCost = 0.4F;  // per distance beyond the margin
  constexpr float kCreaseCost = 1e-3F;        // spacings; breaks ties in favor of a face's interior
  constexpr float kBackFaceCosine = -0.8F;    // 143 degrees
  constexpr float kBackFaceCost = 3;          // spacings
  ProjectionResult best{};
  float min_cost = std::numeric_limits<float>::infinity();
  for (std::size_t face = 0; face < faces.size(); ++face) {
    const ProjectionResult result = projectOntoFace(face, query);
    // A fit is unbounded, but its face is not. This term separates the two levels of a step.
    const float extrapolation =
        std::max(0.F, faces[face].computeAnchorDistance(result.point) - kFaceMargin * spacing);
    const float cost = std::abs(result.signed_distance) + kExtrapolationCost * extrapolation +
                       (result.is_on_crease ? kCreaseCost * spacing : 0) +
                       (result.normal.dot(normal_hint) < kBackFaceCosine ? kBackFaceCost * spacing : 0);
    if (face == 0 || cost < min_cost) std::tie(best, min_cost) = std::pair{result, cost};
  }
  return best;
}

}  // namespace pcl::learned
