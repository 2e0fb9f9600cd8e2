#pragma once

#include <boost/container/static_vector.hpp>

#include <optional>

#include "surface/local_fits.h"

namespace pcl::learned {

/// The planar approximation of a patch near a query, blended from the fits of nearby points, its anchors.
struct LocalFace {
  static constexpr std::size_t kMaxAnchorCount = 14;

  float computeAnchorDistance(const Eigen::Vector3f& point) const;

  TangentPlane plane;
  std::uint32_t label;
  std::uint32_t nearest_anchor;                                               // an index in the proxy
  boost::container::static_vector<Eigen::Vector3f, kMaxAnchorCount> anchors;  // nearest first
};

/// The point of the surface that is closest to a query.
struct ProjectionResult {
  Eigen::Vector3f point;
  Eigen::Vector3f normal;
  float signed_distance;
  std::uint32_t label;
  std::uint32_t anchor;
  bool is_on_crease;
  Eigen::Vector3f unclipped_point;  // the projection onto a face's plane; equals `point` off a crease
};

/// The point closest to `query` on the line where planes `a` and `b` intersect; none if they are nearly
/// parallel.
std::optional<Eigen::Vector3f> intersectPlanes(const TangentPlane& a, const TangentPlane& b,
                                               const Eigen::Vector3f& query);

/// The faces around one query, each clipped where it intersects another (the paper's section 6.3).
struct LocalFaces {
  static constexpr std::size_t kMaxFaceCount = 6;

  /// The face, other than `excluded`, whose crease with `face` the point is farthest beyond, by more than
  /// `tolerance`.
  std::optional<std::size_t> findClippingFace(std::size_t face, std::size_t excluded,
                                              const Eigen::Vector3f& point, float tolerance) const;

  /// A nonzero `normal_hint` excludes the far side of a thin wall.
  ProjectionResult projectPoint(const Eigen::Vector3f& query, const Eigen::Vector3f& normal_hint) const;

  boost::container::static_vector<LocalFace, kMaxFaceCount> faces;  // never empty, nearest first
  float spacing;

 private:
  struct ClipResult {
    float overshoot;     // the distance beyond the crease; negative on the face
    bool is_straddling;  // the face lies on both sides of the other's plane
  };

  ClipResult computeClip(std::size_t face, std::size_t other, const Eigen::Vector3f& point) const;
  ProjectionResult projectOntoFace(std::size_t face, const Eigen::Vector3f& query) const;
};

}  // namespace pcl::learned
