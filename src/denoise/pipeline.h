#pragma once

#include <pcl/learned/options.h>
#include <pcl/learned/report.h>

#include <chrono>

#include "denoise/cloud_analysis.h"
#include "denoise/denoise.h"
#include "denoise/depth_frame.h"

namespace pcl::learned {

/// One run of the filter on a cloud in memory, with the model that suits it. The input's data and `settings`
/// must outlive it.
class DenoisePipeline {
 public:
  /// Selects and loads the model, and runs it if the cloud is a depth frame. `iterations` defaults to the
  /// model's own.
  DenoisePipeline(CloudAnalysis analysis, const Settings& settings, std::optional<int> iterations);
  DenoisePipeline(const Records& input, const Eigen::Vector3d& sensor_origin, const Settings& settings,
                  std::optional<int> iterations)
      : DenoisePipeline({input, settings.viewpoint.value_or(sensor_origin)}, settings, iterations) {}
  DenoisePipeline(const DenoisePipeline&) = delete;
  DenoisePipeline& operator=(const DenoisePipeline&) = delete;

  /// Null unless the cloud is a depth frame.
  const DepthFrame* getDepthFrame() const { return frame_ ? &*frame_ : nullptr; }
  /// A depth frame's camera center, or else the origin that the user gave.
  const Eigen::Vector3d& getSensorOrigin() const { return sensor_origin_; }

  /// Call it once. A depth frame is always one site.
  Sites findSites();

  /// Returns the result for each distinct point of one site, from either kind of model. `site_records` is
  /// needed only to orient the normals. A depth frame's outliers come from `DepthFrame::isOutlier` instead.
  DenoiseResult denoiseSite(const DistinctPoints& distinct, DenoiseOptions options,
                            const Records* site_records = nullptr);

  /// A depth frame's creases are rounded over a width that grows with its noise. This subsamples `denoised`
  /// to that width, at which they are sharp, and marks the other points unmodified. Empty for other clouds.
  std::optional<DenoiseResult> subsampleFrameSurface(const DistinctPoints& distinct,
                                                     const DenoiseResult& denoised,
                                                     const NeighborSearch& search);

  /// Sets the model, backend, noise, warnings and elapsed time. The noise is that of the largest site.
  void fillReport(Report& report) const;

 private:
  /// The reported time excludes the loading of models.
  template <class Load>
  auto runUntimed(const Load& load);
  DenoiseResult getFrameSurface(const DistinctPoints& distinct) const;

  std::chrono::steady_clock::time_point start_time_ = std::chrono::steady_clock::now();
  CloudAnalysis analysis_;
  const Settings& settings_;
  std::optional<int> iterations_;
  Eigen::Vector3d sensor_origin_;
  std::shared_ptr<const FilterModel> cloud_model_;
  std::optional<DepthFrame> frame_;
  Report report_;
  std::size_t largest_site_size_ = 0;
};

}  // namespace pcl::learned
