#include "cloud/search.h"

#include <limits>
#include <ranges>

#include "base/parallel.h"
#include "geometry/point_tree.h"
#include "simd/squared_distances.h"

namespace pcl::learned {

NeighborSearch chooseSearch(ExternalSearch* external) {
  if (external == nullptr) return findNeighborsInSpatialOrder;
  return [external](const Points& points, const Points& queries, std::size_t count, Neighbors& found) {
    constexpr std::size_t kQueriesPerTask = 256;
    external->setPoints(points);
    found.resize(queries.size(), count);
    parallelForRanges(queries.size(), kQueriesPerTask, [&](std::size_t begin, std::size_t end) {
      Indices indices;
      Points offsets;
      std::vector<float> squared_distances;
      std::vector<std::pair<float, std::int32_t>> row;
      for (std::size_t i = begin; i < end; ++i) {
        indices.clear();
        // FLANN aborts on NaN, which a user's own model might produce.
        if (queries[i].allFinite())
          external->nearest(queries[i], static_cast<int>(std::min(count, points.size())), indices);
        offsets.clear();
        for (const index_t index : indices) offsets.emplace_back(queries[i] - points.at(index));
        // The network amplifies a last-bit difference, so round as the built-in search does.
        squared_distances.resize(indices.size());
        simd::computeSquaredDistances(reinterpret_cast<const float*>(offsets.data()), offsets.size(),
                                      squared_distances.data());
        row.assign_range(std::views::zip(squared_distances, indices));
        std::ranges::sort(row);
        row.resize(count, {std::numeric_limits<float>::infinity(), 0});
        for (std::size_t k = 0; k < count; ++k)
          std::tie(found.squared_distances[i * count + k], found.indices[i * count + k]) = row[k];
      }
    });
  };
}

}  // namespace pcl::learned
