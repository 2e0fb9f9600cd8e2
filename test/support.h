#pragma once

#include <gtest/gtest.h>
#include <pcl/filters/sdf_learned_filter.h>

#include "geometry/spatial_order.h"
#include "io/points_file.h"
#include "metrics/benchmark_support.h"
#include "synthetic/sampling.h"
#include "synthetic/solids.h"
#include "temporary_directory.h"

namespace pcl::learned::test {

using Cloud = PointCloud<PointXYZ>;
using XyzFilter = SDFLearnedFilter<PointXYZ>;
using BlobFilter = SDFLearnedFilter<PCLPointCloud2>;

constexpr float kNaN = std::numeric_limits<float>::quiet_NaN();

/// A uniform sample of a mesh, with Gaussian noise whose standard deviation is `noise` spacings.
struct NoisySample {
  NoisySample(const TriangleMesh& mesh, std::size_t count, float noise, std::uint64_t seed = 1);

  /// The RMS distance to the mesh, in spacings.
  double computeError(const Points& result) const {
    return std::sqrt(computeMeanSquaredDistance(result, surface)) / spacing;
  }

  Surface surface;
  Points points;
  float spacing;
};

NoisySample makeNoisyBox(std::size_t count = 3000, std::uint64_t seed = 1);
/// The square from -0.5 to 0.5 at z = 0.
TriangleMesh makeUnitSquare();
/// A room around the origin, with a box on its floor.
TriangleMesh makeRoomWithBox();
/// The fraction of the points that have the most frequent label of their planar face. Each label counts for
/// one face.
double computeFaceAgreement(const Surface& scene, const Points& points,
                            const std::vector<std::uint32_t>& labels);
Points transformPoints(Points points, const Eigen::Affine3f& transform);
Points takeFirst(Points points, std::size_t count);

Points filterPoints(
    const Points& points, const std::function<void(XyzFilter&)>& configure = [](XyzFilter&) {});

double computeRmsDifference(const Points& a, const Points& b);
double computeMaxDifference(const Points& a, const Points& b);

/// Limits on the distances between corresponding points, in spacings. The defaults are for filter results
/// whose inputs differ only by a translation or in the last bit of a distance.
struct Tolerance {
  double rms = 0.003;
  double max = 0.04;
};

/// In spacings. Transforming the input rounds every coordinate, and the network amplifies that near creases.
constexpr double kMaxFilterPoseDifference = 0.1;

::testing::AssertionResult matchWithinTolerance(const Points& a, const Points& b, double spacing,
                                                const Tolerance& tolerance = {});

/// x, y and z as doubles, `offset` away from `points`.
PCLPointCloud2 makeDoubleBlob(const Points& points, const Eigen::Vector3d& offset);
Points readDoublePoints(const PCLPointCloud2& cloud, const Eigen::Vector3d& offset);

/// The values of a field, in any letter case; none if there is no such field.
std::vector<double> readColumn(const PCLPointCloud2& cloud, const std::string& name, std::size_t element = 0);

/// The bytes of `file` as `format`. Appends the notes about it to `notes`, if that is given.
std::string writeToString(const CloudFile& file, FileFormat format, std::string* notes = nullptr);

}  // namespace pcl::learned::test
