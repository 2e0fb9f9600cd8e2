#pragma once

#include <span>

#include "surface/local_faces.h"

namespace pcl::learned {

/// The piecewise smooth surface that the one-sided fits of the labeled points define.
class PiecewiseSurface {
 public:
  /// The arguments must outlive the object.
  PiecewiseSurface(const Proxy& proxy, const LocalFits& fits, std::span<const std::uint32_t> labels);
  PiecewiseSurface(const PiecewiseSurface&) = delete;
  PiecewiseSurface& operator=(const PiecewiseSurface&) = delete;

  /// Calls `visit(query index, faces)` in parallel. It is fastest for queries in spatial order.
  void visitLocalFaces(const Points& queries,
                       const std::function<void(std::size_t, const LocalFaces&)>& visit) const;

  /// `normal_hints` is empty, or holds an approximate normal for each query.
  std::vector<ProjectionResult> projectPoints(const Points& queries, const Points& normal_hints = {}) const;

 private:
  LocalFaces computeLocalFaces(const Eigen::Vector3f& query, const Neighbors& neighbors,
                               std::size_t row) const;

  const Proxy& proxy_;
  const LocalFits& fits_;
  std::span<const std::uint32_t> labels_;
  IndexList anchors_;
  Points anchor_positions_;
  PointTree anchor_tree_;
};

}  // namespace pcl::learned
