#include "model/host_pass.h"

#include <algorithm>

#include "base/parallel.h"
#include "geometry/neighborhood.h"
#include "geometry/principal_axes.h"
#include "geometry/subsampling.h"
#include "model/row_layout.h"

namespace pcl::learned {
namespace {

Buffer<float> computeGeometryRows(const Points& points, const Neighbors& neighbors) {
  using namespace row_layout;
  constexpr float kMinUnit = 1e-15F;  // its square is still a normal float
  const Buffer<PrincipalAxes> all_axes = computePrincipalAxes(points, neighbors);
  Buffer<float> geometry(points.size() * kFeatures);
  parallelFor(points.size(), [&](std::size_t i) {
    const PrincipalAxes& axes = all_axes[i];
    Eigen::Map<Eigen::Matrix<float, kFeatures, 1>> row(&geometry[i * kFeatures]);
    row.setZero();
    row.segment<3>(kPosition) = row.segment<3>(kMeasured) = points[i];
    row.segment<3>(kNormal) = axes.normal;
    row[kUnit] = std::max(axes.deviations.norm(), kMinUnit);
    row.segment<3>(kSpread) = axes.deviations / row[kUnit];
  });
  return geometry;
}

/// Returns, for each level above 0, its rows in the level below. They depend on the input alone.
std::vector<IndexList> selectLevels(std::size_t top_level, Points points, IndexList ids,
                                    const Neighbors& input_neighbors, const NeighborSearch& search) {
  std::vector<IndexList> selections(top_level + 1);
  Neighbors neighbors;
  for (std::size_t level = 1; level <= top_level; ++level) {
    if (level > 1) search(points, points, kSubsamplingNeighborCount, neighbors);
    const IndexList subsample = selectSubsample(level == 1 ? input_neighbors : neighbors, ids);
    selections[level] = gather(subsample, computeSpatialOrder(gather(points, subsample)));
    points = gather(points, selections[level]);
    ids = gather(ids, selections[level]);
  }
  return selections;
}

}  // namespace

void runSchedule(const Schedule& schedule, const Pass& pass, Levels& levels,
                 const std::function<void(std::size_t)>& after_block) {
  Neighbors neighbors = std::move(pass.input_neighbors);  // one table serves every search
  levels.initializeRows(computeGeometryRows(pass.points, neighbors));
  std::size_t top_level = 0;
  std::size_t first_final_block = 0;  // from this block on, only level 0 is written
  for (std::size_t block = 0; block < schedule.size(); ++block) {
    top_level = std::max(top_level, schedule[block].target_level);
    if (schedule[block].target_level > 0) first_final_block = block + 1;
  }
  const std::vector<IndexList> selections =
      selectLevels(top_level, pass.points, pass.ids, neighbors, pass.search);

  std::vector<Points> positions(top_level + 1);
  positions[0] = pass.points;
  for (std::size_t block = 0; block < schedule.size(); ++block) {
    const auto& [target, source, searches, neighbor_count] = schedule[block];
    const bool drops_halo = block == first_final_block && pass.output_indices != nullptr;
    if (drops_halo) {
      if (searches) neighbors = {};  // frees memory before the rows are copied
      levels.selectRows(0, 0, *pass.output_indices);
      positions[0] = gather(positions[0], *pass.output_indices);
    }
    const bool downsamples = target > source;
    if (downsamples) {
      levels.selectRows(target, source, selections[target]);
      positions[target] = gather(positions[source], selections[target]);
    }
    const bool reuses_input_neighbors = block == 0 && !downsamples && !drops_halo;
    if (reuses_input_neighbors) {
      neighbors = truncateNeighbors(neighbors, neighbor_count + 1);
    } else if (searches) {
      pass.search(positions[source], positions[target], neighbor_count + 1, neighbors);
    }
    levels.applyBlock(block, schedule[block], neighbors);
    if (downsamples) levels.resetMeasurements(target);
    positions[target] = levels.getVectors(target, row_layout::kPosition);
    after_block(block);
  }
  if (first_final_block == schedule.size() && pass.output_indices != nullptr)
    levels.selectRows(0, 0, *pass.output_indices);
}

PassResult runHostPass(const Schedule& schedule, const Pass& pass, Levels& levels, const Progress& progress) {
  runSchedule(schedule, pass, levels, [&](std::size_t block) {
    progress(static_cast<double>(block + 1) / static_cast<double>(schedule.size()));
  });
  return {levels.getVectors(0, row_layout::kPosition), levels.getVectors(0, row_layout::kNormal)};
}

}  // namespace pcl::learned
