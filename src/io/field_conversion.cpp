#include "io/field_conversion.h"

#include "cloud/blob.h"
#include "cloud/field_types.h"
#include "io/record_reading.h"

namespace pcl::learned {
namespace {

void convertColumn(const FieldConversion& conversion, std::uint32_t target_offset, PCLPointCloud2& batch) {
  visitType(conversion.source.datatype, [&]<class Source>(Source) {
    visitType(conversion.type, [&]<class Target>(Target) {
      const auto [source_offset, gain, bias] =
          std::tuple(conversion.source.offset, conversion.gain, conversion.bias);
      const std::size_t step = batch.point_step;
      std::uint8_t* const end = batch.data.data() + batch.data.size();
      for (std::uint8_t* record = batch.data.data(); record != end; record += step) {
        storeValue(record + target_offset,
                   convertSaturated<Target>(
                       gain * static_cast<double>(loadValue<Source>(record + source_offset)) + bias));
      }
    });
  });
}

void widenRecords(PCLPointCloud2& batch, std::size_t point_step) {
  if (point_step == batch.point_step) return;
  std::vector<std::uint8_t> data(batch.width * point_step);
  for (std::size_t i = 0; i < batch.width; ++i)
    std::memcpy(&data[i * point_step], &batch.data[i * batch.point_step], batch.point_step);
  batch.data = std::move(data);
  batch.point_step = point_step;
  batch.row_step = batch.data.size();
}

}  // namespace

void convertFields(CloudFile& file, const std::vector<FieldConversion>& conversions) {
  if (conversions.empty()) return;
  Fields fields = file.cloud.fields;
  std::uint32_t point_step = file.cloud.point_step;
  std::vector<std::uint32_t> target_offsets;
  // Bytes that an earlier conversion vacated. Reusing them avoids widening the records.
  std::uint32_t free_begin = 0;
  std::uint32_t free_end = 0;
  for (const FieldConversion& conversion : conversions) {
    const auto size = static_cast<std::uint32_t>(getFieldSize(conversion.type));
    const auto source_size = static_cast<std::uint32_t>(getFieldByteCount(conversion.source));
    if (!conversion.keeps_source && size <= source_size) {
      target_offsets.push_back(conversion.source.offset);
      if (source_size - size > free_end - free_begin)
        std::tie(free_begin, free_end) =
            std::pair(target_offsets.back() + size, target_offsets.back() + source_size);
    } else {
      std::uint32_t& next = size <= free_end - free_begin ? free_begin : point_step;
      target_offsets.push_back(std::exchange(next, next + size));
    }
    *std::ranges::find(fields, conversion.source.offset, &PCLPointField::offset) = {
        conversion.name, target_offsets.back(), conversion.type, 1};
    if (!conversion.keeps_source) continue;
    std::string name = makeInputFieldName(fields, conversion.name);
    fields.emplace_back(conversion.source).name = std::move(name);
  }
  file.addBatchStage(makeEditStage([=](PCLPointCloud2& batch) {
    widenRecords(batch, point_step);
    batch.fields = fields;
    for (std::size_t i = 0; i < conversions.size(); ++i)
      convertColumn(conversions[i], target_offsets[i], batch);
  }));
  file.cloud.fields = fields;
  file.cloud.point_step = point_step;
  file.cloud.row_step = file.cloud.width * point_step;
}

}  // namespace pcl::learned
