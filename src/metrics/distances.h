#pragma once

#include <span>

#include "synthetic/surface.h"

// The metrics of pcl_learned_eval and of the benchmarks.
namespace pcl::learned {

double mean(std::span<const float> values);

Buffer<float> computeSquaredDistances(const Points& points, const Surface& surface);
/// Returns each point's squared distance to the nearest of `others`.
Buffer<float> computeSquaredDistances(const Points& points, const Points& others);

double computeMeanSquaredDistance(const Points& points, const Surface& surface);
double computeChamferDistance(const Points& a, const Points& b);
/// What the first paper calls MSE: the mean distance to the ten nearest of `reference`. Its Equation 19
/// prints squares, but its figures fit only plain distances.
double computePaperMse(const Points& points, const Points& reference);

/// Returns the mean unoriented angle between corresponding normals, in degrees. Skips zero and non-finite
/// normals.
double computeMeanAngle(const Points& normals, const Points& others);

/// Returns the fraction of `segments` within `tolerance` of `targets`, weighted by length, or 1 if `segments`
/// is empty. A segment of zero length represents a point.
double computeMatchedFraction(const std::vector<Segment>& segments, const std::vector<Segment>& targets,
                              float tolerance);

/// Returns the radius of the bounding sphere around the bounding box's center.
double computeBoundingRadius(const Points& points);
float computeMeanSpacing(const TriangleMesh& mesh, std::size_t point_count);

}  // namespace pcl::learned
