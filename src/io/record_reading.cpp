#include "io/record_reading.h"

#include <format>
#include <utility>

#include "io/cursor.h"
#include "io/limits.h"

namespace pcl::learned {

void declareField(PCLPointCloud2& cloud, std::string_view name, std::uint8_t type, std::uint32_t count) {
  if (count == 0) throw std::runtime_error(std::format("the field {} has a count of 0", quoteExcerpt(name)));
  if (cloud.fields.size() >= kMaxFields ||
      cloud.point_step + std::size_t{count} * getFieldSize(type) > kMaxPointBytes)
    throw std::runtime_error(std::format("the field {} exceeds the limit of {} fields or {} bytes per point",
                                         quoteExcerpt(name), kMaxFields, kMaxPointBytes));
  if (name != "_" && std::ranges::contains(cloud.fields, name, &PCLPointField::name))
    throw std::runtime_error(std::format("the field {} appears twice", quoteExcerpt(name)));
  appendField(cloud, std::string(name), type, count);
}

void setShape(PCLPointCloud2& cloud, std::size_t width, std::size_t height, std::size_t available_bytes,
              double min_bytes_per_point) {
  const std::size_t point_count = width * height;
  if (point_count > kMaxPoints)
    throw std::runtime_error(
        std::format("the point count {} exceeds the limit of {}", point_count, kMaxPoints));
  if (static_cast<double>(point_count) * min_bytes_per_point > static_cast<double>(available_bytes))
    throw std::runtime_error(std::format(
        "the file is truncated: it has fewer than the {} points that its header declares", point_count));
  cloud.width = width;
  cloud.height = height;
  cloud.row_step = cloud.point_step * width;
}

void allocateRecords(PCLPointCloud2& cloud, std::size_t width, std::size_t height,
                     std::size_t available_bytes, double min_bytes_per_point) {
  setShape(cloud, width, height, available_bytes, min_bytes_per_point);
  cloud.data.resize(width * height * cloud.point_step);
}

void checkMemoryLimit(std::size_t required_bytes, std::size_t max_memory_bytes) {
  if (required_bytes > max_memory_bytes)
    throw std::runtime_error(std::format(
        "the file needs about {} MiB of memory and {} MiB are available; only LAS, LAZ, binary PCD "
        "and binary PLY without faces can stream",
        required_bytes >> 20, max_memory_bytes >> 20));
}

void checkNoTrailingData(std::string_view remaining) {
  using namespace std::string_view_literals;
  if (remaining.find_first_not_of("\0 \t\r\n"sv) != std::string_view::npos)
    throw std::runtime_error("the file has more data than its header declares");
}

void setBatchSource(CloudFile& file, std::function<BatchVisitor()> make_filler) {
  constexpr std::size_t kBatchBytes = 2 << 20;
  file.batch_source = [layout = file.cloud, point_count = file.size(),
                       make_filler = std::move(make_filler)]() -> BatchStream {
    const BatchVisitor fill_batch = make_filler();
    PCLPointCloud2 batch;
    for (std::size_t remaining = point_count; remaining > 0;) {
      batch = layout;
      allocateRecords(batch, std::min(remaining, kBatchBytes / layout.point_step), 1);
      remaining -= batch.width;
      fill_batch(batch);
      co_yield batch;
    }
  };
}

void setBatchSource(CloudFile& file, std::string_view records, std::shared_ptr<const void> owner) {
  setBatchSource(file, [records, owner = std::move(owner)] {
    return [remaining = records](PCLPointCloud2& batch) mutable {
      std::memcpy(batch.data.data(), remaining.data(), batch.data.size());
      remaining.remove_prefix(batch.data.size());
    };
  });
}

BatchStage makeEditStage(BatchVisitor edit) {
  return [edit = std::move(edit)](BatchStream input) -> BatchStream {
    for (PCLPointCloud2& batch : input) {
      edit(batch);
      co_yield batch;
    }
  };
}

}  // namespace pcl::learned
