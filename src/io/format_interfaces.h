#pragma once

#include <cstddef>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

// What a file format implements. The format table lists the implementations.
namespace pcl::learned {

struct CloudFile;
enum class FileFormat;

class CloudReader {
 public:
  virtual ~CloudReader() = default;

  /// Parses `bytes`, which must outlive the result. Records stay in `bytes` if the encoding can stream;
  /// otherwise throws if they need more than `max_memory_bytes`.
  virtual CloudFile read(std::string_view bytes, std::size_t max_memory_bytes) const = 0;
  /// Returns an entry of `CloudFile::comments` without the format's comment marker.
  virtual std::string_view stripCommentMarker(std::string_view line) const { return line; }
};

class CloudWriter {
 public:
  virtual ~CloudWriter() = default;

  /// `out` must be seekable. Appends to `notes` what the output omits, beyond what the format's capabilities
  /// and the input's metadata imply.
  virtual void write(const CloudFile& file, std::ostream& out, std::vector<std::string>& notes) const = 0;
  /// Throws what `write` would throw, where that is known without reading the records.
  virtual void checkCanWrite(const CloudFile& /*file*/) const {}
  /// Throws if `file` could not be written after points are removed.
  virtual void checkCanDropPoints(const CloudFile& /*file*/) const {}
  /// Returns the maximum distance by which quantization shifts a point, in the units of `file.cloud`.
  virtual double getMaxRoundingError(const CloudFile& /*file*/) const { return 0; }
};

/// The size of a cloud as it was read, before processing.
struct InputCloudSize {
  std::size_t field_count;
  std::size_t point_count;
};

/// The contents of a file that only its own format can interpret.
class FormatMetadata {
 public:
  virtual ~FormatMetadata() = default;

  /// Throws if the metadata refers to points by index.
  virtual void checkCanDropPoints() const {}
  /// Applies the input format's conventions to the processed `file`. Returns notes for the user.
  virtual std::vector<std::string> prepareResult(CloudFile& file, InputCloudSize input_size,
                                                 FileFormat output_format) const = 0;
  /// Returns a note for each part of the metadata that `output_format` cannot store.
  virtual std::vector<std::string> listLosses(const CloudFile& file, FileFormat output_format) const = 0;
};

/// Returns the note that the output omits `omitted`, which `alternative_format` would store.
std::string formatLossNote(std::string_view omitted, std::string_view alternative_format);

}  // namespace pcl::learned
