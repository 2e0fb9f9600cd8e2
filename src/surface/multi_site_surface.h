#pragma once

#include <pcl/PolygonMesh.h>
#include <pcl/learned/sharp_surface.h>

#include "surface/site_surface.h"

namespace pcl::learned {

/// The reconstructions of all sites of a cloud, as one surface in the cloud's coordinates.
class MultiSiteSurface final : public SharpSurface {
 public:
  /// `sites` is not empty. Sets their `global_labels`.
  MultiSiteSurface(std::vector<std::shared_ptr<SiteSurface>> sites, const Records& input,
                   unsigned thread_count);

  std::vector<Projection> project(const std::vector<Eigen::Vector3d>& queries) const override;

  Skeleton buildSkeleton() const;
  PatchGraph buildPatchGraph() const;
  /// One for each input record.
  std::vector<MLSResult> computeWorldFits() const;
  PolygonMesh buildMesh(unsigned thread_count) const;

 private:
  void assignGlobalLabels();

  std::vector<std::shared_ptr<SiteSurface>> sites_;
  std::vector<Eigen::AlignedBox3d> site_bounds_;
  std::size_t patch_count_ = 0;
  std::size_t record_count_;
  std::uint8_t coordinate_type_;
  unsigned thread_count_;
};

}  // namespace pcl::learned
