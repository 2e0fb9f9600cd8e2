#pragma once

#include <cstddef>

// Files that exceed these limits are rejected before anything is allocated. docs/files.md states them.
namespace pcl::learned {

constexpr std::size_t kMaxPoints = 1'000'000'000;
constexpr std::size_t kMaxFields = 4096;
constexpr std::size_t kMaxPointBytes = 65536;
constexpr std::size_t kMaxTitleLines = 1000;
constexpr std::size_t kMaxLineBytes = 1 << 20;

}  // namespace pcl::learned
