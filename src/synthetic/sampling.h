#pragma once

#include "synthetic/random.h"
#include "synthetic/surface.h"

namespace pcl::learned {

/// Independent points, uniform by area.
Points sampleRandomly(const TriangleMesh& mesh, std::size_t count, Random& random);

/// Returns a Poisson-disk sample of about `count` points.
Points samplePoissonDisk(const TriangleMesh& mesh, std::size_t count, Random& random);

/// Subsamples `points` so that their density varies by a factor of up to 30, smoothly or in steps.
Points subsampleNonuniformly(const Points& points, float wavelength, Random& random);

/// Removes the points inside another part of an assembly whose faces point outward.
Points removeInteriorPoints(const Points& points, const Surface& surface);

/// A scanner that rotates about an axis and emits a fan of beams. Angles are in radians.
struct Scanner {
  Eigen::Vector3f origin;
  Eigen::Matrix3f axes;  // the first column points forward, and the last is the rotation axis
  float max_azimuth;
  float max_elevation;
  float azimuth_step;
  float elevation_step;
};

/// A lidar at the origin that spins about z.
Scanner makeSpinningLidar(int ring_count, int column_count, float max_elevation);

/// The ray of each beam, ring by ring.
Points computeBeamDirections(const Scanner& scanner);

/// Returns the points where the beams hit `surface`.
Points simulateScan(const Surface& surface, const Scanner& scanner);

Points addGaussianNoise(Points points, float sigma, Random& random);

}  // namespace pcl::learned
