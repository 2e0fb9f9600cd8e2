#include "io/metric_frame.h"

#include <proj.h>

#include <format>
#include <numbers>

#include "cloud/sites.h"
#include "geometry/rounding.h"
#include "io/field_statistics.h"

namespace pcl::learned {
namespace {

constexpr double kPi = std::numbers::pi;
constexpr double kMaxMetersPerRadian = 6.4e6;
// As in a map projection: the filter interprets a point at zero as a sensor's position or a missing return.
const Eigen::Vector3d kFalseOrigin(5e6, 5e6, 0);  // meters

template <class Convert>
void convertPositions(CloudFile& file, const Convert& convert) {
  file.editBatches([convert](PCLPointCloud2& batch) {
    const WritableRecords records = writableRecordsOf(batch);
    if (records.size() == 0) return;
    const VectorColumn positions = VectorColumn::findPositions(records.fields);
    for (std::size_t i = 0; i < records.size(); ++i)
      if (const Eigen::Vector3d point = positions.read(records[i]); point.allFinite())
        positions.write(records[i], convert(point));
  });
}

Eigen::Vector3d applyOperation(const ProjObject& operation, PJ_DIRECTION direction,
                               const Eigen::Vector3d& point) {
  const PJ_XYZ result =
      proj_trans(operation.get(), direction, proj_coord(point.x(), point.y(), point.z(), 0)).xyz;
  return {result.x, result.y, result.z};
}

/// Returns whether float coordinates in one local frame would be too coarse for a part of the cloud.
bool exceedsLocalPrecision(const Records& records) {
  const IndexList usable = findUsableRecords(records, Eigen::Vector3d::Zero());
  const VectorColumn positions = VectorColumn::findPositions(records.fields);
  const auto get_position = [&](std::size_t i) { return positions.read(records[usable[i]]); };
  return exceedsRounding(sampleForRounding(usable.size(), get_position), usable.size(),
                         LocalTransform::fitToSample(sampleDistinctPositions(records, usable)).origin,
                         kMaxRounding);
}

}  // namespace

MetricFrame::MetricFrame(const CoordinateSystem& system, const Eigen::Vector2d& tangent_point,
                         double central_longitude)
    : factors_(1, 1, system.getVerticalUnit() / system.getHorizontalUnit()),
      central_longitude_(central_longitude) {
  if (!system.isGeographic()) return;
  factors_ << system.getHorizontalUnit(), system.getHorizontalUnit(), system.getVerticalUnit();
  const Eigen::Vector2d degrees = tangent_point * system.getHorizontalUnit() * 180 / kPi;
  // Every ellipsoid of the Earth gives the same local shape to 0.02%, and the inverse is exact.
  operation_ = createProjOperation(std::format(
      "+proj=pipeline +ellps=WGS84 +step +proj=cart +step +proj=topocentric +lon_0={:.6f} +lat_0={:.6f}",
      degrees.x(), degrees.y()));
}

Eigen::Vector3d MetricFrame::toMetric(const Eigen::Vector3d& point) const {
  Eigen::Vector3d scaled = point.array() * factors_;
  if (!operation_) return scaled;
  const Eigen::Vector3d result = applyOperation(operation_, PJ_FWD, scaled);
  if (!result.allFinite() || std::abs(scaled.y()) > kPi / 2)
    throw std::runtime_error(
        std::format("the coordinate system is geographic, but ({}, {}) is not a longitude and latitude",
                    point.x(), point.y()));
  return result + kFalseOrigin;
}

Eigen::Vector3d MetricFrame::toFile(const Eigen::Vector3d& point) const {
  if (!operation_) return point.array() / factors_;
  Eigen::Vector3d result = applyOperation(operation_, PJ_INV, point - kFalseOrigin).array() / factors_;
  const double full_turn = 2 * kPi / factors_.x();
  result.x() -= full_turn * std::round((result.x() - central_longitude_) / full_turn);
  return result;
}

Eigen::Array3d MetricFrame::getUnitLengths() const {
  return operation_ ? factors_ * Eigen::Array3d(kMaxMetersPerRadian, kMaxMetersPerRadian, 1) : factors_;
}

void SharedFrame::checkCompatible(const CoordinateSystem& system, const std::filesystem::path& path) {
  // A file without a CRS is compatible with any CRS that needs no conversion.
  const bool is_compatible = system.isDefined() && system_.isDefined()
                                 ? system.isEquivalentTo(system_)
                                 : !system.needsConversion() && !system_.needsConversion();
  if (!system_path_.empty() && system_path_ != path && !is_compatible)
    throw std::runtime_error(std::format(
        "the files of a survey must share one coordinate system (CRS), but '{}' has {} and '{}' has {}; "
        "reproject one, or process them separately",
        system_path_.string(), system_.getName(), path.string(), system.getName()));
  if (!system_path_.empty() && (system_.isDefined() || !system.isDefined())) return;
  system_ = system;
  system_path_ = path;
}

void SharedFrame::addFile(CloudFile& file, const std::filesystem::path& path) {
  if (file.size() == 0) return;
  const CoordinateSystem& system = file.coordinate_system;
  checkCompatible(system, path);
  if (!system.needsConversion()) return;
  double central_longitude = 0;
  if (system.isGeographic()) {
    Eigen::AlignedBox3d box;
    const Eigen::Vector2d median =
        computeAxisMedians(samplePositions(file, LocalTransform::kSampleSize, &box)).head<2>();
    // Programs label projected coordinates with their datum's geographic system.
    if ((median.array().abs() * system.getHorizontalUnit() > Eigen::Array2d(2 * kPi, kPi / 2)).any()) return;
    central_longitude = box.center().x();
    if (!tangent_point_) tangent_point_ = median;
  }
  const auto frame = std::make_shared<const MetricFrame>(
      system, tangent_point_.value_or(Eigen::Vector2d::Zero()), central_longitude);
  convertPositions(file, [frame](const Eigen::Vector3d& point) { return frame->toMetric(point); });
  file.metric_frame = frame;
}

void restoreFileCoordinates(CloudFile& file) {
  if (const auto frame = std::exchange(file.metric_frame, nullptr))
    convertPositions(file, [frame](const Eigen::Vector3d& point) { return frame->toFile(point); });
}

CloudFile readCartesianCloud(const std::filesystem::path& path) {
  CloudFile file = readCloud(path);
  try {
    if (file.coordinate_system.needsConversion())
      throw std::runtime_error("x, y and z are in degrees or in different units; reproject the cloud");
    const Records records = recordsOf(file.cloud);
    const Sites sites(records, Eigen::Vector3d::Zero());  // throws if the coordinates look like degrees
    if ((sites.size() > 1 || sites.isTooWide()) && exceedsLocalPrecision(records))
      throw std::runtime_error("parts of the cloud are over 400,000 point spacings apart; split it");
  } catch (const std::exception& error) {
    throw std::runtime_error(std::format("cannot use '{}': {}", path.string(), error.what()));
  }
  return file;
}

}  // namespace pcl::learned
