// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <pcl/learned/external_search.h>
#include <pcl/learned/processor.h>
#include <pcl/learned/records.h>
#include <pcl/learned/signed_distance_field.h>
#include <pcl/point_types.h>

namespace pcl::learned {

class CloudAnalysis;

/** \brief The options and results of pcl::SDFLearnedFilter, which are the same for every point type.
 * \ingroup filters
 */
class PCL_LEARNED_EXPORT FilterCore : public Processor {
 public:
  /** \brief Sets all options at once, including those of Processor.
   * \param[in] options the new options; they are validated when the filter runs
   */
  void setOptions(const FilterOptions& options) { options_ = options; }
  /** \brief Gets all options.
   * \return the options of the next run
   */
  const FilterOptions& getOptions() const { return options_; }

  /** \brief Sets the number of inference passes. More passes smooth slightly more. Until this is set, the
   * model decides: one pass for all shipped models except "paper".
   * \param[in] iterations from 1 to 100
   */
  void setIterations(int iterations) { options_.iterations = iterations; }
  /** \brief Gets the number of inference passes.
   * \return the number that was set, or 1 if none was
   */
  int getIterations() const { return options_.iterations.value_or(1); }

  /** \brief Sets whether to resample the surface uniformly after denoising. The number of points stays the
   * same, but the points of a depth frame or single scan leave their rays.
   * \param[in] even_spacing true to move the points along the surface; the default is false
   */
  void setEvenSpacing(bool even_spacing) { options_.even_spacing = even_spacing; }
  /** \brief Gets whether the surface is resampled uniformly.
   * \return the value of setEvenSpacing()
   */
  bool getEvenSpacing() const { return options_.even_spacing; }

  /** \brief Sets whether to remove isolated points, and the flying pixels of a depth frame.
   * getRemovedIndices() lists them.
   * \param[in] remove_outliers true to remove them; the default is false
   */
  void setRemoveOutliers(bool remove_outliers) { options_.remove_outliers = remove_outliers; }
  /** \brief Gets whether outliers are removed.
   * \return the value of setRemoveOutliers()
   */
  bool getRemoveOutliers() const { return options_.remove_outliers; }

  /** \brief Sets whether every point keeps its index. Outliers then become NaN, and with setIndices() the
   * output has all points, of which only the selected ones move.
   * \param[in] keep_organized true to keep the input's width and height; the default is false
   */
  void setKeepOrganized(bool keep_organized) { options_.keep_organized = keep_organized; }
  /** \brief Gets whether every point keeps its index.
   * \return the value of setKeepOrganized()
   */
  bool getKeepOrganized() const { return options_.keep_organized; }

  /** \brief Sets whether to compute oriented normals. They are written into the output if it has normal
   * fields, and enable getNormals(), getSignedDistances() and getField().
   * \param[in] compute_normals true to compute them; the default is false
   */
  void setComputeNormals(bool compute_normals) { options_.compute_normals = compute_normals; }
  /** \brief Gets whether normals are computed.
   * \return the value of setComputeNormals()
   */
  bool getComputeNormals() const { return options_.compute_normals; }

  /** \brief Gets the normals and curvatures of the last run.
   * \return a cloud with the input's header and a normal for each output point, NaN where there is none;
   * null without setComputeNormals(true)
   */
  PointCloud<Normal>::ConstPtr getNormals() const { return normals_; }
  /** \brief Gets the signed distance of each input point from the denoised surface, along its normal.
   * \return a distance in the cloud's units for each output point, NaN where there is no normal; empty
   * without setComputeNormals(true)
   */
  const std::vector<float>& getSignedDistances() const { return signed_distances_; }
  /** \brief Gets the signed distance field of the last run. It may outlive the filter.
   * \return null without setComputeNormals(true), or if the cloud has no surface
   */
  SignedDistanceField::ConstPtr getField() const { return field_; }

 protected:
  Settings& getSettings() final { return options_; }
  const Settings& getSettings() const final { return options_; }

  /** \brief Clears the last results and runs `work`, with Processor's thread limit and error handling.
   * \param[in] work may throw
   * \return false if it threw; getError() then has the message
   */
  bool runFilterGuarded(const std::function<void()>& work);

  /** \brief What the caller of filterRecords() must still apply to its output cloud. */
  struct OutputChanges {
    /** \brief If false, `is_dense` must be cleared. */
    bool is_all_finite = true;
    /** \brief The input indices of the outliers. */
    Indices removed_indices;
    /** \brief If set, the output must be reduced to these of its points. */
    std::optional<Indices> kept_indices;
  };

  /** \brief Denoises a cloud of any point type. It throws, so call it within runFilterGuarded().
   * \param[in] input the whole input cloud
   * \param[in] header the header for getNormals()
   * \param[in] sensor_origin the sensor's position, unless a viewpoint is set
   * \param[in] selection the input indices to filter, or null for all
   * \param[in] search the user's search method, or null for the built-in one
   * \param[in,out] output a copy of the input, or of its selection unless getKeepOrganized() is true
   * \return the changes that a view of records cannot make
   */
  OutputChanges filterRecords(const Records& input, const PCLHeader& header,
                              const Eigen::Vector3d& sensor_origin, const Indices* selection,
                              ExternalSearch* search, const WritableRecords& output);

  /** \brief Lets the next run reuse an analysis of its input. Internal to pcl_sdf_filter.
   * \param[in] analysis consumed by that run; may be null
   */
  void setInputAnalysis(CloudAnalysis* analysis) { analysis_ = analysis; }

 private:
  FilterOptions options_;
  CloudAnalysis* analysis_ = nullptr;
  PointCloud<Normal>::ConstPtr normals_;
  std::vector<float> signed_distances_;
  SignedDistanceField::ConstPtr field_;
};

}  // namespace pcl::learned
