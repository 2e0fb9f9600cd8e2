#pragma once

#include "model/backend.h"

namespace pcl::learned {

/// A depth model on the fastest backend that supports it.
class DepthModel {
 public:
  /// The images' widths and heights must be multiples of this, in pixels.
  static constexpr int kImageSizeMultiple = 16;

  DepthModel(const std::string& path, const std::string& device);

  const std::string& getBackendName() const { return backend_name_; }

  /// Returns the correction of each pixel, in units of its `noise`.
  Image run(const Image& inverse_depth, const Image& noise) const {
    return network_->run(inverse_depth, noise);
  }

 private:
  std::shared_ptr<const DepthNetwork> network_;
  std::string backend_name_;
};

}  // namespace pcl::learned
