#pragma once

#include "cloud/sites.h"
#include "denoise/pinhole.h"

namespace pcl::learned {

/// The structure of an input cloud, computed on first use. The choice between memory and tiles needs it, and
/// passes it on to the filter.
class CloudAnalysis {
 public:
  /// The data of `input` must outlive the object.
  CloudAnalysis(Records input, Eigen::Vector3d sensor_origin)
      : input_(std::move(input)), sensor_origin_(std::move(sensor_origin)) {}

  const Records& getInput() const { return input_; }
  const Eigen::Vector3d& getSensorOrigin() const { return sensor_origin_; }

  /// Empty unless the cloud is an organized frame from a pinhole camera.
  const std::optional<Pinhole>& getCamera();
  /// Throws if the coordinates look like degrees.
  Sites& getSites();

 private:
  Records input_;
  Eigen::Vector3d sensor_origin_;
  bool has_fitted_camera_ = false;
  std::optional<Pinhole> camera_;
  std::optional<Sites> sites_;
};

}  // namespace pcl::learned
