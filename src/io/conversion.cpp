#include "io/conversion.h"

#include <format>

#include "base/control_characters.h"
#include "cloud/blob.h"
#include "cloud/exclusion_rule.h"
#include "cloud/field_types.h"
#include "io/metric_frame.h"
#include "io/standard_fields.h"

namespace pcl::learned {
namespace {

/// Sets the synthetic flag of the records from `first_index` on. Upsampled clouds are in memory.
void markSyntheticPoints(CloudFile& file, std::size_t first_index, const FormatCapabilities& capabilities) {
  constexpr const char* kFlagsName = "classification_flags";
  if (findScalarField(file.cloud.fields, kFlagsName) == nullptr && capabilities.stores_classification_flags)
    file.cloud = copyRecords(file.cloud, nullptr, {{kFlagsName, 0, PCLPointField::UINT8, 1}});
  const PCLPointField* field = findScalarField(file.cloud.fields, kFlagsName);
  if (field == nullptr || file.opaque_fields.contains(field->offset)) return;
  const WritableRecords records = writableRecordsOf(file.cloud);
  for (std::size_t i = first_index; i < records.size(); ++i) {
    std::uint8_t* bytes = records[i] + field->offset;
    const unsigned flags = convertSaturated<unsigned>(loadAsDouble(bytes, field->datatype)) | kSyntheticFlag;
    visitType(field->datatype, [&]<class T>(T) { storeValue(bytes, static_cast<T>(flags)); });
  }
}

std::vector<std::string> standardizeForPcl(CloudFile& file, FileFormat format) {
  std::vector<std::string> notes;
  if (format != file.format)
    notes = standardizeFields(file);
  else if (file.had_integer_coordinates)
    notes = standardizeCoordinates(file);
  if (file.had_integer_coordinates)
    notes.emplace_back(
        "the integer coordinates are written as floating point, since rounding would add noise");
  return notes;
}

}  // namespace

void checkPointsCanBeDropped(const CloudFile& file, FileFormat format) {
  if (file.metadata) file.metadata->checkCanDropPoints();
  getFormatInfo(format).writer->checkCanDropPoints(file);
}

void checkCanWrite(const CloudFile& file, FileFormat format) {
  getFormatInfo(format).writer->checkCanWrite(file);
}

double getMaxRoundingError(const CloudFile& file, FileFormat format) {
  return getFormatInfo(format).writer->getMaxRoundingError(file);
}

std::vector<std::string> prepareResult(CloudFile& file, std::size_t input_field_count,
                                       std::size_t input_point_count, FileFormat format) {
  const FormatCapabilities& capabilities = getFormatInfo(format).capabilities;
  if (file.size() > input_point_count) markSyntheticPoints(file, input_point_count, capabilities);
  restoreFileCoordinates(file);
  std::vector<std::string> notes;
  if (file.metadata)
    notes = file.metadata->prepareResult(file, {input_field_count, input_point_count}, format);
  if (capabilities.is_loaded_by_pcl) notes.append_range(standardizeForPcl(file, format));
  return notes;
}

std::string formatComments(const CloudFile& file, FileFormat format, std::string_view marker) {
  const CloudReader& reader = *getFormatInfo(file.format).reader;
  std::string text;
  for (const std::string& line : file.comments)
    text += replaceControlCharacters(
                format == file.format ? line : std::format("{}{}", marker, reader.stripCommentMarker(line))) +
            '\n';
  return text;
}

std::string formatLossNote(std::string_view omitted, std::string_view alternative_format) {
  return std::format("the output omits {}, which its format cannot store; write {} instead", omitted,
                     alternative_format);
}

std::vector<std::string> listConversionLosses(const CloudFile& file, FileFormat format) {
  const FormatCapabilities& capabilities = getFormatInfo(format).capabilities;
  std::vector<std::string> notes;
  if (file.metadata) notes = file.metadata->listLosses(file, format);
  if (!capabilities.stores_pose_and_shape && file.cloud.height > 1)
    notes.push_back(formatLossNote("the cloud's width and height", ".pcd"));
  if (!capabilities.stores_pose_and_shape && file.hasPose())
    notes.push_back(formatLossNote("the sensor pose", ".pcd"));
  if (!capabilities.stores_comments && !file.comments.empty() && format != file.format)
    notes.push_back(formatLossNote("the input's comments or titles", ".ply"));
  return notes;
}

}  // namespace pcl::learned
