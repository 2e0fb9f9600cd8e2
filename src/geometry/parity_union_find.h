#pragma once

#include <cstdint>
#include <numeric>
#include <vector>

namespace pcl::learned {

/// Disjoint sets in which each member stores whether it is flipped relative to its root.
class ParityUnionFind {
 public:
  struct Root {
    std::uint32_t index;
    bool flipped;
  };

  explicit ParityUnionFind(std::size_t count) : parents_(count), flipped_(count) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  Root find(std::uint32_t member) {
    bool flipped = false;
    while (parents_[member] != member) {
      const std::uint32_t parent = parents_[member];
      flipped_[member] ^= flipped_[parent];
      parents_[member] = parents_[parent];
      flipped ^= flipped_[member] != 0;
      member = parents_[member];
    }
    return {member, flipped};
  }

  /// The lower index becomes the root. Does nothing if `a` and `b` are in the same set.
  void join(std::uint32_t a, std::uint32_t b, bool is_flipped = false) {
    Root low = find(a);
    Root high = find(b);
    if (low.index == high.index) return;
    if (low.index > high.index) std::swap(low, high);
    parents_[high.index] = low.index;
    flipped_[high.index] = (low.flipped != high.flipped) != is_flipped ? 1 : 0;
  }

 private:
  std::vector<std::uint32_t> parents_;
  std::vector<std::uint8_t> flipped_;
};

}  // namespace pcl::learned
