#include "denoise/cloud_analysis.h"

#include <utility>

namespace pcl::learned {

const std::optional<Pinhole>& CloudAnalysis::getCamera() {
  if (!std::exchange(has_fitted_camera_, true)) camera_ = findPinhole(input_, sensor_origin_);
  return camera_;
}

Sites& CloudAnalysis::getSites() { return sites_ ? *sites_ : sites_.emplace(input_, sensor_origin_); }

}  // namespace pcl::learned
