#include "io/coordinate_system.h"

#include <proj.h>

#include <array>
#include <format>
#include <map>
#include <numbers>

#include "cloud/field_types.h"

namespace pcl::learned {
namespace {

// GeoTIFF 1.1.
constexpr std::uint16_t kModelTypeKey = 1024;
constexpr std::uint16_t kGeodeticCrsKey = 2048;
constexpr std::uint16_t kAngularUnitsKey = 2054;
constexpr std::uint16_t kProjectedCrsKey = 3072;
constexpr std::uint16_t kLinearUnitsKey = 3076;
constexpr std::uint16_t kVerticalCrsKey = 4096;
constexpr std::uint16_t kVerticalUnitsKey = 4099;
constexpr std::uint16_t kGeographicModel = 2;

constexpr double kUnitTolerance = 1e-5;  // relative; the international and the US survey foot differ by 2e-6

PJ_CONTEXT* getContext() {
  static const std::shared_ptr<PJ_CONTEXT> kContext = [] {
    std::shared_ptr<PJ_CONTEXT> context(proj_context_create(), proj_context_destroy);
    proj_log_level(context.get(), PJ_LOG_NONE);
    proj_context_set_enable_network(context.get(), 0);
    return context;
  }();
  return kContext.get();
}

ProjObject adoptObject(PJ* object) { return object != nullptr ? ProjObject(object, proj_destroy) : nullptr; }

std::optional<double> validateUnit(double factor) {
  constexpr double kMaxFactor = 1e9;  // meters or radians per unit, and its inverse
  return factor > 1 / kMaxFactor && factor < kMaxFactor ? std::optional(factor) : std::nullopt;
}

std::optional<double> getAxisUnit(const ProjObject& crs, int axis) {
  const ProjObject axes = adoptObject(proj_crs_get_coordinate_system(getContext(), crs.get()));
  double factor = 0;
  if (axes)
    proj_cs_get_axis_info(getContext(), axes.get(), axis, nullptr, nullptr, nullptr, &factor, nullptr,
                          nullptr, nullptr);
  return validateUnit(factor);
}

bool areEqualUnits(double a, double b) { return std::abs(a / b - 1) < kUnitTolerance; }

bool areEquivalent(const ProjObject& a, const ProjObject& b) {
  const auto get_identifier = [](const ProjObject& crs) {
    const char* authority = proj_get_id_auth_name(crs.get(), 0);
    return authority != nullptr ? std::string(authority) + ':' + proj_get_id_code(crs.get(), 0) : "";
  };
  return (!get_identifier(a).empty() && get_identifier(a) == get_identifier(b)) ||
         proj_is_equivalent_to_with_ctx(getContext(), a.get(), b.get(),
                                        PJ_COMP_EQUIVALENT_EXCEPT_AXIS_ORDER_GEOGCRS) != 0;
}

}  // namespace

ProjObject createProjOperation(const std::string& definition) {
  if (ProjObject operation = adoptObject(proj_create(getContext(), definition.c_str()))) return operation;
  throw std::runtime_error(std::format("PROJ rejects the operation '{}'", definition));
}

CoordinateSystem::CoordinateSystem(const CrsDefinition& definition) {
  constexpr std::size_t kMaxWktBytes = 1 << 16;
  std::string_view wkt = definition.wkt.substr(0, kMaxWktBytes);
  wkt = wkt.substr(0, wkt.find('\0'));
  const std::string_view keys = definition.geo_keys;
  if (wkt.contains('[') && (keys.empty() || definition.prefers_wkt)) readWkt(std::string(wkt));
  if (!horizontal_ && !keys.empty()) readGeoKeys(keys);
  if (!horizontal_ && !keys.empty() && wkt.contains('[')) readWkt(std::string(wkt));
  if (isDefined()) definition_ += definition.geo_doubles;
}

void CoordinateSystem::readWkt(const std::string& wkt) {
  definition_ = wkt;
  const std::array<const char*, 2> options = {"STRICT=NO", nullptr};
  addComponent(
      adoptObject(proj_create_from_wkt(getContext(), wkt.c_str(), options.data(), nullptr, nullptr)));
}

void CoordinateSystem::readGeoKeys(std::string_view directory) {
  using Entry = std::array<std::uint16_t, 4>;  // the first is the directory's header
  std::map<std::uint16_t, std::uint16_t> values;
  for (std::size_t offset = sizeof(Entry); offset + sizeof(Entry) <= directory.size();
       offset += sizeof(Entry)) {
    const auto [key, location, count, value] = loadValue<Entry>(&directory[offset]);
    if (location == 0 && value != 0) values[key] = value;
  }
  const auto add_crs = [&](std::uint16_t key) {
    if (values.contains(key))
      addComponent(adoptObject(proj_create_from_database(
          getContext(), "EPSG", std::to_string(values[key]).c_str(), PJ_CATEGORY_CRS, 0, nullptr)));
  };
  const auto read_unit = [&](std::uint16_t key, std::string_view expected_category,
                             std::optional<double>& unit) {
    double factor = 0;
    const char* category = "";
    if (values.contains(key) &&
        proj_uom_get_info_from_database(getContext(), "EPSG", std::to_string(values[key]).c_str(), nullptr,
                                        &factor, &category) != 0 &&
        category == expected_category && validateUnit(factor))
      unit = factor;
  };
  const bool is_geographic = values.contains(kModelTypeKey)
                                 ? values[kModelTypeKey] == kGeographicModel
                                 : values.contains(kGeodeticCrsKey) && !values.contains(kProjectedCrsKey);
  if (is_geographic || values.contains(kProjectedCrsKey)) definition_ = directory;
  add_crs(is_geographic ? kGeodeticCrsKey : kProjectedCrsKey);
  add_crs(kVerticalCrsKey);
  if (!horizontal_) is_geographic_ = is_geographic;
  read_unit(is_geographic_ ? kAngularUnitsKey : kLinearUnitsKey, is_geographic_ ? "angular" : "linear",
            horizontal_unit_);
  read_unit(kVerticalUnitsKey, "linear", vertical_unit_);
}

void CoordinateSystem::addComponent(const ProjObject& component) {
  if (!component || proj_is_crs(component.get()) == 0) return;
  const PJ_TYPE type = proj_get_type(component.get());
  if (type == PJ_TYPE_BOUND_CRS) {
    addComponent(adoptObject(proj_get_source_crs(getContext(), component.get())));
  } else if (type == PJ_TYPE_COMPOUND_CRS) {
    for (const int index : {0, 1})
      addComponent(adoptObject(proj_crs_get_sub_crs(getContext(), component.get(), index)));
  } else if (type == PJ_TYPE_VERTICAL_CRS) {
    vertical_ = component;
    vertical_unit_ = getAxisUnit(component, 0);
  } else if (!horizontal_) {
    horizontal_ = component;
    is_geographic_ = type == PJ_TYPE_GEOGRAPHIC_2D_CRS || type == PJ_TYPE_GEOGRAPHIC_3D_CRS;
    horizontal_unit_ = getAxisUnit(component, 0);
    if (const auto unit = getAxisUnit(component, 2)) vertical_unit_ = unit;
  }
}

double CoordinateSystem::getHorizontalUnit() const {
  return horizontal_unit_.value_or(is_geographic_ ? std::numbers::pi / 180 : vertical_unit_.value_or(1));
}

double CoordinateSystem::getVerticalUnit() const {
  return vertical_unit_.value_or(is_geographic_ ? 1 : getHorizontalUnit());
}

bool CoordinateSystem::needsConversion() const {
  return is_geographic_ || !areEqualUnits(getHorizontalUnit(), getVerticalUnit());
}

bool CoordinateSystem::isEquivalentTo(const CoordinateSystem& other) const {
  if (!isDefined() || !other.isDefined()) return false;
  if (definition_ == other.definition_) return true;
  return horizontal_ && other.horizontal_ && areEquivalent(horizontal_, other.horizontal_) &&
         (!vertical_ || !other.vertical_ || areEquivalent(vertical_, other.vertical_)) &&
         areEqualUnits(getHorizontalUnit(), other.getHorizontalUnit()) &&
         areEqualUnits(getVerticalUnit(), other.getVerticalUnit());
}

std::string CoordinateSystem::getName() const {
  if (!horizontal_) return isDefined() ? "a user-defined coordinate system" : "no coordinate system";
  const auto get_name = [](const ProjObject& crs) {
    const char* name = proj_get_name(crs.get());
    return std::string(name != nullptr ? name : "unnamed");
  };
  return "'" + get_name(horizontal_) + (vertical_ ? " + " + get_name(vertical_) : "") + "'";
}

}  // namespace pcl::learned
