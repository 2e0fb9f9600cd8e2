#pragma once

#include "geometry/parity_union_find.h"

namespace pcl::learned {

/// The summed evidence of `pair_count` point pairs on the relation of two groups.
struct Vote {
  std::uint32_t a;
  std::uint32_t b;
  float agreement;
  float pair_count = 1;
};

/// Replaces `votes` by one sum for each pair of roots in `groups`. A flip negates a vote's agreement.
void aggregateVotes(std::vector<Vote>& votes, ParityUnionFind& groups);

}  // namespace pcl::learned
