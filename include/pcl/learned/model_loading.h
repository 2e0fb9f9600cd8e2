// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <pcl/learned/options.h>

namespace pcl::learned {

/** \brief Loads every model that a run with these options can use. Models are cached for the whole process,
 * so a service can call this at start-up to fail early and to shorten its first run.
 * \param[in] options names the models and the device
 * \throws std::exception if a model is missing, has the wrong kind, or cannot be loaded on the device
 */
PCL_LEARNED_EXPORT void loadModels(const FilterOptions& options);
/** \copydoc loadModels(const FilterOptions&) */
PCL_LEARNED_EXPORT void loadModels(const SurfaceOptions& options);

}  // namespace pcl::learned
