#pragma once

#include <pcl/surface/mls2_sharp_surface.h>

#include "metrics/benchmark_support.h"
#include "synthetic/random.h"

// Noisy samples of parts with known creases, and the metrics of their reconstruction. Lengths are in point
// spacings.
namespace pcl::learned {

struct NamedSolid {
  std::string name;
  TriangleMesh mesh;
  std::array<std::size_t, 3> counts;  // curves, corners, patches
};

std::vector<NamedSolid> makeReferenceSolids();

/// A unit square with a step of `height` at x = 0.
TriangleMesh makeStepMesh(float height);

struct ReconstructedPart {
  ReconstructedPart(const Points& input, bool with_mesh, unsigned thread_count = 0);

  std::array<std::size_t, 3> countFeatures() const;

  Points points;
  std::vector<float> sharpness;
  std::vector<std::uint32_t> labels;
  Skeleton skeleton;
  TriangleMesh mesh;
  double seconds;  // without the mesh
};

TriangleMesh toTriangleMesh(const PolygonMesh& mesh);

/// The edges that do not have exactly two faces, which run along them in opposite directions.
std::size_t countOpenEdges(const TriangleMesh& mesh);

class NoisyPart {
 public:
  /// Applies a random rigid transform to the part. `noise` is the standard deviation.
  NoisyPart(TriangleMesh mesh, std::vector<Segment> creases, std::size_t count, float noise,
            bool is_poisson_disk, Random& random);

  /// Returns the mean squared error of the points that were sampled within two spacings of a crease.
  double computeEdgeError(const Points& result) const;
  double computeRmsError(const Points& result) const;
  /// Returns the RMS error of the vertices and the triangle centroids.
  double computeMeshError(const TriangleMesh& mesh) const;
  /// The RMS distance from points to the creases.
  double computeCreaseError(const Points& points) const;
  /// Precision and recall by length, within one spacing.
  std::pair<double, double> computeCurveScores(const Skeleton& skeleton) const;
  /// Each true patch's best intersection over union, weighted by area. Label 0 is a miss.
  double computePatchScore(const std::vector<std::uint32_t>& labels) const;
  /// Returns the label of the true patch nearest to each noisy point. Noise moves some across an edge.
  std::vector<std::uint32_t> findNearestTruePatches() const;
  /// Returns each point's distance to the nearest crease.
  std::vector<float> computeCreaseDistances(const Points& points) const;

  Points clean;
  Points noisy;
  float spacing;

 private:
  std::unique_ptr<Surface> surface_;
  std::vector<Segment> creases_;
  std::vector<std::uint32_t> face_patches_;
  std::vector<std::uint32_t> true_patches_;  // of the clean points
};

Points getSkeletonVertices(const Skeleton& skeleton);

}  // namespace pcl::learned
