#include "denoise/inference.h"

#include "base/parallel.h"
#include "base/statistics.h"
#include "geometry/neighborhood.h"

namespace pcl::learned {
namespace {

/// Places `predictions` at `indices` among all `points`. The other points keep their positions.
OrientedPoints scatterPredictions(const OrientedPoints& predictions, const IndexList& indices,
                                  const Points& points) {
  OrientedPoints scattered{points, Points(points.size(), Eigen::Vector3f::UnitZ())};
  parallelFor(indices.size(), [&](std::size_t i) {
    scattered.positions[indices[i]] = predictions.positions[i];
    scattered.normals[indices[i]] = predictions.normals[i];
  });
  return scattered;
}

}  // namespace

PointEstimates PointEstimator::estimatePoints(const InferenceInput& input, bool keeps_bounds) {
  const Points& points = input.partition.points;
  std::optional<DisplacementBounds> bounds = std::exchange(bounds_, std::nullopt);
  Neighbors neighbors;
  if (!bounds) {
    search_(points, points, kInputNeighborCount, neighbors);
    bounds.emplace(neighbors, median_radius_ ? *median_radius_ : median(getNeighborhoodRadii(neighbors)));
  }
  const Points& positions = input.current_positions != nullptr ? *input.current_positions : points;
  if (input.current_positions != nullptr) search_(positions, positions, kInputNeighborCount, neighbors);

  const IndexList* output_indices = model_.getSpec().is_local ? input.output_indices : nullptr;
  OrientedPoints predictions = model_.run(
      {positions, input.partition.ids, std::move(neighbors), search_, output_indices}, input.progress);
  if (output_indices != nullptr) predictions = scatterPredictions(predictions, *output_indices, points);
  PointEstimates estimates =
      bounds->computeEstimates(points, model_.getSpec().smooths_surfaces, std::move(predictions));
  if (keeps_bounds && input.partition.is_whole_cloud) bounds_ = std::move(bounds);
  return estimates;
}

}  // namespace pcl::learned
