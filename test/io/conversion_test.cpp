#include <pcl/io/pcd_io.h>
#include <pcl/io/ply_io.h>

#include <format>

#include "cloud/columns.h"
#include "commands.h"
#include "io/conversion.h"
#include "las_bytes.h"

namespace pcl::learned::test {
namespace {

/// The clouds have too few points to move, so only their fields change.
class Conversion : public Commands {
 protected:
  CloudFile convertFile(const std::string& input, const std::string& bytes, const std::string& output) {
    files_.write(input, bytes);
    EXPECT_TRUE(runCommand(std::format("pcl_sdf_filter {} {}", input, output))) << logs_.read("err");
    return readCloud(files_ / output);
  }

  template <class PointT>
  PointT loadWithPcl(const std::string& name) {
    PointCloud<PointT> cloud;
    name.ends_with(".ply") ? io::loadPLYFile(files_ / name, cloud) : io::loadPCDFile(files_ / name, cloud);
    return cloud.at(0);
  }
};

TEST_F(Conversion, PclLoadsCoordinatesColorAndIntensityFromEveryFormat) {
  LasBytes las{2, 2};
  las.offset.setZero();
  std::string las_bytes = las.encode({{1.5F, 2, 3}, {0, 0, 1}});
  for (const std::size_t record : {1, 2}) {
    writeAt<std::uint16_t>(las_bytes, las_bytes.size() - record * 26 + 12, 1234);
    writeAt(las_bytes, las_bytes.size() - record * 26 + 20,
            std::array<std::uint16_t, 3>{255 * 257, 51 * 256, 0});
  }
  const std::string ply =
      "ply\nformat ascii 1.0\nelement vertex 2\nproperty double x\nproperty double y\nproperty double z\n"
      "property ushort scalar_Intensity\n"
      "property float red\nproperty float green\nproperty float blue\nend_header\n"
      "1.5 2 3 1234 1 0.2 0\n0 0 1 0 0 0 0\n";
  const std::string csv = "X,Y,Z,Intensity,R,G,B\n1.5,2,3,1234,255,51,0\n0,0,1,0.5,0,0,0\n";
  const std::string pts = "2\n1.5 2 3 1234 255 51 0\n0 0 1 -5 0 0 0\n";
  for (const auto& [input, bytes] :
       {std::pair{"in.las", las_bytes}, {"in.ply", ply}, {"in.csv", csv}, {"in.pts", pts}}) {
    for (const std::string output : {"out.pcd", "out.ply"}) {
      if (getFileFormat(input) == getFileFormat(output)) continue;
      SCOPED_TRACE(input + (" to " + output));
      EXPECT_EQ(findField(convertFile(input, bytes, output).cloud.fields, "input_red"), nullptr);
      const auto colored = loadWithPcl<PointXYZRGB>(output);
      EXPECT_EQ(colored.getVector3fMap(), Eigen::Vector3f(1.5F, 2, 3));
      EXPECT_EQ(colored.getRGBVector3i(), Eigen::Vector3i(255, 51, 0));
      EXPECT_EQ(loadWithPcl<PointXYZI>(output).intensity, 1234);
    }
  }
}

TEST_F(Conversion, ValuesThatExceedPclsTypesAreKeptAndReported) {
  const CloudFile file =
      convertFile("in.csv", "x,y,z,red,green,blue\n500000.001,5000000,3,1000,65535,7\n", "out.pcd");
  EXPECT_CONTAINS(logs_.read("err"), "written as doubles");
  EXPECT_CONTAINS(logs_.read("err"), "input_red");
  EXPECT_EQ(readColumn(file.cloud, "x"), std::vector{500000.001});
  EXPECT_EQ(readColumn(file.cloud, "input_red"), std::vector{1000.0});
  EXPECT_EQ(loadWithPcl<PointXYZRGB>("out.pcd").getRGBVector3i(), Eigen::Vector3i(3, 255, 0));
  convertFile("in.csv", "x,y,z,time\n1,2,3,1700000000.123456789\n", "out.ply");
  EXPECT_CONTAINS(logs_.read("err"), "last digits of the column 'time'");
}

TEST_F(Conversion, LasGetsIntensityAndColorIn16Bits) {
  for (const auto& [cells, expected] :
       std::vector<std::pair<std::string, std::vector<double>>>{{"0.25", {0.25, 16384}},
                                                                {"127.5", {127.5, 32768}},
                                                                {"-2048", {-2048, 0}},
                                                                {"1000.4", {1000.4, 1000}}}) {
    const CloudFile file =
        convertFile("in.csv", "x,y,z,intensity,r,g,b\n1,2,3," + cells + ",1,0.5,0\n", "out.las");
    EXPECT_EQ(readColumn(file.cloud, "input_intensity").at(0), expected[0]);
    EXPECT_EQ(readColumn(file.cloud, "intensity").at(0), expected[1]);
    EXPECT_EQ(readColumn(file.cloud, "red").at(0), 65535);
    EXPECT_EQ(readColumn(file.cloud, "green").at(0), 32768);
  }
}

TEST_F(Conversion, LasIsRejectedIfItsScaleWouldAddNoise) {
  CloudFile file;
  file.cloud =
      makeDoubleBlob(makeNoisyBox().points, {0, 0, 5}) + makeDoubleBlob(makeNoisyBox().points, {1e7, 0, 5});
  EXPECT_CONTAINS(captureErrorMessage([&] { writeToString(file, FileFormat::kLas); }), "too coarse");
}

/// Returns a square grid of 625 sites, `site_pitch` apart, each of 64 points with a spacing of 0.01.
CloudFile makeManySmallSites(double site_pitch) {
  constexpr int kSitesPerSide = 25;
  constexpr int kPointsPerSide = 8;
  std::string text = "x,y,z\n";
  for (int site = 0; site < kSitesPerSide * kSitesPerSide; ++site) {
    const auto [site_row, site_column] = std::div(site, kSitesPerSide);
    for (int row = 0; row < kPointsPerSide; ++row)
      for (int column = 0; column < kPointsPerSide; ++column)
        text += std::format("{},{},5\n", site_column * site_pitch + 0.01 * column,
                            site_row * site_pitch + 0.01 * row);
  }
  return parseCloud(text + "nan,nan,nan\n", FileFormat::kCsv);
}

TEST(ManySmallSites, LasIsRejectedIfItsScaleEqualsTheirSpacing) {
  EXPECT_CONTAINS(captureErrorMessage([] { writeToString(makeManySmallSites(4e5), FileFormat::kLas); }),
                  "too coarse");
}

TEST(ManySmallSites, StayDoublesIfFloatsWouldAddNoise) {
  CloudFile file = makeManySmallSites(2e3);
  prepareResult(file, file.cloud.fields.size(), file.size(), FileFormat::kPcd);
  EXPECT_EQ(file.cloud.fields.at(0).datatype, PCLPointField::FLOAT64);
}

TEST_F(Conversion, ExtraByteScalesAreApplied) {
  std::string descriptor = makeExtraBytesDescriptor("amplitude", 4);
  descriptor[3] = 8 | 16;
  writeAt(descriptor, 112, 0.25);
  writeAt(descriptor, 136, 10.0);
  LasBytes las{4, 6, 2};
  las.records = {makeVlr("LASF_Spec", 4, descriptor)};
  std::string bytes = las.encode({{1, 2, 3}});
  writeAt<std::int16_t>(bytes, bytes.size() - 2, -6);
  for (const char* output : {"out.pcd", "out.csv"})
    EXPECT_EQ(readColumn(convertFile("in.las", bytes, output).cloud, "amplitude"), std::vector{8.5});
}

TEST_F(Conversion, ColorsWithoutAHeaderReachPly) {
  convertFile("in.xyz", "1 2 3 255 51 0\n", "out.ply");
  EXPECT_CONTAINS(logs_.read("err"), "columns were read as x y z red green blue");
  EXPECT_EQ(loadWithPcl<PointXYZRGB>("out.ply").getRGBVector3i(), Eigen::Vector3i(255, 51, 0));
}

TEST_F(Conversion, IntegerCoordinatesAreDenoised) {
  const NoisySample part(makeBox({1000, 800, 600}), 2000, 0.3F);
  for (const char size : {'2', '4'}) {
    std::string text = std::format("FIELDS x y z\nSIZE {0} {0} {0}\nTYPE I I I\nPOINTS {1}\nDATA ascii\n",
                                   size, part.points.size());
    for (const Eigen::Vector3f& point : part.points)
      text += std::format("{:.0f} {:.0f} {:.0f}\n", point.x(), point.y(), point.z());
    const CloudFile file = convertFile("in.pcd", text, "out.pcd");
    EXPECT_EQ(file.cloud.fields.at(0).datatype, PCLPointField::FLOAT32);
    EXPECT_LT(part.computeError(toPoints(file.cloud)), 0.5 * part.computeError(part.points));
  }
}

}  // namespace
}  // namespace pcl::learned::test
