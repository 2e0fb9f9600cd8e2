// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <pcl/learned/external_search.h>
#include <pcl/learned/records.h>

#include <functional>
#include <optional>

namespace pcl::learned {

/** \brief The input and output of one surface reconstruction, independent of the point type. It owns no
 * points. */
struct SurfaceCloudView {
  /** \brief The points to reconstruct. */
  Records input;
  /** \brief Creates the output, once per run. It copies the input records at the given indices, or all
   * records with the input's width and height if the argument is null. */
  std::function<WritableRecords(const Indices*)> make_output;
  /** \brief The sensor's position, in the cloud's coordinates. */
  Eigen::Vector3d sensor_origin = Eigen::Vector3d::Zero();
  /** \brief The indices of the records to process, or null for all. The others still serve as neighbors. */
  const Indices* selection = nullptr;
  /** \brief Replaces the built-in neighbor search unless it is null. */
  ExternalSearch* search = nullptr;
  /** \brief The points to project with Upsampling::DISTINCT_CLOUD. */
  std::optional<Records> distinct_cloud = std::nullopt;
  /** \brief Whether to overwrite the output's `label` field, if it has one. */
  bool write_labels = true;
};

}  // namespace pcl::learned
