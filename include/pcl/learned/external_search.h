// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <pcl/search/search.h>

#include <memory>
#include <utility>
#include <vector>

namespace pcl::learned {

/** \brief A type-erased interface to a user-supplied search method. */
class ExternalSearch {
 public:
  virtual ~ExternalSearch() = default;
  /** \brief Build the search index.
   * \param[in] points the points to search, in local coordinates
   */
  virtual void setPoints(const std::vector<Eigen::Vector3f>& points) = 0;
  /** \brief Find the nearest neighbors of a point. Multiple threads call this concurrently.
   * \param[in] query the query point, in local coordinates
   * \param[in] count the requested neighbor count
   * \param[out] found the indices of up to `count` neighbors
   */
  virtual void nearest(const Eigen::Vector3f& query, int count, Indices& found) const = 0;
  /** \brief Set the method's input to the user's cloud, as it is after a run of PCL's own classes. */
  virtual void finish() = 0;
};

/** \brief Implements ExternalSearch with a pcl::search::Search.
 * \tparam PointT the point type of the search method
 */
template <class PointT>
class SearchAdapter final : public ExternalSearch {
 public:
  using Method = typename search::Search<PointT>::Ptr;
  using CloudPtr = typename PointCloud<PointT>::ConstPtr;

  /** \brief Create an adapter, if the method is usable.
   * \param[in] method the search method, or null
   * \param[in] input the cloud that finish() sets, or null
   * \return null if `method` is null or an OrganizedNeighbor, since displaced points have no pixel
   * coordinates
   */
  static std::unique_ptr<ExternalSearch> of(const Method& method, const CloudPtr& input) {
    if (!method || method->getName() == "OrganizedNeighbor") return nullptr;
    return std::make_unique<SearchAdapter>(method, input);
  }

  /** \brief Constructor.
   * \param[in] method the search method; not null
   * \param[in] input the cloud that finish() sets, or null
   */
  SearchAdapter(Method method, CloudPtr input) : method_(std::move(method)), input_(std::move(input)) {}

  void setPoints(const std::vector<Eigen::Vector3f>& points) override {
    const auto cloud = std::make_shared<PointCloud<PointT>>();
    cloud->reserve(points.size());
    for (const Eigen::Vector3f& point : points) cloud->push_back(makePoint(point));
    method_->setInputCloud(cloud);
    was_used_ = true;
  }

  void nearest(const Eigen::Vector3f& query, int count, Indices& found) const override {
    std::vector<float> squared_distances(count);
    found.resize(count);
    found.resize(method_->nearestKSearch(makePoint(query), count, found, squared_distances));
  }

  void finish() override {
    if (was_used_ && input_) method_->setInputCloud(input_);
  }

 private:
  static PointT makePoint(const Eigen::Vector3f& position) {
    PointT point{};
    point.x = position.x();
    point.y = position.y();
    point.z = position.z();
    return point;
  }

  Method method_;
  CloudPtr input_;
  bool was_used_ = false;
};

}  // namespace pcl::learned
