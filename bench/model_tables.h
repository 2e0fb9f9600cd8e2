#pragma once

#include "filter_cases.h"

namespace pcl::learned {

/// Compares MLS, `cloud` and `paper`. A model other than `cloud` in `options` replaces `paper`.
void printModels(const Options& options);
/// The same on the shapes of Pointfilter, with the metrics of the first paper's Table I.
void printPointfilter(const Options& options);

/// Writes meshes and scans with a correlated ripple, on which no shipped model is trained.
void writeRipplePairs(const Options& options);
/// The shipped model and that of `options` on the same ripple over other shapes.
void printRipple(const Options& options);

}  // namespace pcl::learned
