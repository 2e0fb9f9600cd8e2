#include "io/las_plan.h"

#include <chrono>
#include <format>

#include "cloud/field_types.h"
#include "geometry/rounding.h"
#include "io/field_statistics.h"
#include "io/output_fields.h"

namespace pcl::learned {
namespace {

using namespace las;

constexpr int kColorFormat = 7;
constexpr int kNearInfraredFormat = 8;

void writeCreationDate(std::string& header) {
  namespace chrono = std::chrono;
  const auto today = chrono::floor<chrono::days>(chrono::system_clock::now());
  const chrono::year year = chrono::year_month_day(today).year();
  kDayAndYear.write(header, (today - chrono::sys_days(year / chrono::January / 1)).count() + 1, 0);
  kDayAndYear.write(header, static_cast<int>(year), 1);
}

void writeScalesAndOffsets(const Eigen::AlignedBox3d& box, std::string& header) {
  // In coordinate units.
  constexpr double kPreferredScale = 1e-4;
  constexpr double kMinSize = 1e-20;  // keeps the scale within the reader's limits
  constexpr double kMaxCoordinate = 1e20;
  // Relative to the cloud's size, rounded up to a power of ten.
  constexpr double kMinRelativeScale = 1e-9;  // fits 32 bits
  constexpr double kMaxRelativeScale = 1e-8;  // keeps the seven digits of a float
  constexpr double kMaxStepsFromZero = 1e14;  // which doubles resolve
  const double magnitude = box.isEmpty() ? 0 : box.min().cwiseAbs().cwiseMax(box.max().cwiseAbs()).maxCoeff();
  if (magnitude > kMaxCoordinate)
    throw std::runtime_error(std::format(
        "LAS coordinates must be within {:g}, got {:g}, which may be a no-data value; write .pcd instead",
        kMaxCoordinate, magnitude));
  const double size = box.isEmpty() ? 0 : box.sizes().maxCoeff();
  const double rounded_size = size > kMinSize ? std::pow(10, std::ceil(std::log10(size))) : 1;
  const double center_distance = box.isEmpty() ? 0 : box.center().lpNorm<Eigen::Infinity>();
  double scale =
      std::clamp(kPreferredScale, kMinRelativeScale * rounded_size, kMaxRelativeScale * rounded_size);
  while (center_distance > kMaxStepsFromZero * scale) scale *= 10;
  for (int axis = 0; axis < 3; ++axis) {
    kScales.write(header, scale, axis);
    kOffsets.write(header, box.isEmpty() ? 0 : rounded_size * std::round(box.center()[axis] / rounded_size),
                   axis);
  }
}

std::string makeLasHeader(const Eigen::AlignedBox3d& box) {
  std::string header = "LASF";
  header.resize(getHeaderSize(4));
  kGlobalEncoding.write(header, kWktFlag);  // required by the extended point formats
  kMajorVersion.write(header, 1);
  kMinorVersion.write(header, 4);
  writeCreationDate(header);
  writeScalesAndOffsets(box, header);
  return header;
}

/// Throws if 32-bit coordinates with this `scale` would add noise, as they do to small sites that lie far
/// apart.
void checkResolution(const CloudFile& file, const Eigen::AlignedBox3d& box, double scale) {
  constexpr double kFineScale = 1e-3;  // in meters, that of most surveys
  if (scale <= kFineScale) return;
  const Positions sample = sampleFileForRounding(file, box);
  if (exceedsRounding(sample, file.size(), kMaxRounding, [scale](const Eigen::Vector3d&) { return scale; }))
    throw std::runtime_error(std::format(
        "the cloud's extent needs a LAS scale of {:g}, too coarse for its point spacing; write .pcd instead",
        scale));
}

bool fitsField(const ValueRange& range, const Field& field) {
  if (field.bit_count != 0) return range.fitsIntegers(0, (1 << field.bit_count) - 1);
  return field.type == PCLPointField::FLOAT64 || visitType(field.type, [&]<class T>(T) {
           return range.fitsIntegers(static_cast<double>(std::numeric_limits<T>::lowest()),
                                     static_cast<double>(std::numeric_limits<T>::max()));
         });
}

/// LAS normalizes intensity and color to 16 bits. Returns the gain and bias from the narrowest conventional
/// range that contains the values, so that the files of one survey agree; or else from their own range.
std::pair<double, double> normalizeTo16Bits(const ValueRange& range) {
  constexpr std::array<std::pair<double, double>, 4> kConventionalRanges = {
      {{0, 1}, {0, UINT8_MAX}, {0, UINT16_MAX}, {-2048, 2047}}};  // the last is that of PTS
  const auto conventional = std::ranges::find_if(
      kConventionalRanges, [&](const auto& limits) { return range.isWithin(limits.first, limits.second); });
  const auto [low, high] =
      conventional != kConventionalRanges.end() ? *conventional : std::pair(range.min, range.max);
  const double gain = UINT16_MAX / (high - low);
  return {gain, -gain * low};
}

bool isColorChannel(const std::string& name) { return std::ranges::contains(kColorChannels, name); }

}  // namespace

LasPlan::LasPlan(const CloudFile& file) {
  if (const auto* input_metadata = file.findMetadata<LasMetadata>()) {
    metadata = *input_metadata;
    keepLayout(file.cloud.fields);
  } else {
    chooseLayout(file);
  }
  if (default_record.size() > UINT16_MAX || descriptors.size() > UINT16_MAX)
    throw std::runtime_error(std::format("LAS stores at most {} extra values per point; write .pcd instead",
                                         UINT16_MAX / ExtraBytes::kDescriptorBytes));
  kPointSize.write(metadata.header, default_record.size());
  if (metadata.header.size() > UINT16_MAX)
    throw std::runtime_error("the LAS header would exceed 65535 bytes");
  kHeaderSize.write(metadata.header, metadata.header.size());
  kSystemIdentifier.write(metadata.header, "MODIFICATION");
  kGeneratingSoftware.write(metadata.header, "pcl_learned " PCL_LEARNED_VERSION);
}

void LasPlan::appendExtraMapping(const PCLPointField& field) {
  const std::size_t byte_count = getFieldByteCount(field);
  field_mappings.push_back(
      {field.offset, field.datatype, byte_count, {field.name, field.datatype, default_record.size()}});
  default_record.append(byte_count, '\0');
}

void LasPlan::addExtraField(const PCLPointField& field) {
  for (std::size_t i = 0; i < std::max<std::size_t>(field.count, 1); ++i) {
    const std::string suffix = field.count > 1 ? std::format(" [{}]", i) : "";
    descriptors += ExtraBytes::makeDescriptor(
        field.name.substr(0, ExtraBytes::kName.size - suffix.size()) + suffix, field.datatype);
  }
  appendExtraMapping(field);
}

void LasPlan::keepLayout(const Fields& fields) {
  const PointFormat format(metadata.getPointFormat());
  default_record.resize(format.size);
  auto field = fields.begin() + 3;
  for (const Field& target : format.fields) {
    field_mappings.push_back({field->offset, target.type, getFieldByteCount(*field), target});
    ++field;
  }
  bool is_unchanged = true;
  for (ExtraBytes extra : metadata.extra_fields) {
    is_unchanged &= field->name == extra.field_name;
    if (field->name != extra.field_name) ExtraBytes::kName.write(extra.descriptor, field->name);
    descriptors += extra.descriptor;
    appendExtraMapping(*field++);
  }
  if (is_unchanged && field == fields.end()) descriptors.clear();
  std::for_each(field, fields.end(), [this](const PCLPointField& added) { addExtraField(added); });
  // LAS 1.4 introduced the descriptors of extra bytes, and PDAL ignores them in an older file.
  if (descriptors.empty() || metadata.getMinorVersion() >= 4) return;
  const std::size_t old_size = getHeaderSize(metadata.getMinorVersion());
  metadata.header.insert(old_size, getHeaderSize(4) - old_size, '\0');
  kMinorVersion.write(metadata.header, 4);
}

void LasPlan::chooseLayout(const CloudFile& file) {
  constexpr char kFirstOfOneReturn = 0x11;
  constexpr double kByteToWordGain = 256;
  const PointFormat widest_format(kNearInfraredFormat);
  const std::vector<OutputField> output_fields = makeOutputFields(file, FileFormat::kLas);
  Fields fields;
  for (const auto& [name, type, count, segments] : output_fields)
    fields.push_back(
        {name, static_cast<uindex_t>(segments[0].offset), type, std::max<std::uint32_t>(count, 1)});
  Fields sources;  // the fields that have the name of a standard one
  std::vector<const Field*> targets;
  for (const Field& standard : widest_format.fields) {
    if (const PCLPointField* field = findScalarField(fields, standard.name)) {
      sources.push_back(*field);
      targets.push_back(&standard);
    }
  }
  const FieldStatistics statistics(file, sources, FieldStatistics::Scope::kFinitePoints);
  ValueRange color_range;
  for (std::size_t k = 0; k < sources.size(); ++k)
    if (isColorChannel(targets[k]->name)) color_range.add(statistics.ranges[k]);

  int format_number = kFirstExtendedFormat;
  for (std::size_t k = 0; k < sources.size(); ++k) {
    const Field& target = *targets[k];
    const bool is_color = isColorChannel(target.name);
    const ValueRange& range = is_color ? color_range : statistics.ranges[k];
    FieldMapping mapping{sources[k].offset, sources[k].datatype, getFieldByteCount(sources[k]), target};
    const bool is_exact = fitsField(range, target);
    if (is_exact && is_color && range.max <= UINT8_MAX && mapping.source_type != PCLPointField::UINT16)
      mapping.gain = range.max <= 1 && isFloatingPoint(mapping.source_type) ? UINT16_MAX : kByteToWordGain;
    if (!is_exact) std::tie(mapping.gain, mapping.bias) = normalizeTo16Bits(range);
    if (is_exact || is_color || target.name == "intensity") {
      field_mappings.push_back(mapping);
      format_number = std::max(format_number, target.name == "nir" ? kNearInfraredFormat
                                              : is_color           ? kColorFormat
                                                                   : kFirstExtendedFormat);
    }
    const auto field = std::ranges::find(fields, sources[k].offset, &PCLPointField::offset);
    if (is_exact)
      fields.erase(field);
    else
      field->name = makeInputFieldName(fields, field->name);
  }

  const PointFormat format(format_number);
  metadata.header = makeLasHeader(statistics.box);
  checkResolution(file, statistics.box, kScales.read(metadata.header));
  kPointFormat.write(metadata.header, format.number);
  default_record.resize(format.size);
  default_record[format.getReturnNumberField().offset] = kFirstOfOneReturn;
  const VectorColumn positions = VectorColumn::findPositions(file.cloud.fields);
  for (const PCLPointField& field : fields)
    if (!std::ranges::contains(positions.getOffsets(), field.offset)) addExtraField(field);
}

}  // namespace pcl::learned
