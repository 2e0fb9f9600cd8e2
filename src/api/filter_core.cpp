#include <pcl/learned/filter_core.h>

#include "denoise/denoise_cloud.h"

namespace pcl::learned {

bool FilterCore::runFilterGuarded(const std::function<void()>& work) {
  normals_.reset();
  signed_distances_.clear();
  field_.reset();
  return attempt("SDFLearnedFilter", work);
}

FilterCore::OutputChanges FilterCore::filterRecords(const Records& input, const PCLHeader& header,
                                                    const Eigen::Vector3d& sensor_origin,
                                                    const Indices* selection, ExternalSearch* search,
                                                    const WritableRecords& output) {
  FilterResult result = denoiseCloud(
      {input, output, sensor_origin, selection, search, std::exchange(analysis_, nullptr)}, options_);
  if (result.normals) result.normals->header = header;
  report_ = std::move(result.report);
  normals_ = std::move(result.normals);
  signed_distances_ = std::move(result.signed_distances);
  field_ = std::move(result.field);
  return {result.is_all_finite, std::move(result.removed_indices), std::move(result.kept_indices)};
}

}  // namespace pcl::learned
