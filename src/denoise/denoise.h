#pragma once

#include "denoise/denoise_result.h"
#include "geometry/chunks.h"
#include "inference/filter_model.h"

namespace pcl::learned {

struct DenoiseOptions {
  int iterations = 1;
  bool even_spacing = false;
  bool detect_outliers = false;
  bool orient_normals = false;
  std::size_t chunk_size = 0;  // points; zero means `getDefaultChunkSize`
  NeighborSearch search = findNeighborsInSpatialOrder;
  std::function<void(double)> progress = [](double) {};
};

/// Runs inference and resampling alone: the stages that need no knowledge of the sensor. `points` are
/// distinct and in spatial order, and `ids` break ties.
DenoiseResult denoise(const FilterModel& model, const Points& points, const IndexList& ids,
                      const DenoiseOptions& options);

}  // namespace pcl::learned
