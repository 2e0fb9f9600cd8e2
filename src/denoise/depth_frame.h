#pragma once

#include "cloud/results.h"
#include "denoise/frame_noise.h"
#include "denoise/pinhole.h"
#include "inference/depth_model.h"

namespace pcl::learned {

/// An organized cloud as an image of inverse depth, before and after denoising. `records` must outlive it.
class DepthFrame {
 public:
  /// `noise_sigma` is the standard deviation of depth at the median depth, or zero to estimate it.
  DepthFrame(const Records& records, const Pinhole& camera, const DepthModel& model, double noise_sigma,
             int iterations);

  /// At the median depth, in the cloud's units.
  double getNoiseSigma() const {
    return camera_.median_depth * noise_.sigma / (noise_.median_inverse_depth * noise_.median_inverse_depth);
  }

  /// The model's two inputs.
  const Image& getInverseDepth() const { return measured_; }
  Image computeSigmas() const;

  /// Returns a record's displacement along its ray; nothing for a hole, or a pixel continuous with no
  /// neighbor.
  std::optional<Eigen::Vector3d> computeDisplacement(std::size_t record) const;
  /// Moves the selected records of `output`, which are copies of the frame's, by at most `max_move`.
  DisplacementStatistics applyDisplacements(const Selection& selection, double max_move,
                                            const WritableRecords& output) const;
  /// Returns the normal of the denoised surface, facing the camera.
  Eigen::Vector3f computeNormal(std::size_t record) const;
  /// Returns whether a pixel is isolated, or is a flying pixel between the two sides of a depth
  /// discontinuity.
  bool isOutlier(std::size_t record) const;

  /// Returns the indices of records about as far apart as the smallest detail that the noise lets one
  /// resolve.
  std::vector<std::uint32_t> subsampleRecords() const;

 private:
  using Pixel = Eigen::Array2i;  // column, row

  Pixel findPixel(std::size_t record) const;
  /// NaN outside the frame.
  float getPixelValue(const Image& image, const Pixel& pixel) const {
    return (pixel >= 0).all() && (pixel < size_).all() ? image(pixel.y(), pixel.x()) : std::nanf("");
  }
  /// Returns whether the surface through `pixel` continues in `direction`, however steeply.
  bool isDepthContinuous(const Pixel& pixel, const Pixel& direction) const;
  /// Returns a row's offsets from the camera, in median depths, for which floats suffice.
  Eigen::ArrayX3f readCameraOffsets(std::size_t y) const;
  void computeInverseDepth();
  void runModel(const DepthModel& model, int iterations);
  DisplacementStatistics moveRow(std::size_t y, double max_move, const WritableRecords& output) const;

  const Records& records_;
  VectorColumn positions_;
  Pinhole camera_;
  Pixel size_;
  FrameNoise noise_;
  Image measured_;  // depth is in median depths; padded with holes to a size that the model accepts
  Image denoised_;
};

}  // namespace pcl::learned
