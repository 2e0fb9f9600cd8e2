#pragma once

#include <pcl/learned/signed_distance_field.h>

#include <deque>

#include "cloud/sites.h"
#include "geometry/oriented_points.h"
#include "geometry/point_tree.h"

namespace pcl::learned {

/// The signed distance field of a denoised cloud, blended from the tangent planes of the nearest points.
class BlendedField final : public SignedDistanceField {
 public:
  explicit BlendedField(unsigned threads) : threads_(threads) {}

  /// `surface` is in spatial order, and has at least `kBlendNeighborCount` points.
  void addSite(const LocalTransform& transform, OrientedPoints surface);
  bool isEmpty() const { return sites_.empty(); }

  std::vector<FieldSample> evaluate(const std::vector<Eigen::Vector3d>& queries) const override;

 private:
  struct SiteField {
    SiteField(LocalTransform transform, OrientedPoints surface)
        : transform(std::move(transform)), surface(std::move(surface)) {}

    LocalTransform transform;
    OrientedPoints surface;
    PointTree tree{surface.positions};
  };

  std::deque<SiteField> sites_;  // never relocates an element, whose tree refers to it
  std::vector<Eigen::AlignedBox3d> boxes_;
  unsigned threads_;
};

}  // namespace pcl::learned
