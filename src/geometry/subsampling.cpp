#include "geometry/subsampling.h"

#include <cmath>
#include <utility>

#include "base/parallel.h"
#include "base/statistics.h"

namespace pcl::learned {

IndexList selectSubsample(const Neighbors& neighbors, const IndexList& ids) {
  constexpr std::size_t kCloseNeighborRank = 3;
  constexpr std::size_t kSuppressionNeighborCount = 2;
  std::vector<std::pair<float, std::uint32_t>> rank(ids.size());
  parallelFor(ids.size(), [&](std::size_t i) {
    const float* squared_distances = neighbors.getSquaredDistances(i);
    const float ratio =
        squared_distances[kCloseNeighborRank] / squared_distances[kSubsamplingNeighborCount - 1];
    rank[i] = {std::isfinite(ratio) ? ratio : 1.F, hashIndex(ids[i])};
  });
  std::vector<std::uint8_t> is_selected(ids.size());
  parallelFor(ids.size(), [&](std::size_t i) {
    const float* squared_distances = neighbors.getSquaredDistances(i);
    bool is_suppressed = false;
    // Neighbors tied with the last suppressing one count too; otherwise the search order would decide.
    for (std::size_t k = 0; k < kSubsamplingNeighborCount - 1 &&
                            squared_distances[k] <= squared_distances[kSuppressionNeighborCount];
         ++k)
      is_suppressed |= rank[neighbors.getIndices(i)[k]] < rank[i];
    is_selected[i] = is_suppressed ? 0 : 1;
  });
  IndexList selected;
  for (std::uint32_t i = 0; i < ids.size(); ++i)
    if (is_selected[i] != 0) selected.push_back(i);
  return selected;
}

}  // namespace pcl::learned
