#pragma once

#include <cstddef>

#include "model/model_spec.h"

namespace pcl::learned {

/// In points.
struct TileSize {
  std::size_t without_halo;
  std::size_t with_halo;
};

/// What fits in the memory of one process.
class MemoryBudget {
 public:
  /// Throws if `bytes` is too little for any work.
  explicit MemoryBudget(std::size_t bytes);

  /// Returns each process's part of three quarters of the machine's memory, or of its control group's.
  static std::size_t getDefaultBytes(std::size_t process_count);

  /// For a file that cannot be streamed.
  std::size_t getMaxFileBytes() const;
  /// Each returns whether the filter can run in memory. `point_step` is the bytes of one record.
  bool fitsCloud(std::size_t record_count, std::size_t point_step, const ModelSpec& spec) const;
  bool fitsDepthFrame(std::size_t record_count, std::size_t point_step) const;

  /// Throws if not even the index of `point_count` points and the smallest tile fit.
  TileSize computeTileSize(std::size_t point_count, const ModelSpec& spec) const;

 private:
  std::size_t available_bytes_;
};

}  // namespace pcl::learned
