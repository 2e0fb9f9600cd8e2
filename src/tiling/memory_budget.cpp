#include "tiling/memory_budget.h"

#include <unistd.h>

#include <cmath>
#include <format>

#include "base/resource_limits.h"
#include "denoise/in_memory_executor.h"

namespace pcl::learned {
namespace {

// Measured peaks, with a safety margin.
constexpr std::size_t kProcessBytes = 236 << 20;  // code, models and stacks, even with LibTorch loaded
constexpr std::size_t kMinBudgetBytes = 320 << 20;
constexpr std::size_t kCloudBytesPerPoint = 260;  // of a cloud in memory, with every option
constexpr std::size_t kFrameBytesPerPoint = 400;
constexpr std::size_t kIndexBytesPerPoint = 1;  // of a tiled cloud
constexpr std::size_t kRecordCopies = 2;        // the input and the output

std::string formatMebibytes(std::size_t bytes) { return std::format("{}M", (bytes + (1 << 20) - 1) >> 20); }

}  // namespace

MemoryBudget::MemoryBudget(std::size_t bytes) : available_bytes_(bytes - kProcessBytes) {
  if (bytes < kMinBudgetBytes)
    throw std::runtime_error(
        std::format("memory must be {} or more, got {} bytes", formatMebibytes(kMinBudgetBytes), bytes));
}

std::size_t MemoryBudget::getDefaultBytes(std::size_t process_count) {
  const std::size_t bytes = std::min<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE),
                                                  ControlGroupLimits().memory_bytes);
  return std::max(kMinBudgetBytes, bytes / 4 * 3 / process_count);
}

std::size_t MemoryBudget::getMaxFileBytes() const {
  constexpr std::size_t kPlannerBytes = (kMinBudgetBytes - kProcessBytes) / 2;
  return available_bytes_ - kPlannerBytes;
}

bool MemoryBudget::fitsCloud(std::size_t record_count, std::size_t point_step, const ModelSpec& spec) const {
  constexpr std::size_t kMaxChunkSizeWithHalo = kMaxChunkSize * 3 / 2;  // points
  return std::min(record_count, kMaxChunkSizeWithHalo) * spec.bytes_per_point +
             record_count * (kCloudBytesPerPoint + kRecordCopies * point_step) <=
         available_bytes_;
}

bool MemoryBudget::fitsDepthFrame(std::size_t record_count, std::size_t point_step) const {
  return record_count * (kFrameBytesPerPoint + kRecordCopies * point_step) <= available_bytes_;
}

TileSize MemoryBudget::computeTileSize(std::size_t point_count, const ModelSpec& spec) const {
  // In points, with the halo.
  constexpr std::size_t kMinTileSize = 45000;
  constexpr std::size_t kMaxTileSize = 2'000'000;  // larger tiles save little, and an interruption loses more
  constexpr std::size_t kMaxHaloRatio = 4;         // size with the halo, per size without
  constexpr double kSpacingsPerHop = 14;
  const std::size_t index_bytes = point_count * kIndexBytesPerPoint;
  const std::size_t min_bytes = index_bytes + kMinTileSize * spec.bytes_per_point;
  if (min_bytes > available_bytes_)
    throw std::runtime_error(std::format("a cloud of {} points needs {} of memory or more", point_count,
                                         formatMebibytes(kProcessBytes + min_bytes)));
  const std::size_t with_halo =
      std::min(kMaxTileSize, (available_bytes_ - index_bytes) / spec.bytes_per_point);
  // The side of a square tile, in spacings.
  const double side =
      std::max(0.0, std::sqrt(with_halo) - 2 * kSpacingsPerHop * (spec.halo.inner + spec.halo.outer));
  return {std::max(static_cast<std::size_t>(side * side), with_halo / kMaxHaloRatio), with_halo};
}

}  // namespace pcl::learned
