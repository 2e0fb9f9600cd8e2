#include "io/standard_fields.h"

#include <format>
#include <ranges>
#include <span>

#include "cloud/field_types.h"
#include "geometry/rounding.h"
#include "io/field_conversion.h"
#include "io/field_statistics.h"

namespace pcl::learned {
namespace {

using Type = PCLPointField;

constexpr double kMaxExactFloat = 1 << 24;  // floats represent every integer up to this

/// Returns whether rounding the coordinates to floats is negligible.
bool fitsFloatPrecision(const CloudFile& file, const Eigen::AlignedBox3d& box) {
  constexpr double kSmallMagnitude = 1024;  // coordinate units; in meters, rounding stays below 0.1 mm
  constexpr double kMaxOffset = 16;         // in multiples of the cloud's size
  constexpr double kMaxMagnitude = 65536;   // coordinate units; in meters, rounding stays below 2 mm
  constexpr std::size_t kMinSampleSize =
      LocalTransform::kSampleSize / 8;  // distinct points, to estimate a spacing
  if (box.isEmpty()) return true;
  const Eigen::Array3d magnitudes = box.min().cwiseAbs().cwiseMax(box.max().cwiseAbs());
  if (file.coordinate_steps &&
      (magnitudes * std::numeric_limits<float>::epsilon() < *file.coordinate_steps / 2).all())
    return true;
  const double magnitude = magnitudes.maxCoeff();
  if (magnitude >= kMaxMagnitude || file.coordinate_system.isGeographic()) return false;
  if (magnitude < kSmallMagnitude && magnitude <= kMaxOffset * box.sizes().maxCoeff()) return true;
  const Positions sample = sampleFileForRounding(file, box);
  return sample.size() >= kMinSampleSize &&
         !exceedsRounding(sample, file.size(), Eigen::Vector3d::Zero(), kNegligibleRounding);
}

class FieldStandardizer {
 public:
  explicit FieldStandardizer(CloudFile& file) : file_(file) {}

  std::vector<std::string> convertAll() {
    const bool has_packed_color =
        findField(fields_, "rgb") != nullptr || findField(fields_, "rgba") != nullptr;
    for (const char* name : {"intensity", "curvature"}) addCandidateIfNonstandard(name, Type::FLOAT32);
    addCandidateIfNonstandard("label", Type::UINT32);
    const std::size_t color_begin = candidates_.size();
    if (!has_packed_color &&
        std::ranges::all_of(kColorChannels, [&](const char* name) { return findNumericField(name); }) &&
        !std::ranges::all_of(kColorChannels, [&](const char* name) { return isStandard(name, Type::UINT8); }))
      for (const char* name : kColorChannels) addCandidate(*findNumericField(name), name, Type::UINT8);
    if (candidates_.empty() && hasStandardCoordinates()) {
      convertNormals();
      return applyConversions();
    }
    const Fields sources(std::from_range, candidates_ | std::views::transform(&FieldConversion::source));
    const FieldStatistics statistics(file_, sources, FieldStatistics::Scope::kAllPoints);
    convertCoordinates(statistics.box);
    convertNormals();
    for (std::size_t i = 0; i < color_begin; ++i) convertScalar(candidates_[i], statistics.ranges[i]);
    if (color_begin < candidates_.size()) convertColor(color_begin, statistics.ranges);
    return applyConversions();
  }

  std::vector<std::string> convertOnlyCoordinates() {
    if (!hasStandardCoordinates())
      convertCoordinates(FieldStatistics(file_, {}, FieldStatistics::Scope::kAllPoints).box);
    return applyConversions();
  }

 private:
  static constexpr std::array kAxes = {"x", "y", "z"};

  const PCLPointField* findNumericField(const std::string& name) const {
    const PCLPointField* field = findScalarField(fields_, name);
    return field != nullptr && !file_.opaque_fields.contains(field->offset) ? field : nullptr;
  }
  bool isStandard(const std::string& name, std::uint8_t type) const {
    const PCLPointField* field = findNumericField(name);
    return field != nullptr && field->name == name && field->datatype == type;
  }
  bool hasStandardCoordinates() const {
    return std::ranges::all_of(kAxes, [&](const char* axis) { return isStandard(axis, Type::FLOAT32); });
  }
  void addCandidate(const PCLPointField& field, const std::string& name, std::uint8_t type) {
    candidates_.push_back({.source = field, .name = name, .type = type});
  }
  void addCandidateIfNonstandard(const std::string& name, std::uint8_t type) {
    if (findNumericField(name) != nullptr && !isStandard(name, type))
      addCandidate(*findNumericField(name), name, type);
  }
  bool isNameTaken(const FieldConversion& conversion) const {
    return conversion.source.name != conversion.name &&
           std::ranges::contains(fields_, conversion.name, &PCLPointField::name);
  }

  void convertCoordinates(const Eigen::AlignedBox3d& box) {
    const bool has_doubles = VectorColumn::findPositions(fields_).getFloatOffsets() == nullptr;
    const bool keeps_doubles = has_doubles && !fitsFloatPrecision(file_, box);
    for (const char* axis : kAxes) {
      const PCLPointField& field = *findField(fields_, axis);
      const std::uint8_t type = keeps_doubles ? field.datatype : std::uint8_t{Type::FLOAT32};
      if (field.name != axis || field.datatype != type) conversions_.push_back({field, axis, type});
    }
    if (keeps_doubles)
      notes_.emplace_back(
          "x, y and z are written as doubles, since floats would lose precision this far from zero; "
          "PCL's point types load doubles as zeros, so read the file as a PCLPointCloud2");
  }

  void convertNormals() {
    const std::optional<VectorColumn> normals = VectorColumn::findNormals(fields_);
    for (const PCLPointField& field : fields_)
      if (normals && field.datatype == Type::FLOAT64 &&
          std::ranges::contains(normals->getOffsets(), field.offset))
        conversions_.push_back({field, field.name, Type::FLOAT32});
  }

  void convertScalar(FieldConversion conversion, const ValueRange& range) {
    if (isNameTaken(conversion)) return;
    if (conversion.type == Type::UINT32 && !range.fitsIntegers(0, UINT32_MAX))
      return notes_.push_back(std::format(
          "the field '{}' does not fit uint32, so PCL's point types load it as zeros", conversion.name));
    // Beyond that range a value is more likely a timestamp or an identifier, whose last digits matter.
    conversion.keeps_source = conversion.type == Type::FLOAT32 &&
                              conversion.source.datatype != Type::FLOAT32 &&
                              !range.isWithin(-kMaxExactFloat, kMaxExactFloat);
    conversions_.push_back(conversion);
  }

  void convertColor(std::size_t first, const std::vector<ValueRange>& ranges) {
    const std::span channels = std::span(candidates_).subspan(first);
    ValueRange range;
    for (std::size_t i = first; i < ranges.size(); ++i) range.add(ranges[i]);
    if (!range.isWithin(0, UINT16_MAX) ||
        std::ranges::any_of(channels, [&](const FieldConversion& channel) { return isNameTaken(channel); }))
      return notes_.push_back(
          "red, green and blue are not a color from 0 to 65535, so PCL's point types load none");
    const bool is_fraction = range.max <= 1 && isFloatingPoint(channels.front().source.datatype);
    const bool is_16_bit = range.max > UINT8_MAX;
    for (FieldConversion channel : channels) {
      if (is_fraction) channel.gain = UINT8_MAX;
      if (is_16_bit) {  // the high byte
        channel.gain = 1.0 / 256;
        channel.bias = -127.5 / 256;
      }
      channel.keeps_source = !(is_fraction || is_16_bit ? range.is_widened_byte : range.is_integral);
      conversions_.push_back(channel);
    }
    if (conversions_.back().keeps_source)
      notes_.emplace_back(
          "PCL's colors have 8 bits; the exact values are in input_red, input_green and input_blue");
  }

  std::vector<std::string> applyConversions() {
    convertFields(file_, conversions_);
    return std::move(notes_);
  }

  CloudFile& file_;
  const Fields fields_ = file_.cloud.fields;
  std::vector<FieldConversion> candidates_;  // conversions that depend on the range of their source
  std::vector<FieldConversion> conversions_;
  std::vector<std::string> notes_;
};

}  // namespace

std::vector<std::string> standardizeFields(CloudFile& file) { return FieldStandardizer(file).convertAll(); }

std::vector<std::string> standardizeCoordinates(CloudFile& file) {
  return FieldStandardizer(file).convertOnlyCoordinates();
}

}  // namespace pcl::learned
