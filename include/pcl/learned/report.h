// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cstddef>
#include <string>

namespace pcl::learned {

/** \brief The statistics of a run. Lengths are in the cloud's units. */
struct Report {
  /** \brief The output's point count. */
  std::size_t points = 0;
  /** \brief The count of unmodified points: non-finite, missing returns, withheld, classified as noise, or
   * with too few neighbors on a surface. */
  std::size_t left_alone = 0;
  /** \brief The count of outliers that were removed or set to NaN. */
  std::size_t removed = 0;
  /** \brief The processing time, excluding the time to load a model. */
  double seconds = 0;
  /** \brief The estimated standard deviation along the surface normal. For a depth frame, that along the
   * rays, at the median depth. */
  double noise = 0;
  /** \brief The RMS displacement, excluding unmodified points. */
  double rms_move = 0;
  /** \brief The maximum displacement. */
  double largest_move = 0;
  /** \brief The name or path of the denoising model, with "auto" resolved. */
  std::string model;
  /** \brief "fused" and the instruction set, or "scripted" and the device. */
  std::string backend;
  /** \brief Whether the displacements were constrained to the sensor's rays, as in a depth frame or a scan.
   */
  bool along_rays = false;
  /** \brief The warning of a successful run, or an empty string. It is also logged through PCL_WARN. */
  std::string warning;
};

}  // namespace pcl::learned
