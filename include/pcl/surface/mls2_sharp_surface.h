// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <pcl/learned/surface_core.h>
#include <pcl/search/kdtree.h>
#include <pcl/surface/processing.h>
#include <pcl/surface/reconstruction.h>

namespace pcl {

/** \brief Reconstructs a surface with sharp creases, and computes its patches, feature curves and mesh.
 *
 * It is a drop-in replacement for pcl::MovingLeastSquares that needs neither a radius nor normals, with the
 * guarantees of pcl::SDFLearnedFilter. It also fills a float field `sharpness` of the output type, and a
 * field `label` unless the input type has one. The setters are in learned::SurfaceSettings, and the other
 * results in learned::SurfaceCore.
 *
 * After Raina et al., "MLS2: Sharpness Field Extraction Using CNN for Surface Reconstruction".
 *
 * \tparam PointInT the input point type, with x, y and z
 * \tparam PointOutT the output point type, which receives the fields that it shares with PointInT
 * \ingroup surface
 */
template <typename PointInT, typename PointOutT = PointInT>
class MLS2SharpSurface : public CloudSurfaceProcessing<PointInT, PointOutT>, public learned::SurfaceCore {
 public:
  using Ptr = shared_ptr<MLS2SharpSurface<PointInT, PointOutT>>;
  using ConstPtr = shared_ptr<const MLS2SharpSurface<PointInT, PointOutT>>;
  using KdTree = search::Search<PointInT>;
  using KdTreePtr = typename KdTree::Ptr;
  using NormalCloud = PointCloud<Normal>;
  using NormalCloudPtr = NormalCloud::Ptr;
  using PointCloudIn = PointCloud<PointInT>;
  using PointCloudInPtr = typename PointCloudIn::Ptr;
  using PointCloudInConstPtr = typename PointCloudIn::ConstPtr;
  using PointCloudOut = PointCloud<PointOutT>;
  using PointCloudOutPtr = typename PointCloudOut::Ptr;
  using PointCloudOutConstPtr = typename PointCloudOut::ConstPtr;

  /** \brief Replace the built-in search, which is faster, in the filter and the neighbor graph.
   * \param[in] method a search method, or null for the built-in one
   */
  void setSearchMethod(const KdTreePtr& method) { search_ = method; }
  /** \return the search method; null for the built-in one */
  KdTreePtr getSearchMethod() const { return search_; }

  /** \brief Set the points that the upsampling method DISTINCT_CLOUD projects.
   * \param[in] cloud points within a few point spacings of the surface
   */
  void setDistinctCloud(PointCloudInConstPtr cloud) { distinct_cloud_ = std::move(cloud); }
  /** \return the points that DISTINCT_CLOUD projects */
  PointCloudInConstPtr getDistinctCloud() const { return distinct_cloud_; }

  /** \brief Reconstruct the surface and project the input onto it.
   * \param[out] output the resulting points. On failure it is empty, or unchanged if it is the input.
   */
  void process(PointCloudOut& output) override { performProcessing(output); }

  /** \brief Reconstruct the surface and mesh it.
   * \param[out] mesh the resulting triangles; empty on failure
   */
  void reconstruct(PolygonMesh& mesh);

 protected:
  using PCLBase<PointInT>::input_;
  using PCLBase<PointInT>::indices_;
  using PCLBase<PointInT>::fake_indices_;

  void performProcessing(PointCloudOut& output) override;

 private:
  KdTreePtr search_;
  PointCloudInConstPtr distinct_cloud_;
};

/** \brief The specialization for clouds whose fields are known only at run time. It keeps every field, and
 * adds normals, `curvature`, `sharpness` and `label`. Input fields with these names become `input_curvature`,
 * `input_sharpness` and `input_label`.
 *
 * \ingroup surface
 */
template <>
class PCL_LEARNED_EXPORT MLS2SharpSurface<PCLPointCloud2, PCLPointCloud2> : public PCLBase<PCLPointCloud2>,
                                                                            public learned::SurfaceCore {
 public:
  using Ptr = shared_ptr<MLS2SharpSurface<PCLPointCloud2, PCLPointCloud2>>;
  using ConstPtr = shared_ptr<const MLS2SharpSurface<PCLPointCloud2, PCLPointCloud2>>;
  using KdTreePtr = search::Search<PointXYZ>::Ptr;

  /** \brief Replace the built-in search, which is faster, in the filter and the neighbor graph.
   * \param[in] method a search method, or null for the built-in one
   */
  void setSearchMethod(const KdTreePtr& method) { search_ = method; }
  /** \return the search method; null for the built-in one */
  KdTreePtr getSearchMethod() const { return search_; }

  /** \brief Set the points that the upsampling method DISTINCT_CLOUD projects.
   * \param[in] cloud points within a few point spacings of the surface
   */
  void setDistinctCloud(PCLPointCloud2ConstPtr cloud) { distinct_cloud_ = std::move(cloud); }
  /** \return the points that DISTINCT_CLOUD projects */
  PCLPointCloud2ConstPtr getDistinctCloud() const { return distinct_cloud_; }

  /** \brief Set the sensor position, which a PCLPointCloud2 does not store. Unlike setViewPoint, it applies
   * only if the cloud is a single scan.
   * \param[in] origin a position in the cloud's coordinates
   */
  void setSensorOrigin(const Eigen::Vector3d& origin) { sensor_origin_ = origin; }

  /** \brief Reconstruct the surface and project the input onto it.
   * \param[out] output the resulting points. On failure it is empty, or unchanged if it is the input.
   */
  void process(PCLPointCloud2& output);

  /** \brief Reconstruct the surface and mesh it.
   * \param[out] mesh the resulting triangles; empty on failure
   */
  void reconstruct(PolygonMesh& mesh);

 private:
  KdTreePtr search_;
  PCLPointCloud2ConstPtr distinct_cloud_;
  Eigen::Vector3d sensor_origin_ = Eigen::Vector3d::Zero();
};

/** \brief Adapts pcl::MLS2SharpSurface to the interface pcl::SurfaceReconstruction.
 * \tparam PointT the point type of the input and of the mesh vertices
 * \ingroup surface
 */
template <typename PointT>
class MLS2Reconstruction : public SurfaceReconstruction<PointT> {
 public:
  using Ptr = shared_ptr<MLS2Reconstruction<PointT>>;
  using ConstPtr = shared_ptr<const MLS2Reconstruction<PointT>>;

  MLS2Reconstruction() { this->check_tree_ = false; }

  /** \brief Get the underlying reconstruction.
   * \return the object that holds the options, the results and the error
   */
  MLS2SharpSurface<PointT, PointT>& getSurface() { return surface_; }

  using SurfaceReconstruction<PointT>::reconstruct;
  /** \brief Reconstruct the surface and mesh it. Unlike the base class, it reports a missing input as an
   * error.
   * \param[out] mesh the resulting triangles; empty on failure
   */
  void reconstruct(PolygonMesh& mesh) override { performReconstruction(mesh); }

 protected:
  void performReconstruction(PolygonMesh& mesh) override;
  void performReconstruction(PointCloud<PointT>& points, std::vector<Vertices>& polygons) override;
  std::string getClassName() const override { return "MLS2Reconstruction"; }

 private:
  MLS2SharpSurface<PointT, PointT> surface_;
};

}  // namespace pcl

// The templates only copy points, so every pair of point types is compiled where it is used.
#include <pcl/surface/impl/mls2_sharp_surface.hpp>
