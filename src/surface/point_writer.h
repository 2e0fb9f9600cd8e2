#pragma once

#include "cloud/columns.h"

namespace pcl::learned {

/// Writes the surface's attributes for which the output has a field of the matching type.
class PointWriter {
 public:
  PointWriter(const Fields& fields, bool write_normals, bool write_labels)
      : normals_(write_normals ? VectorColumn::findNormals(fields) : std::nullopt),
        curvature_(write_normals ? findTypedField(fields, "curvature", PCLPointField::FLOAT32) : nullptr),
        sharpness_(findTypedField(fields, "sharpness", PCLPointField::FLOAT32)),
        label_(write_labels ? findTypedField(fields, "label", PCLPointField::UINT32) : nullptr) {}

  void writeNormal(std::uint8_t* record, const Eigen::Vector3f& normal, float curvature) const {
    if (normals_) normals_->write(record, normal.cast<double>());
    writeField(record, curvature_, curvature);
  }

  /// Replaces a zero normal, which neither the input nor the reconstruction has set, with NaN.
  void invalidateUnsetNormal(std::uint8_t* record) const {
    constexpr float kNaN = std::numeric_limits<float>::quiet_NaN();
    if (normals_ && normals_->read(record).isZero(0))
      writeNormal(record, Eigen::Vector3f::Constant(kNaN), kNaN);
  }

  void writeFeatures(std::uint8_t* record, float sharpness, std::uint32_t label) const {
    writeField(record, sharpness_, sharpness);
    writeField(record, label_, label);
  }

 private:
  static const PCLPointField* findTypedField(const Fields& fields, const char* name, std::uint8_t type) {
    const PCLPointField* field = findField(fields, name);
    return field != nullptr && field->name == name && field->datatype == type ? field : nullptr;
  }

  template <class T>
  static void writeField(std::uint8_t* record, const PCLPointField* field, T value) {
    if (field != nullptr) std::memcpy(record + field->offset, &value, sizeof value);
  }

  std::optional<VectorColumn> normals_;
  const PCLPointField* curvature_;
  const PCLPointField* sharpness_;
  const PCLPointField* label_;
};

}  // namespace pcl::learned
