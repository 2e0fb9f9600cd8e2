#include "denoise/denoise.h"

#include "denoise/filter_stages.h"
#include "denoise/in_memory_executor.h"

namespace pcl::learned {

DenoiseResult denoise(const FilterModel& model, const Points& points, const IndexList& ids,
                      const DenoiseOptions& options) {
  InMemoryExecutor executor(points, ids, {.point_count = points.size()}, options.chunk_size);
  runGeometryStages(executor, model, options);
  return executor.takeResult();
}

}  // namespace pcl::learned
