#pragma once

#include <memory>
#include <optional>
#include <string>

struct PJconsts;

namespace pcl::learned {

/// The records of a file that define its coordinate system. Each may be empty.
struct CrsDefinition {
  std::string_view wkt;
  std::string_view geo_keys;     // a GeoTIFF key directory
  std::string_view geo_doubles;  // its parameters
  bool prefers_wkt = false;
};

using ProjObject = std::shared_ptr<PJconsts>;

/// `definition` must not come from a file. Throws if PROJ rejects it.
ProjObject createProjOperation(const std::string& definition);

/// A coordinate reference system (CRS), which PROJ parses from WKT or GeoTIFF keys.
class CoordinateSystem {
 public:
  /// Creates an undefined system.
  CoordinateSystem() = default;
  explicit CoordinateSystem(const CrsDefinition& definition);

  bool isDefined() const { return !definition_.empty(); }
  bool isGeographic() const { return is_geographic_; }
  /// Whether x, y and z are not lengths in one unit.
  bool needsConversion() const;
  /// Whether both are defined, and give the same coordinates to the same point.
  bool isEquivalentTo(const CoordinateSystem& other) const;

  std::string getName() const;
  /// Radians per unit if it is geographic, and otherwise meters per unit.
  double getHorizontalUnit() const;
  /// Meters per unit. Defaults to the horizontal unit, or to meters in a geographic system.
  double getVerticalUnit() const;

 private:
  void readWkt(const std::string& wkt);
  void readGeoKeys(std::string_view directory);
  void addComponent(const ProjObject& component);

  std::string definition_;  // as stored in the file
  ProjObject horizontal_;   // null if PROJ does not know it
  ProjObject vertical_;
  bool is_geographic_ = false;
  std::optional<double> horizontal_unit_;
  std::optional<double> vertical_unit_;
};

}  // namespace pcl::learned
