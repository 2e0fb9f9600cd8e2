#include "geometry/votes.h"

#include <algorithm>
#include <tuple>

namespace pcl::learned {

void aggregateVotes(std::vector<Vote>& votes, ParityUnionFind& groups) {
  for (Vote& vote : votes) {
    const ParityUnionFind::Root a = groups.find(vote.a);
    const ParityUnionFind::Root b = groups.find(vote.b);
    vote = {std::min(a.index, b.index), std::max(a.index, b.index),
            a.flipped == b.flipped ? vote.agreement : -vote.agreement, vote.pair_count};
  }
  std::erase_if(votes, [](const Vote& vote) { return vote.a == vote.b; });
  std::sort(votes.begin(), votes.end(),
            [](const Vote& x, const Vote& y) { return std::tie(x.a, x.b) < std::tie(y.a, y.b); });
  std::size_t output_count = 0;
  for (const Vote& vote : votes) {
    if (output_count > 0 && votes[output_count - 1].a == vote.a && votes[output_count - 1].b == vote.b) {
      votes[output_count - 1].agreement += vote.agreement;
      votes[output_count - 1].pair_count += vote.pair_count;
    } else {
      votes[output_count++] = vote;
    }
  }
  votes.resize(output_count);
}

}  // namespace pcl::learned
