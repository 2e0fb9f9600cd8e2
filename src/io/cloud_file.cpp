#include "io/cloud_file.h"

#include <format>
#include <utility>

#include "cloud/columns.h"
#include "cloud/field_types.h"
#include "io/conversion.h"
#include "io/field_conversion.h"
#include "io/file_bytes.h"
#include "io/record_reading.h"

namespace pcl::learned {
namespace {

void convertIntegerCoordinates(CloudFile& file) {
  std::vector<FieldConversion> conversions;
  for (const char* axis : {"x", "y", "z"}) {
    const PCLPointField* field = findField(file.cloud.fields, axis);
    if (field != nullptr && field->count == 1 && !isFloatingPoint(field->datatype) &&
        !file.opaque_fields.contains(field->offset))
      conversions.push_back({.source = *field, .name = field->name, .type = PCLPointField::FLOAT64});
  }
  file.had_integer_coordinates = !conversions.empty();
  convertFields(file, conversions);
}

CloudFile openBytes(std::shared_ptr<const FileBytes> bytes, FileFormat format, std::size_t max_memory_bytes) {
  CloudFile file = getFormatInfo(format).reader->read(bytes->getView(), max_memory_bytes);
  file.bytes = std::move(bytes);
  convertIntegerCoordinates(file);
  VectorColumn::findPositions(file.cloud.fields);  // throws if x, y or z is missing
  return file;
}

[[noreturn]] void throwReadError(const std::filesystem::path& path, const std::exception& cause) {
  const bool is_out_of_memory = dynamic_cast<const std::bad_alloc*>(&cause) != nullptr;
  throw std::runtime_error(
      std::format("cannot read '{}': {}", path.string(), is_out_of_memory ? "out of memory" : cause.what()));
}

BatchStream applyStages(BatchStream stream, const std::vector<BatchStage>& stages) {
  for (const BatchStage& stage : stages) stream = stage(std::move(stream));
  return stream;
}

void convertToStream(CloudFile& file) {
  if (file.batch_source) return;
  const auto data = std::make_shared<const std::vector<std::uint8_t>>(std::exchange(file.cloud.data, {}));
  setBatchSource(file, {reinterpret_cast<const char*>(data->data()), data->size()}, data);
}

}  // namespace

bool CloudFile::hasPose() const {
  const CloudFile identity;
  return origin != identity.origin || orientation != identity.orientation;
}

BatchGenerator<const Records> CloudFile::readBatches() const {
  if (!batch_source) {
    co_yield recordsOf(cloud);
    co_return;
  }
  for (const PCLPointCloud2& batch : applyStages(batch_source(), batch_stages)) co_yield recordsOf(batch);
}

void CloudFile::forEachBatch(const std::function<void(const Records&)>& visit) const {
  for (const Records& records : readBatches()) visit(records);
}

void CloudFile::load() {
  if (!batch_source) return;
  // The point count of a compressed file is unverified until it is decoded.
  if (!getFormatInfo(format).capabilities.is_compressed) cloud.data.reserve(size() * cloud.point_step);
  forEachBatch([&](const Records& records) {
    cloud.data.insert(cloud.data.end(), records.data, records.data + records.size() * records.point_step);
  });
  batch_source = nullptr;
  batch_stages.clear();
}

void CloudFile::addBatchStage(BatchStage stage) {
  convertToStream(*this);
  batch_stages.push_back(std::move(stage));
}

void CloudFile::editBatches(const BatchVisitor& edit) {
  if (!batch_source) return edit(cloud);
  addBatchStage(makeEditStage(edit));
}

void CloudFile::releasePages() const {
  if (bytes) bytes->releasePages();
}

CloudFile parseCloud(std::string contents, FileFormat format) {
  CloudFile file = openBytes(std::make_shared<const FileBytes>(std::move(contents)), format,
                             std::numeric_limits<std::size_t>::max());
  file.load();
  return file;
}

CloudFile openCloud(const std::filesystem::path& path, std::size_t max_memory_bytes) {
  const FileFormat format = getFileFormat(path);
  CloudFile file;
  try {
    file = openBytes(std::make_shared<const FileBytes>(path), format, max_memory_bytes);
  } catch (const std::exception& error) {
    throwReadError(path, error);
  }
  file.releasePages();
  if (!file.batch_source) return file;
  file.addBatchStage([path, bytes = file.bytes](BatchStream input) -> BatchStream {
    try {  // a consumer's exceptions do not pass through `co_yield`
      for (PCLPointCloud2& batch : input) {
        bytes->releasePages();
        co_yield batch;
      }
    } catch (const std::exception& error) {
      throwReadError(path, error);
    }
  });
  return file;
}

CloudFile readCloud(const std::filesystem::path& path) {
  CloudFile file = openCloud(path);
  try {
    file.load();
  } catch (const std::bad_alloc& error) {
    throwReadError(path, error);
  }
  return file;
}

std::vector<std::string> writeCloud(const CloudFile& file, FileFormat format, std::ostream& out) {
  checkCanWrite(file, format);
  std::vector<std::string> notes = listConversionLosses(file, format);
  getFormatInfo(format).writer->write(file, out, notes);
  return notes;
}

}  // namespace pcl::learned
