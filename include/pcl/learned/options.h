// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <pcl/learned/export.h>

#include <Eigen/Core>

#include <functional>
#include <limits>
#include <optional>
#include <string>

namespace pcl::learned {

/** \brief The options that the filter and the surface share. Processor's setters document the fields, and
 * getOptionTable() describes them at run time. */
struct PCL_LEARNED_EXPORT Settings {
  std::string model = "auto";
  std::string device = "cpu";
  unsigned threads = 0;
  std::optional<Eigen::Vector3d> viewpoint;
  double max_move = std::numeric_limits<double>::infinity();
  double noise = 0;
  std::function<void(double)> progress;

  /** \brief Check the shared options.
   * \throws std::invalid_argument with the name and value of the first option that is out of range
   */
  void check() const;
};

/** \brief The options of pcl::SDFLearnedFilter. FilterCore's setters document the fields. */
struct FilterOptions : Settings {
  std::optional<int> iterations;
  bool even_spacing = false;
  bool remove_outliers = false;
  bool keep_organized = false;
  bool compute_normals = false;
};

/** \brief The upsampling methods of pcl::MovingLeastSquares, in a base class so that the surface classes
 * inherit the names. */
struct Upsampling {
  /** \brief Except with DISTINCT_CLOUD, the input's points come first in the output, and upsampling also adds
   * points on the creases and corners. */
  enum UpsamplingMethod {
    NONE,
    DISTINCT_CLOUD,
    SAMPLE_LOCAL_PLANE,
    RANDOM_UNIFORM_DENSITY,
    VOXEL_GRID_DILATION
  };
};

/** \brief The options of pcl::MLS2SharpSurface. SurfaceSettings' setters document the fields. */
struct SurfaceOptions : Settings {
  double search_radius = 0;
  double sqr_gauss_param = 0;
  int polynomial_order = 2;
  /** \brief A value of pcl::MLSResult::ProjectionMethod; the default is SIMPLE. */
  int projection_method = 1;
  bool compute_normals = true;
  bool cache_mls_results = true;
  bool keep_organized = false;
  std::string sharpness_model = "sharpness";
  int upsampling_factor = 1;
  Upsampling::UpsamplingMethod upsampling_method = Upsampling::NONE;
  double upsampling_radius = 0;
  double upsampling_step_size = 0;
  int point_density = 0;
  float dilation_voxel_size = 1;
  int dilation_iterations = 0;
};

/** \brief Check every option that is in effect. This loads no model.
 * \param[in] options the options to check
 * \throws std::invalid_argument with the name and value of the first option that is out of range
 */
PCL_LEARNED_EXPORT void validateOptions(const FilterOptions& options);
/** \copydoc validateOptions(const FilterOptions&) */
PCL_LEARNED_EXPORT void validateOptions(const SurfaceOptions& options);

}  // namespace pcl::learned
