// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <pcl/types.h>

#include <Eigen/Core>

#include <cstdint>
#include <memory>
#include <vector>

namespace pcl::learned {

/** \brief The feature curves of a surface: polylines along its creases.
 * \ingroup surface
 */
struct Skeleton {
  /** \brief The vertices of all curves, in the cloud's coordinates. */
  std::vector<Eigen::Vector3d> vertices;
  /** \brief The indices in `vertices` of each curve. Curves that meet share a corner's vertex, a loop ends on
   * its first vertex, and a crease that fades out has a free end. */
  std::vector<Indices> curves;
  /** \brief The indices of the vertices at which curves branch or turn sharply. */
  Indices corners;
};

/** \brief The topology of a surface: its patches, the feature curves between them, and their corners.
 *
 * It has the vertices and segments of the Skeleton. A curve has one patch on each side over its whole length,
 * so it also ends, in a corner, where an adjacent patch changes. An open border has no curve. All lists of
 * incident elements are ascending and have no duplicates.
 *
 * \ingroup surface
 */
struct PatchGraph {
  /** \brief The corner index of a free end, and of both ends of a loop without a corner. */
  static constexpr index_t kNoCorner = -1;

  /** \brief A smooth region of the surface. */
  struct Patch {
    /** \brief The label of its points: its index in PatchGraph::patches plus one. */
    std::uint32_t label = 0;
    /** \brief The indices in PatchGraph::curves of the curves that bound it or lie inside it. */
    Indices curves;
    /** \brief The indices in PatchGraph::corners of the corners of those curves. */
    Indices corners;
  };

  /** \brief A directed feature curve. Left and right are as seen from the side to which the normals of
   * SharpSurface::project point. They are the same patch for a crease that fades out inside it. */
  struct Curve {
    /** \brief At least two indices in PatchGraph::vertices. A loop ends on its first vertex. */
    Indices vertices;
    /** \brief The index in PatchGraph::patches of the patch on its left. */
    index_t left_patch = 0;
    /** \brief The index in PatchGraph::patches of the patch on its right. */
    index_t right_patch = 0;
    /** \brief The index in PatchGraph::corners of its first vertex, or kNoCorner. */
    index_t start_corner = kNoCorner;
    /** \brief The index in PatchGraph::corners of its last vertex, or kNoCorner. */
    index_t end_corner = kNoCorner;
  };

  /** \brief A vertex at which curves meet. */
  struct Corner {
    /** \brief Its index in PatchGraph::vertices. */
    index_t vertex = 0;
    /** \brief The indices in PatchGraph::curves of the curves that start or end here. */
    Indices curves;
    /** \brief The indices in PatchGraph::patches of the patches beside those curves. */
    Indices patches;
  };

  /** \brief The vertices of all curves, in the cloud's coordinates. */
  std::vector<Eigen::Vector3d> vertices;
  /** \brief Largest first, as in SurfaceCore::getPatches. */
  std::vector<Patch> patches;
  /** \brief The curves of all patches. */
  std::vector<Curve> curves;
  /** \brief The corners of all curves. */
  std::vector<Corner> corners;
};

/** \brief The closest point of a surface to a query.
 * \ingroup surface
 */
struct Projection {
  /** \brief In the cloud's coordinates. */
  Eigen::Vector3d position;
  /** \brief The unit normal. On a crease it is that of one adjacent patch. */
  Eigen::Vector3f normal;
  /** \brief 1 on a crease, falling linearly to 0 at about two point spacings. */
  float sharpness;
  /** \brief The patch's label, or 0 on a crease or outside all patches. */
  std::uint32_t label;
};

/** \brief A reconstructed surface, for queries within a few point spacings of it. It is thread-safe.
 * \ingroup surface
 */
class SharpSurface {
 public:
  using ConstPtr = std::shared_ptr<const SharpSurface>;

  virtual ~SharpSurface() = default;

  /** \brief Project points onto the surface, in parallel.
   * \param[in] queries points in the cloud's coordinates
   * \return the projection of each query; NaN for a query that is not finite
   */
  virtual std::vector<Projection> project(const std::vector<Eigen::Vector3d>& queries) const = 0;

  /** \brief Project one point onto the surface.
   * \param[in] query a point in the cloud's coordinates
   * \return its projection; NaN if it is not finite
   */
  Projection project(const Eigen::Vector3d& query) const {
    return project(std::vector<Eigen::Vector3d>{query}).front();
  }

  /** \brief Evaluate the sharpness field.
   * \param[in] query a point in the cloud's coordinates
   * \return the sharpness at its projection, in [0, 1]; NaN if it is not finite
   */
  float sharpness(const Eigen::Vector3d& query) const { return project(query).sharpness; }
};

}  // namespace pcl::learned
