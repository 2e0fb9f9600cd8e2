#include "cloud/columns.h"

#include <boost/algorithm/string/predicate.hpp>

namespace pcl::learned {

const PCLPointField* findField(const Fields& fields, const std::string& name) {
  for (const PCLPointField& field : fields)
    if (field.name == name) return &field;
  for (const PCLPointField& field : fields)
    if (boost::iequals(field.name, name, std::locale::classic())) return &field;
  return nullptr;
}

std::string toLowerAlphanumeric(std::string_view text) {
  std::string result;
  for (const char c : text)
    if (std::isalnum(c, std::locale::classic())) result += std::tolower(c, std::locale::classic());
  return result;
}

std::string normalizeFieldName(std::string_view name) {
  constexpr std::string_view kPrefix = "scalar_";
  if (name.starts_with(kPrefix)) name.remove_prefix(kPrefix.size());
  return toLowerAlphanumeric(name);
}

const PCLPointField* findScalarField(const Fields& fields, const std::string& name) {
  const std::string normalized = normalizeFieldName(name);
  const PCLPointField* found = nullptr;
  for (const PCLPointField& field : fields) {
    const bool is_number = field.datatype >= PCLPointField::INT8 && field.datatype <= PCLPointField::UINT64;
    if (!is_number || field.count > 1) continue;
    if (field.name == name) return &field;
    if (found == nullptr && normalizeFieldName(field.name) == normalized) found = &field;
  }
  return found;
}

std::optional<VectorColumn> VectorColumn::find(const Fields& fields,
                                               const std::array<const char*, 3>& names) {
  VectorColumn column;
  for (int axis = 0; axis < 3; ++axis) {
    const PCLPointField* field = findField(fields, names[axis]);
    if (field == nullptr || field->count > 1) return std::nullopt;
    column.offsets_[axis] = field->offset;
    column.is_double_[axis] = field->datatype == PCLPointField::FLOAT64;
    column.has_double_ |= column.is_double_[axis];
    if (!column.is_double_[axis] && field->datatype != PCLPointField::FLOAT32) return std::nullopt;
  }
  return column;
}

VectorColumn VectorColumn::findPositions(const Fields& fields) {
  if (const auto column = find(fields, {"x", "y", "z"})) return *column;
  throw std::invalid_argument("the cloud needs the fields x, y and z, each as one float or double");
}

std::optional<VectorColumn> VectorColumn::findNormals(const Fields& fields) {
  for (const auto& names :
       {std::array{"normal_x", "normal_y", "normal_z"}, std::array{"nx", "ny", "nz"},
        std::array{"NormalX", "NormalY", "NormalZ"}, std::array{"normal x", "normal y", "normal z"}})
    if (const auto column = find(fields, names)) return column;
  return std::nullopt;
}

double VectorColumn::storeComponent(std::uint8_t* record, int axis, double value) const {
  if (is_double_[axis]) {
    storeValue(record + offsets_[axis], value);
    return value;
  }
  const auto rounded = static_cast<float>(value);
  storeValue(record + offsets_[axis], rounded);
  return rounded;
}

void VectorColumn::write(std::uint8_t* record, const Eigen::Vector3d& value) const {
  for (int axis = 0; axis < 3; ++axis) storeComponent(record, axis, value[axis]);
}

double VectorColumn::applyDisplacement(std::uint8_t* record, const Eigen::Vector3d& displacement,
                                       double max_length) const {
  constexpr double kRelativeMargin = 1e-6;  // keeps the limit valid when it is checked in single precision
  constexpr double kInitialBackoff = 1e-4;  // relative; shortens a displacement that rounds past the limit
  constexpr double kBackoffGrowth = 4;
  const double safe_length = max_length * (1 - kRelativeMargin);
  const Eigen::Vector3d start = read(record);
  double fraction = std::isfinite(max_length) ? std::min(1.0, safe_length / displacement.norm()) : 1;
  for (double backoff = kInitialBackoff; fraction > 0;
       fraction -= fraction * backoff, backoff *= kBackoffGrowth) {
    double squared_length = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const double change =
          storeComponent(record, axis, start[axis] + fraction * displacement[axis]) - start[axis];
      squared_length += change * change;
    }
    if (std::isfinite(squared_length) && squared_length <= safe_length * safe_length) return squared_length;
  }
  write(record, start);
  return 0;
}

}  // namespace pcl::learned
