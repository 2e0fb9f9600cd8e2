#include <format>

#include "cloud/columns.h"
#include "commands.h"
#include "geometry/degree_detection.h"
#include "io/field_statistics.h"
#include "las_bytes.h"

namespace pcl::learned::test {
namespace {

const Eigen::Vector3d kMetersPerDegree(78846.8, 111131.8, 1);  // at 45 degrees north; z is in meters
constexpr double kMetersPerFoot = 0.3048;

std::string makeUtmWkt(int zone) {
  return std::format(
      R"(PROJCS["UTM zone {}N",{},PROJECTION["Transverse_Mercator"],PARAMETER["latitude_of_origin",0],)"
      R"(PARAMETER["central_meridian",{}],PARAMETER["scale_factor",0.9996],PARAMETER["false_easting",500000],)"
      R"(PARAMETER["false_northing",0],UNIT["metre",1]])",
      zone, kGeographicWkt, 6 * zone - 183);
}

/// A file whose stored integers are millimeters of the same scene, whatever its units.
LasBytes makeLas(const std::string& record, const Eigen::Vector3d& meters_per_unit,
                 const Eigen::Vector3d& offset) {
  LasBytes las;
  las.records = {record};
  las.scales = 0.001 / meters_per_unit.array();
  las.offset = offset;
  return las;
}

class CoordinateSystems : public Commands {
 protected:
  Points readMeters(const std::string& name, const LasBytes& las) {
    const CloudFile file = readCloud(files_ / name);
    Points points;
    for (const Eigen::Vector3d& position : samplePositions(file, file.size()))
      points.emplace_back((0.001 * (position - las.offset).array() / las.scales.array()).cast<float>());
    return points;
  }

  const NoisySample scene_{makeBox({20, 16, 6}), 4000, 0.2F};
  const LasBytes geographic_ = makeLas(makeWktRecord(kGeographicWkt), kMetersPerDegree, {9, 45, 100});
};

TEST_F(CoordinateSystems, DegreesAndMixedUnitsGiveTheResultInMeters) {
  files_.write("meters.las", LasBytes().encode(scene_.points));
  ASSERT_TRUE(runCommand("pcl_sdf_filter meters.las expected.las"));
  const Points expected = readMeters("expected.las", LasBytes());
  const std::string feet_wkt = std::format(
      R"(COMPD_CS["mixed",{},VERT_CS["height",VERT_DATUM["local",2005],UNIT["foot",0.3048],AXIS["Up",UP]]])",
      makeUtmWkt(32));
  for (const LasBytes& las :
       {geographic_, makeLas(makeGeoKeyRecord({{1024, 2}, {2048, 4326}}), kMetersPerDegree, {180, 45, 100}),
        makeLas(makeGeoKeyRecord({{2048, 4269}, {4096, 6360}}),
                {kMetersPerDegree.x(), kMetersPerDegree.y(), kMetersPerFoot}, {-120, -45, 100}),
        makeLas(makeWktRecord(feet_wkt), {1, 1, kMetersPerFoot}, LasBytes::kOffset),
        makeLas(makeGeoKeyRecord({{1024, 1}, {3072, 2992}, {4099, 9001}}),
                {kMetersPerFoot, kMetersPerFoot, 1}, LasBytes::kOffset)}) {
    SCOPED_TRACE(testing::PrintToString(las.scales) + testing::PrintToString(las.offset));
    const auto midpoint = scene_.points.begin() + std::ssize(scene_.points) / 2;
    files_.write("in.las", las.encode(scene_.points));
    files_.write("a.las", las.encode({scene_.points.begin(), midpoint}));
    files_.write("b.las", las.encode({midpoint, scene_.points.end()}));
    ASSERT_TRUE(runCommand("pcl_sdf_filter in.las out.las")) << logs_.read("err");
    ASSERT_TRUE(runCommand("pcl_sdf_filter --survey a.las b.las tiled")) << logs_.read("err");
    Points tiled = readMeters("tiled/a.las", las);
    tiled.append_range(readMeters("tiled/b.las", las));
    EXPECT_LT(computeRmsDifference(readMeters("out.las", las), expected), 0.02 * scene_.spacing);
    EXPECT_LT(computeRmsDifference(tiled, expected), 0.02 * scene_.spacing);
    EXPECT_NE(files_.read("out.las").find(las.records[0]), std::string::npos);
  }
}

TEST_F(CoordinateSystems, LimitsAreInMetersAndEveryOutputIsInDegrees) {
  files_.write("in.las", geographic_.encode(scene_.points));
  ASSERT_TRUE(runCommand("pcl_sdf_filter in.las out.las --max-move 0.01"));
  EXPECT_NEAR(computeMaxDifference(readMeters("out.las", geographic_), readMeters("in.las", geographic_)),
              0.0095, 0.0005);
  ASSERT_TRUE(runCommand("pcl_mls2_surface in.las out.pcd --mesh mesh.ply --skeleton edges.obj"))
      << logs_.read("err");
  for (const char* name : {"out.pcd", "mesh.ply"})
    EXPECT_LT(scene_.computeError(readMeters(name, geographic_)), 0.08) << name;
  std::istringstream vertex(files_.read("edges.obj").substr(files_.read("edges.obj").find("\nv ") + 3));
  Eigen::Vector2d degrees;
  vertex >> degrees.x() >> degrees.y();
  EXPECT_LT((degrees - Eigen::Vector2d(9, 45)).norm(), 0.001);
  EXPECT_FALSE(runCommand("pcl_learned_eval out.las in.las"));
  EXPECT_CONTAINS(logs_.read("err"), "degrees");
}

TEST_F(CoordinateSystems, DegreesWithoutACoordinateSystemAreRejectedInEveryFormat) {
  LasBytes without_crs = geographic_;
  without_crs.records.clear();
  files_.write("in.las", without_crs.encode(scene_.points));
  files_.write("none.las", without_crs.encode({}));
  for (const char* name : {"in.csv", "in.ply", "in.pcd"})
    files_.write(name, writeToString(readCloud(files_ / "in.las"), getFileFormat(name)));
  for (const std::string name : {"in.las", "in.csv", "in.ply", "in.pcd"}) {
    for (const std::string& command :
         {std::format("pcl_sdf_filter {} out.pcd", name), std::format("pcl_mls2_surface {} out.pcd", name),
          std::format("pcl_sdf_filter --survey none.las {} tiled", name)}) {
      EXPECT_FALSE(runCommand(command)) << command;
      EXPECT_CONTAINS(logs_.read("err"), name);
      EXPECT_CONTAINS(logs_.read("err"), "degrees");
    }
  }
  EXPECT_FALSE(std::filesystem::exists(files_ / "out.pcd"));
}

TEST_F(CoordinateSystems, ASurveyNeedsOneSystemInAnyEncoding) {
  const auto write = [&](const char* name, const std::string& record) {
    files_.write(name, makeLas(record, {1, 1, 1}, LasBytes::kOffset).encode(makeNoisyBox(200).points));
  };
  write("wkt32.las", makeWktRecord(makeUtmWkt(32)));
  write("keys32.las", makeGeoKeyRecord({{1024, 1}, {3072, 32632}}));
  write("wkt33.las", makeWktRecord(makeUtmWkt(33)));
  EXPECT_FALSE(runCommand("pcl_sdf_filter --survey keys32.las wkt33.las clean"));
  EXPECT_CONTAINS(logs_.read("err"), "'wkt33.las' has 'UTM zone 33N'");
  EXPECT_TRUE(std::filesystem::is_empty(files_ / "clean"));
  EXPECT_TRUE(runCommand("pcl_sdf_filter --survey keys32.las wkt32.las clean")) << logs_.read("err");
}

TEST(DegreeDetection, DistinguishesScenesInDegreesFromPolesAndWires) {
  Random random{4};
  const auto is_rejected = [&](const auto& generate) {
    Positions sample(1000);
    std::ranges::generate(sample, generate);
    return captureErrorMessage([&] { checkNotInDegrees(sample); }) != "no error";
  };
  for (int trial = 0; trial < 50; ++trial) {
    const Eigen::Vector3d position(random.uniform(-179, 179), random.uniform(5, 80), 0);
    const double size = random.logUniform(10, 20000);
    const double relief = size * random.logUniform(0.005F, 0.3F);
    EXPECT_TRUE(is_rejected([&] {
      const Eigen::Array3d unit = random.uniform3(0, 1).cast<double>();
      const Eigen::Array3d meters(size * unit.x(), size * unit.y(),
                                  relief * std::sin(4 * unit.x()) * std::cos(3 * unit.y()) + 0.03 * unit.z());
      return (position.array() + meters / kMetersPerDegree.array()).matrix().eval();
    })) << size
        << ' ' << relief;
    const double radius = random.logUniform(0.004F, 0.3F);
    const Eigen::Vector3d axis =
        Eigen::Vector3d(random.logUniform(1e-4F, 0.1F), 0, 1) * random.uniform(1, 10);
    EXPECT_FALSE(is_rejected([&] {
      const double angle = random.uniform(0, 2 * kPi);
      return (position + random.uniform() * axis +
              radius * Eigen::Vector3d(std::cos(angle), std::sin(angle), 0))
          .eval();
    })) << radius
        << ' ' << axis.transpose();
  }
}

}  // namespace
}  // namespace pcl::learned::test
