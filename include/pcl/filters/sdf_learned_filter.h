// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <pcl/filters/filter.h>
#include <pcl/learned/filter_core.h>

namespace pcl {

/** \brief Removes noise by moving each point onto the surface that a neural network predicts for it.
 *
 * No parameter needs tuning. The number and order of the points, the width, height, header and pose, and all
 * other fields are preserved. Points that are not finite or have too few neighbors are not modified. The
 * options are in learned::FilterCore and learned::Processor.
 *
 * After Wang et al., "Learning Implicit Fields for Point Cloud Filtering".
 * \tparam PointT a point type with x, y and z
 * \ingroup filters
 */
template <typename PointT>
class PCL_LEARNED_EXPORT SDFLearnedFilter : public Filter<PointT>, public learned::FilterCore {
 public:
  using Ptr = shared_ptr<SDFLearnedFilter<PointT>>;
  using ConstPtr = shared_ptr<const SDFLearnedFilter<PointT>>;
  using PointCloud = typename Filter<PointT>::PointCloud;
  using SearcherPtr = typename search::Search<PointT>::Ptr;

  /** \brief Constructs a filter with the default options. The model is loaded by the first run. */
  SDFLearnedFilter() { this->filter_name_ = "SDFLearnedFilter"; }

  /** \brief Replaces the built-in search, which is faster than PCL's and finds the same neighbors.
   * \param[in] method null for the built-in search, which also replaces search::OrganizedNeighbor
   */
  void setSearchMethod(const SearcherPtr& method) { search_ = method; }
  /** \brief Gets the search method.
   * \return null unless one was set
   */
  SearcherPtr getSearchMethod() const { return search_; }

  /** \brief Denoises the input cloud. It does not throw: see getError().
   * \param[out] output may be the input. On failure it is empty, unless it is the input, which is preserved.
   */
  void filter(PointCloud& output);

 protected:
  using Filter<PointT>::input_;
  using Filter<PointT>::indices_;
  using Filter<PointT>::fake_indices_;

  /** \brief Implements pcl::Filter::filter().
   * \param[out] output on failure a copy of the input, since pcl::Filter may assign it to the input
   */
  void applyFilter(PointCloud& output) override;

 private:
  SearcherPtr search_;
};

/** \brief The filter for clouds whose fields are known only at run time. x, y and z may be floats or doubles.
 * setComputeNormals(true) appends normal fields if there are none.
 * \ingroup filters
 */
template <>
class PCL_LEARNED_EXPORT SDFLearnedFilter<PCLPointCloud2> : public Filter<PCLPointCloud2>,
                                                            public learned::FilterCore {
 public:
  using Ptr = shared_ptr<SDFLearnedFilter<PCLPointCloud2>>;
  using ConstPtr = shared_ptr<const SDFLearnedFilter<PCLPointCloud2>>;
  using SearcherPtr = search::Search<PointXYZ>::Ptr;

  /** \brief Constructs a filter with the default options. The model is loaded by the first run. */
  SDFLearnedFilter() { filter_name_ = "SDFLearnedFilter"; }

  /** \brief Replaces the built-in search, which is faster than PCL's and finds the same neighbors.
   * \param[in] method null for the built-in search, which also replaces search::OrganizedNeighbor
   */
  void setSearchMethod(const SearcherPtr& method) { search_ = method; }
  /** \brief Gets the search method.
   * \return null unless one was set
   */
  SearcherPtr getSearchMethod() const { return search_; }

  /** \brief Sets the sensor's position, which a PCLPointCloud2 does not store. Unlike setViewPoint(), it
   * applies only if the cloud is recognized as a depth frame or a single scan from there.
   * \param[in] origin in the cloud's coordinates; the default is zero
   */
  void setSensorOrigin(const Eigen::Vector3d& origin) { sensor_origin_ = origin; }

  /** \brief Denoises the input cloud. It does not throw: see getError().
   * \param[out] output may be the input. On failure it is empty, unless it is the input, which is preserved.
   */
  void filter(PCLPointCloud2& output);

 protected:
  /** \brief Implements pcl::Filter::filter().
   * \param[out] output on failure a copy of the input, since pcl::Filter may assign it to the input
   */
  void applyFilter(PCLPointCloud2& output) override;

 private:
  bool filterInto(PCLPointCloud2& output);

  SearcherPtr search_;
  Eigen::Vector3d sensor_origin_ = Eigen::Vector3d::Zero();
};

}  // namespace pcl

#ifdef PCL_NO_PRECOMPILE
#include <pcl/filters/impl/sdf_learned_filter.hpp>
#endif
