// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <pcl/PointIndices.h>
#include <pcl/PolygonMesh.h>
#include <pcl/learned/processor.h>
#include <pcl/learned/sharp_surface.h>
#include <pcl/learned/surface_cloud_view.h>
#include <pcl/surface/mls.h>

namespace pcl::learned {

/** \brief The options of pcl::MLS2SharpSurface, a superset of those of pcl::MovingLeastSquares.
 * \ingroup surface
 */
class PCL_LEARNED_EXPORT SurfaceSettings : public Processor, public Upsampling {
 public:
  /** \brief Set all options at once.
   * \param[in] options the options, which the next run validates
   */
  void setOptions(const SurfaceOptions& options) { options_ = options; }
  /** \return all options */
  const SurfaceOptions& getOptions() const { return options_; }

  /** \brief Set the radius of the local fits (the paper's R), and reset the Gaussian parameter to its square.
   * \param[in] radius in the cloud's units, clamped to between 3 and 24 point spacings; 0 (the default)
   * derives it from the spacing
   */
  void setSearchRadius(double radius) {
    options_.search_radius = radius;
    options_.sqr_gauss_param = radius * radius;
  }
  /** \return the radius of the local fits */
  double getSearchRadius() const { return options_.search_radius; }

  /** \brief Set the width of the fits' Gaussian weights. It applies only with a search radius, so call it
   * after setSearchRadius.
   * \param[in] sqr_gauss_param a squared length; values below the squared radius narrow the weights
   */
  void setSqrGaussParam(double sqr_gauss_param) { options_.sqr_gauss_param = sqr_gauss_param; }
  /** \return the squared width of the fits' weights */
  double getSqrGaussParam() const { return options_.sqr_gauss_param; }

  /** \brief Set the order of the local fits.
   * \param[in] order from 0 to 5 (default: 2); 0 and 1 both give planes
   */
  void setPolynomialOrder(int order) { options_.polynomial_order = order; }
  /** \return the order of the local fits */
  int getPolynomialOrder() const { return options_.polynomial_order; }

  /** \brief Set how points are projected onto the local fits.
   * \param[in] method NONE projects onto planes; SIMPLE (the default) and ORTHOGONAL both project along the
   * polynomial's normal
   */
  void setProjectionMethod(MLSResult::ProjectionMethod method) { options_.projection_method = method; }
  /** \return the projection method */
  MLSResult::ProjectionMethod getProjectionMethod() const {
    return static_cast<MLSResult::ProjectionMethod>(options_.projection_method);
  }

  /** \brief Set whether to write normals and curvature, if the output has these fields.
   * \param[in] compute true by default
   */
  void setComputeNormals(bool compute) { options_.compute_normals = compute; }
  /** \return whether normals and curvature are written */
  bool getComputeNormals() const { return options_.compute_normals; }

  /** \brief Set whether SurfaceCore::getMLSResults returns the local fits.
   * \param[in] cache true by default
   */
  void setCacheMLSResults(bool cache) { options_.cache_mls_results = cache; }
  /** \return whether the local fits are available */
  bool getCacheMLSResults() const { return options_.cache_mls_results; }

  /** \brief Set whether the output keeps the shape of the input when indices are set.
   * \param[in] keep true to output all points and move only the selected ones; false (the default) to output
   * only the selected ones
   */
  void setKeepOrganized(bool keep) { options_.keep_organized = keep; }
  /** \return whether the output keeps the shape of the input */
  bool getKeepOrganized() const { return options_.keep_organized; }

  /** \brief Set the network that detects creases.
   * \param[in] name_or_path the name of a shipped model, or the path of a TorchScript file that you trust
   */
  void setSharpnessModel(const std::string& name_or_path) { options_.sharpness_model = name_or_path; }
  /** \return the name or path of the network that detects creases */
  const std::string& getSharpnessModel() const { return options_.sharpness_model; }

  /** \brief Set the ratio of output to input points. It applies when the upsampling method is NONE.
   * \param[in] factor 1 (the default) or more
   */
  void setUpsamplingFactor(int factor) { options_.upsampling_factor = factor; }
  /** \return the ratio of output to input points */
  int getUpsamplingFactor() const { return options_.upsampling_factor; }

  /** \brief Set the upsampling method, as for pcl::MovingLeastSquares.
   * \param[in] method NONE by default
   */
  void setUpsamplingMethod(UpsamplingMethod method) { options_.upsampling_method = method; }
  /** \return the upsampling method */
  UpsamplingMethod getUpsamplingMethod() const { return options_.upsampling_method; }

  /** \brief Set the radius of the disk that SAMPLE_LOCAL_PLANE samples around each point.
   * \param[in] radius a positive length in the cloud's units
   */
  void setUpsamplingRadius(double radius) { options_.upsampling_radius = radius; }
  /** \return the disk radius of SAMPLE_LOCAL_PLANE */
  double getUpsamplingRadius() const { return options_.upsampling_radius; }

  /** \brief Set the distance between the samples of SAMPLE_LOCAL_PLANE.
   * \param[in] step a positive length in the cloud's units
   */
  void setUpsamplingStepSize(double step) { options_.upsampling_step_size = step; }
  /** \return the step size of SAMPLE_LOCAL_PLANE */
  double getUpsamplingStepSize() const { return options_.upsampling_step_size; }

  /** \brief Set the target density of RANDOM_UNIFORM_DENSITY.
   * \param[in] point_count the number of points within the search radius; positive
   */
  void setPointDensity(int point_count) { options_.point_density = point_count; }
  /** \return the target density of RANDOM_UNIFORM_DENSITY */
  int getPointDensity() const { return options_.point_density; }

  /** \brief Set the voxel size of VOXEL_GRID_DILATION.
   * \param[in] size a positive length in the cloud's units (default: 1)
   */
  void setDilationVoxelSize(float size) { options_.dilation_voxel_size = size; }
  /** \return the voxel size of VOXEL_GRID_DILATION */
  float getDilationVoxelSize() const { return options_.dilation_voxel_size; }

  /** \brief Set the number of dilations of VOXEL_GRID_DILATION.
   * \param[in] iterations 0 (the default) or more
   */
  void setDilationIterations(int iterations) { options_.dilation_iterations = iterations; }
  /** \return the number of dilations of VOXEL_GRID_DILATION */
  int getDilationIterations() const { return options_.dilation_iterations; }

 protected:
  Settings& getSettings() final { return options_; }
  const Settings& getSettings() const final { return options_; }

 private:
  SurfaceOptions options_;
};

class MultiSiteSurface;

/** \brief The part of pcl::MLS2SharpSurface that is independent of the point type.
 *
 * The getters return the results of the last run, and empty results after a failure. Per-point results are in
 * the output's order.
 *
 * \ingroup surface
 */
class PCL_LEARNED_EXPORT SurfaceCore : public SurfaceSettings {
 public:
  /** \brief Get the source of each output point.
   * \return the index of the input point from which it has its other fields
   */
  PointIndicesPtr getCorrespondingIndices() const { return source_indices_; }

  /** \brief Get the sharpness of each output point.
   * \return values from 1 on a crease to 0 at about two point spacings from it
   */
  const std::vector<float>& getSharpness() const { return sharpness_; }

  /** \brief Get the patch of each output point.
   * \return labels from 1, largest patch first; 0 for points on a crease or outside all patches
   */
  const std::vector<std::uint32_t>& getLabels() const { return labels_; }

  /** \brief Get the output points of each patch.
   * \return the indices of the points with label 1, with label 2, and so on
   */
  std::vector<PointIndices> getPatches() const;

  /** \brief Get the feature curves.
   * \return the curves and corners of the whole cloud, even if indices are set
   */
  const Skeleton& getSkeleton() const { return skeleton_; }

  /** \brief Get the adjacency of the patches, feature curves and corners.
   * \return the topology of the whole cloud, even if indices are set
   */
  const PatchGraph& getPatchGraph() const { return patch_graph_; }

  /** \brief Get the surface, for projections and the sharpness field.
   * \return null if the cloud has no surface; otherwise an object that may outlive this one
   */
  SharpSurface::ConstPtr getSurface() const;

  /** \brief Get the local fits.
   * \return one fit for each input point, invalid for unmodified points; none if setCacheMLSResults is off
   */
  const std::vector<MLSResult>& getMLSResults() const;

  /** \brief Mesh the surface around the selected points.
   * \param[out] mesh triangles whose edges follow the feature curves; empty on failure. The vertices are
   * doubles if the input's coordinates were.
   */
  void getMesh(PolygonMesh& mesh);

 protected:
  /** \brief Clear the results and run `task`, with the error handling of Processor.
   * \param[in] task a function that calls reconstructRecords
   * \return whether it succeeded
   */
  bool tryReconstruction(const std::function<void()>& task);

  /** \brief Reconstruct a cloud and store the results. It throws on failure.
   * \param[in] view the input and output
   * \param[in] header the header for the patches and the mesh
   * \return whether every output position and computed normal is finite
   */
  bool reconstructRecords(const SurfaceCloudView& view, const PCLHeader& header);

 private:
  void clearResults();

  std::shared_ptr<const MultiSiteSurface> surface_;
  PCLHeader header_;
  PointIndicesPtr source_indices_ = std::make_shared<PointIndices>();
  std::vector<float> sharpness_;
  std::vector<std::uint32_t> labels_;
  Skeleton skeleton_;
  PatchGraph patch_graph_;
  mutable std::vector<MLSResult> mls_results_;
};

}  // namespace pcl::learned
