// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Eigen/Core>

#include <memory>
#include <vector>

namespace pcl::learned {

/** \brief The value and gradient of a SignedDistanceField at a query point. */
struct FieldSample {
  /** \brief Positive on the side to which the normals point, in the cloud's units. */
  double distance;
  /** \brief A unit vector. The closest point of the surface is `query - distance * gradient`. */
  Eigen::Vector3f gradient;
};

/** \brief The signed distance to the denoised surface, valid within a few spacings of the cloud. Thread-safe.
 * \details A query blends the local fields of the nearest points. Beyond an open border, the surface is
 * extrapolated as a plane. A non-finite query gives NaN.
 */
class SignedDistanceField {
 public:
  using ConstPtr = std::shared_ptr<const SignedDistanceField>;

  virtual ~SignedDistanceField() = default;

  /** \brief Evaluate a batch of queries, which is much faster than one call for each.
   * \param[in] queries positions in the cloud's coordinate frame
   * \return one sample for each query
   */
  virtual std::vector<FieldSample> evaluate(const std::vector<Eigen::Vector3d>& queries) const = 0;

  /** \brief Evaluate one query.
   * \param[in] query a position in the cloud's coordinate frame
   * \return the distance and gradient at `query`
   */
  FieldSample evaluate(const Eigen::Vector3d& query) const {
    return evaluate(std::vector<Eigen::Vector3d>{query}).front();
  }
};

}  // namespace pcl::learned
