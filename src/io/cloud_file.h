#pragma once

#include <pcl/learned/records.h>

#include <array>
#include <filesystem>
#include <functional>
#include <generator>
#include <limits>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "io/coordinate_system.h"
#include "io/format_table.h"

namespace pcl::learned {

class FileBytes;
class MetricFrame;

/// With the default, type-erased allocator, GCC reports a false -Wmismatched-new-delete at -O1.
template <class Batch>
using BatchGenerator = std::generator<Batch&, void, std::allocator<std::byte>>;

/// One pass over a cloud's records. Each batch is a cloud of height 1, which the consumer may modify.
using BatchStream = BatchGenerator<PCLPointCloud2>;
/// Transforms the batches of one pass. It is called again for each pass.
using BatchStage = std::function<BatchStream(BatchStream)>;
using BatchVisitor = std::function<void(PCLPointCloud2&)>;

/// The contents of a point cloud file, with the file's own field names.
struct CloudFile {
  FileFormat format = FileFormat::kPcd;
  PCLPointCloud2 cloud;  // has no data while the file is streaming
  std::array<double, 3> origin{};
  std::array<double, 4> orientation{1, 0, 0, 0};  // w, x, y, z
  std::vector<std::string> comments;              // complete header lines, with their comment markers
  /// The offsets of the fields that are not numeric attributes, such as a string column or a `ByteRange`.
  std::set<std::uint32_t> opaque_fields;
  bool had_integer_coordinates = false;
  /// The quantization step along each axis, if the file stores scaled integer coordinates.
  std::optional<Eigen::Array3d> coordinate_steps;
  CoordinateSystem coordinate_system;
  /// Set while the positions are in this frame instead of the file's own coordinates.
  std::shared_ptr<const MetricFrame> metric_frame;
  std::shared_ptr<const FormatMetadata> metadata;
  std::shared_ptr<const FileBytes> bytes;  // null unless the cloud was read from a file

  /// Starts a pass over the records. Set while the file is streaming.
  std::function<BatchStream()> batch_source;
  std::vector<BatchStage> batch_stages;  // applied to `batch_source` in order

  std::size_t size() const { return std::size_t{cloud.width} * cloud.height; }
  bool hasPose() const;
  /// Returns null unless `metadata` has this type.
  template <class Metadata>
  const Metadata* findMetadata() const {
    return dynamic_cast<const Metadata*>(metadata.get());
  }

  /// Starts a pass over the records, in memory or streaming. The file must outlive the generator.
  BatchGenerator<const Records> readBatches() const;
  void forEachBatch(const std::function<void(const Records&)>& visit) const;
  /// Reads the records of a streaming file into `cloud`.
  void load();
  /// Appends `stage` to every later pass. Records that are in memory become a stream first.
  void addBatchStage(BatchStage stage);
  /// Applies `edit` to all records: immediately if they are in memory, and otherwise in every later pass.
  void editBatches(const BatchVisitor& edit);
  /// Frees the resident pages of the input file.
  void releasePages() const;
};

/// Reads all records. Throws an error with the path and the cause if the file is truncated or malformed.
CloudFile readCloud(const std::filesystem::path& path);

/// As `readCloud`, but binary records stream from the file. Throws if the rest needs more than
/// `max_memory_bytes`.
CloudFile openCloud(const std::filesystem::path& path,
                    std::size_t max_memory_bytes = std::numeric_limits<std::size_t>::max());

/// As `readCloud`, from a file's contents. Its errors contain only the cause.
CloudFile parseCloud(std::string contents, FileFormat format);

/// Writes `format`, in its binary encoding if it has one. Returns a note for each item that it cannot store.
std::vector<std::string> writeCloud(const CloudFile& file, FileFormat format, std::ostream& out);

}  // namespace pcl::learned
