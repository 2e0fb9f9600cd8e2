#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <ostream>
#include <span>
#include <string>

namespace pcl::learned {

struct LasMetadata;

constexpr const char* kLazUnavailableMessage =
    "this build has no LAZ support. Install laz-perf from conda-forge and build again; "
    "scripts/demo does so if it finds micromamba, mamba or conda";

/// Fills its argument with the next complete point records. Throws if the data is corrupt.
using LazDecodeFunction = std::function<void(std::span<std::uint8_t>)>;

struct LazPointData {
  bool has_lax_index;
  std::function<LazDecodeFunction()> start_decoding;  // at the first point
};

class LazEncoder {
 public:
  virtual ~LazEncoder() = default;

  virtual void writeRecords(std::string_view records) = 0;
  virtual void finish() = 0;
};

/// The point compression that turns LAS into LAZ. Its methods throw for an unsupported point format.
class LazCodec {
 public:
  virtual ~LazCodec() = default;

  /// `point_bytes` is the part of `file_bytes` with the compressed points.
  virtual LazPointData openPoints(std::string_view file_bytes, std::string_view point_bytes,
                                  std::size_t point_count, const LasMetadata& metadata) const = 0;
  /// Returns the payload of the VLR that describes the compression.
  virtual std::string makeVlrPayload(const LasMetadata& metadata) const = 0;
  virtual std::unique_ptr<LazEncoder> makeEncoder(const LasMetadata& metadata, std::ostream& out) const = 0;
};

/// Defined only in a build with laz-perf.
const LazCodec& getLazCodec();

}  // namespace pcl::learned
