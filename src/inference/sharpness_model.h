#pragma once

#include "model/backend.h"

namespace pcl::learned {

/// A sharpness model on the fastest backend that supports it.
class SharpnessModel : public SharpnessImageLayout {
 public:
  SharpnessModel(const std::string& path, const std::string& device);

  const std::string& getBackendName() const { return backend_name_; }

  /// Returns a value from 0 to 1 for each image. Runs on the calling thread alone.
  std::vector<float> run(const std::vector<float>& images) const;

 private:
  std::shared_ptr<const SharpnessNetwork> network_;
  std::string backend_name_;
};

}  // namespace pcl::learned
