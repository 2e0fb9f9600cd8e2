#pragma once

#include "cloud/blob.h"
#include "io/cloud_file.h"

// What the readers share: declaring, validating and streaming records.
namespace pcl::learned {

constexpr double kMinBytesPerToken = 2;  // in ASCII: a digit and a separator

/// As `appendField`, but throws if the field is a duplicate or the record exceeds a limit.
void declareField(PCLPointCloud2& cloud, std::string_view name, std::uint8_t type, std::uint32_t count);

/// Sets the width and height. Throws if the point count exceeds the limit, or if the points need more than
/// `available_bytes` at `min_bytes_per_point`.
void setShape(PCLPointCloud2& cloud, std::size_t width, std::size_t height, std::size_t available_bytes = 0,
              double min_bytes_per_point = 0);
/// As `setShape`, and resizes the data.
void allocateRecords(PCLPointCloud2& cloud, std::size_t width, std::size_t height,
                     std::size_t available_bytes = 0, double min_bytes_per_point = 0);

/// Throws if a file that cannot stream needs more than `max_memory_bytes`.
void checkMemoryLimit(std::size_t required_bytes, std::size_t max_memory_bytes);

/// Throws if `remaining` has anything but whitespace and zeros, with which PCL pads its files.
void checkNoTrailingData(std::string_view remaining);

/// Makes `file` stream the records that its fields and shape describe. Each pass calls `make_filler` for a
/// function that fills a batch with the next records.
void setBatchSource(CloudFile& file, std::function<BatchVisitor()> make_filler);
/// For `records` that have the in-memory layout. `owner`, if set, keeps them alive.
void setBatchSource(CloudFile& file, std::string_view records, std::shared_ptr<const void> owner = nullptr);

/// Returns a stage that applies `edit` to each batch.
BatchStage makeEditStage(BatchVisitor edit);

}  // namespace pcl::learned
