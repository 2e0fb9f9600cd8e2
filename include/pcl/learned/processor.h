// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <pcl/learned/options.h>
#include <pcl/learned/report.h>

#include <utility>

namespace pcl::learned {

/** \brief The options, report and error handling that the filter and the surface share.
 * \note No method throws. A failed run logs one line through PCL_ERROR, and getError() returns it.
 */
class PCL_LEARNED_EXPORT Processor {
 public:
  virtual ~Processor() = default;

  /** \brief Set the denoising model.
   * \param[in] name_or_path "cloud", "depth", "paper", or the path of a trusted TorchScript file. The
   * default, "auto", selects "depth" for a depth frame and "cloud" for any other cloud.
   */
  void setModel(const std::string& name_or_path) { getSettings().model = name_or_path; }
  /** \brief Get the name or path of the denoising model. */
  const std::string& getModel() const { return getSettings().model; }

  /** \brief Set the device that runs the networks.
   * \param[in] device "cpu" (the default), "cuda" or "cuda:N"
   */
  void setDevice(const std::string& device) { getSettings().device = device; }
  /** \brief Get the device that runs the networks. */
  const std::string& getDevice() const { return getSettings().device; }

  /** \brief Set the thread count. The result does not depend on it.
   * \param[in] threads the thread count. Zero, the default, selects all cores or OMP_NUM_THREADS, within the
   * control group's CPU quota.
   */
  void setNumberOfThreads(unsigned int threads = 0) { getSettings().threads = threads; }
  /** \brief Get the requested thread count; zero selects it automatically. */
  unsigned int getNumberOfThreads() const { return getSettings().threads; }

  /** \brief Set the sensor position, which overrides the cloud's `sensor_origin_`. Normals face it.
   * \param[in] x,y,z finite coordinates, in the cloud's coordinate frame
   */
  void setViewPoint(double x, double y, double z) { getSettings().viewpoint = Eigen::Vector3d(x, y, z); }
  /** \brief Get the viewpoint, if one is set. */
  const std::optional<Eigen::Vector3d>& getViewPoint() const { return getSettings().viewpoint; }
  /** \brief Unset the viewpoint, so that the cloud's `sensor_origin_` applies. */
  void useSensorOriginAsViewPoint() { getSettings().viewpoint.reset(); }

  /** \brief Set the displacement limit for each point. The limits relative to the spacing apply too.
   * \param[in] distance the limit, in the cloud's units; >= 0, and infinite by default
   */
  void setMaxMove(double distance) { getSettings().max_move = distance; }
  /** \brief Get the displacement limit, in the cloud's units. */
  double getMaxMove() const { return getSettings().max_move; }

  /** \brief Set the noise of a depth frame, at its median depth, or of a scan's ranges. Other clouds ignore
   * it, with a warning.
   * \param[in] standard_deviation the standard standard_deviation, in the cloud's units. Zero, the default,
   * estimates it.
   */
  void setNoise(double standard_deviation) { getSettings().noise = standard_deviation; }
  /** \brief Get the standard standard_deviation that was set. Report::noise has the estimate. */
  double getNoise() const { return getSettings().noise; }

  /** \brief Set the progress callback.
   * \param[in] callback receives the completed fraction, from 0 to 1, on the calling thread
   */
  void setProgressCallback(std::function<void(double)> callback) {
    getSettings().progress = std::move(callback);
  }

  /** \brief Get the statistics of the last run. */
  const Report& getReport() const { return report_; }
  /** \brief Get the error of the last run.
   * \return the message, or an empty string if the run succeeded
   */
  const std::string& getError() const { return error_; }

 protected:
  /** \brief Run `work` within the thread limit, and convert an exception into the logged and stored error.
   * \param[in] class_name the prefix of log messages
   * \param[in] work the processing to run
   * \return whether the settings are valid and `work` succeeded
   */
  bool attempt(const char* class_name, const std::function<void()>& work);

  /** \brief Get the shared part of the derived class's options. */
  virtual Settings& getSettings() = 0;
  virtual const Settings& getSettings() const = 0;

  Report report_;

 private:
  std::string error_;
};

}  // namespace pcl::learned
