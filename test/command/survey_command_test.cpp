#include <nlohmann/json.hpp>

#include "commands.h"
#include "las_bytes.h"

namespace pcl::learned::test {
namespace {

class SurveyCommand : public Commands {
 protected:
  /// Writes and returns flat terrain 40 m wide, with a spacing of 0.25 m.
  Points writeTerrain(std::size_t count) {
    Random random{1};
    const TriangleMesh terrain = transformMesh(
        makeUnitSquare(), Eigen::Affine3f(Eigen::Scaling(static_cast<float>(count) / 640, 40.F, 1.F)));
    files_.write("in.las",
                 LasBytes().encode(addGaussianNoise(sampleRandomly(terrain, count, random), 0.1F, random)));
    return readLasPoints("in.las");
  }
  Points readLasPoints(const std::string& name) {
    return readDoublePoints(readCloud(files_ / name).cloud, LasBytes::kOffset);
  }
  nlohmann::json parseReport() { return nlohmann::json::parse(logs_.read("out")); }

  /// Returns a command prefix that kills `process_id` after the first tile. The command's own id is `$!`.
  std::string makeKillPrefix(const std::string& process_id, const std::string& launcher = "") {
    return "sh '" +
           logs_.write("kill.sh",
                       "\"$@\" &\nuntil ls .pcl_learned-*.tiles/pass0.0 || ! kill -0 $!; do sleep 0.02; "
                       "done\nkill -9 " +
                           process_id + "\nwait $!\n") +
           "' " + launcher;
  }
};

constexpr double kMaxRmsDifference = 0.0003;  // meters: the RMS of a few roundings to another millimeter

TEST_F(SurveyCommand, MemoryBoundsTheProcessAndAKilledRunResumes) {
  if (kSanitized) GTEST_SKIP() << "the sanitizer's memory counts too";
  writeTerrain(250000);
  const std::string command = "pcl_sdf_filter in.las out.las --memory 340M --json --preview view.png";
  ASSERT_FALSE(runCommand(command, makeKillPrefix("$!")));
  EXPECT_FALSE(std::filesystem::exists(files_ / "out.las"));
  ASSERT_TRUE(runCommand(command, "/usr/bin/env time -f %M -o '" + logs_ / "peak" + "'"))
      << logs_.read("err");
  EXPECT_CONTAINS(logs_.read("err"), "resuming");
  EXPECT_LT(std::stoi(logs_.read("peak")), 340 * 1024);
  EXPECT_GT(parseReport().at("tiles"), 3);
  EXPECT_EQ(files_.countFiles(), 3);
  ASSERT_TRUE(runCommand("pcl_sdf_filter in.las whole.las"));
  EXPECT_LT(computeRmsDifference(readLasPoints("out.las"), readLasPoints("whole.las")), kMaxRmsDifference);
  EXPECT_TRUE(files_.read("out.las") ==
              markAsModified(LasBytes().encode(readLasPoints("out.las")), PCL_LEARNED_VERSION));
}

TEST_F(SurveyCommand, FilesOfAnyFormatAreDenoisedAsOneCloud) {
  Points all = writeTerrain(20000);
  const auto west_end =
      std::partition(all.begin(), all.end(), [](const auto& point) { return point.x() < 0; });
  files_.write("all.las", LasBytes().encode(all));
  files_.write("west.las", LasBytes().encode({all.begin(), west_end}));
  files_.write("none.las", LasBytes().encode({}));
  CloudFile east;
  east.cloud = readCloud(files_.write("east.las", LasBytes().encode({west_end, all.end()}))).cloud;
  std::ofstream(files_ / "east.ply", std::ios::binary) << [&] {
    std::ostringstream bytes;
    writeCloud(east, FileFormat::kPly, bytes);
    return bytes.str();
  }();
  ASSERT_TRUE(runCommand("pcl_sdf_filter all.las whole.las"));
  ASSERT_TRUE(runCommand("pcl_sdf_filter --survey west.las none.las east.ply clean --normals"))
      << logs_.read("err");
  Points joined = readLasPoints("clean/west.las");
  for (const Eigen::Vector3f& point : readLasPoints("clean/east.ply")) joined.push_back(point);
  EXPECT_LT(computeMaxDifference(joined, readLasPoints("whole.las")), 0.005);
  EXPECT_TRUE(readLasPoints("clean/none.las").empty());
  EXPECT_CONTAINS(getFieldsList(readCloud(files_ / "clean/west.las").cloud), "normal_z");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(files_ / "clean"), {}), 3);
}

TEST_F(SurveyCommand, AFullDiskAndTooLittleMemoryAreReportedAndLeaveNoFiles) {
  writeTerrain(150000);
  EXPECT_FALSE(runCommand("pcl_sdf_filter in.las out.las --memory 330M", "ulimit -f 2000;"));
  EXPECT_CONTAINS(logs_.read("err"), "cannot write");
  EXPECT_CONTAINS(logs_.read("err"), "File too large");
  EXPECT_FALSE(runCommand("pcl_sdf_filter in.las out.las --memory 100M"));
  EXPECT_CONTAINS(logs_.read("err"), "320M or more");
#ifdef PCL_LEARNED_HAS_TORCH_PLUGIN
  EXPECT_FALSE(runCommand("pcl_sdf_filter in.las out.las --memory 330M --model paper"));
  EXPECT_CONTAINS(logs_.read("err"), "cannot work in tiles");
#endif
  EXPECT_EQ(files_.countFiles(), 1);
  files_.write("long.xyz", std::string(30 << 20, '\n'));
  EXPECT_FALSE(runCommand("pcl_sdf_filter long.xyz out.las --memory 320M"));
  EXPECT_CONTAINS(logs_.read("err"), "can stream");
}

TEST_F(SurveyCommand, NeedsADirectoryAndNeverOverwritesTheLastFile) {
  writeTerrain(1000);
  const std::string bytes = files_.read("in.las");
  files_.write("b.las", bytes);
  EXPECT_FALSE(runCommand("pcl_sdf_filter --survey in.las b.las"));
  EXPECT_CONTAINS(logs_.read("err"), "'b.las' is not one");
  EXPECT_TRUE(files_.read("b.las") == bytes);
  ASSERT_TRUE(runCommand("pcl_sdf_filter --survey in.las clean"));
  EXPECT_EQ(readLasPoints("clean/in.las").size(), 1000U);
}

TEST_F(SurveyCommand, TiledAndInMemoryRunsGiveTheSameWarnings) {
  writePoints(files_ / "a.pcd",
              transformPoints(writeTerrain(3000), Eigen::Affine3f(Eigen::Translation3f(0, 5e6, 0))));
  writePoints(files_ / "b.pcd", {});
  for (const std::string arguments : {"a.pcd out.pcd", "--survey a.pcd b.pcd clean"}) {
    ASSERT_TRUE(runCommand("pcl_sdf_filter --json --noise 0.1 " + arguments));
    const std::string reports = logs_.read("out");
    const std::string warning =
        nlohmann::json::parse(reports.substr(0, reports.find('\n'))).at("warnings").at(0);
    EXPECT_CONTAINS(warning, "floats so far from zero");
    EXPECT_CONTAINS(warning, "noise setting is ignored");
  }
}

#ifdef PCL_LEARNED_MPIRUN
// The ranks talk through shared memory. Open MPI 4 also keeps its launcher on loopback; 5 refuses that as an
// option.
const std::string kTwoRanks = "env OMPI_MCA_oob_tcp_if_include=lo '" PCL_LEARNED_MPIRUN
                              "' --allow-run-as-root --oversubscribe --mca pml ob1 --mca btl self,vader -n 2";

TEST_F(SurveyCommand, TwoRanksGiveTheSameResultAfterOneWasKilled) {
  if (kSanitized) GTEST_SKIP() << "MPI leaks by design";
  writeTerrain(200000);
  const std::string command = "pcl_sdf_filter in.las out.las --memory 340M --threads 1 --json";
  ASSERT_FALSE(runCommand(command, makeKillPrefix("$(pgrep -n -P $!)", kTwoRanks)));
  EXPECT_FALSE(std::filesystem::exists(files_ / "out.las"));
  ASSERT_TRUE(runCommand(command, kTwoRanks)) << logs_.read("err");
  EXPECT_CONTAINS(logs_.read("err"), "resuming");
  EXPECT_EQ(parseReport().at("points"), 200000);
  EXPECT_EQ(files_.countFiles(), 2);
  ASSERT_TRUE(runCommand("pcl_sdf_filter in.las whole.las"));
  EXPECT_LT(computeRmsDifference(readLasPoints("out.las"), readLasPoints("whole.las")), kMaxRmsDifference);
}

TEST_F(SurveyCommand, RanksProcessASmallFileOnceAndReportAFailureOnce) {
  if (kSanitized) GTEST_SKIP() << "MPI leaks by design";
  writeTerrain(3000);
  EXPECT_FALSE(runCommand("pcl_sdf_filter absent.las in.las clean --json", kTwoRanks));
  EXPECT_EQ(parseReport().at("points"), 3000);
  EXPECT_EQ(logs_.read("err").find("cannot read"), logs_.read("err").rfind("cannot read"));
}

TEST_F(SurveyCommand, RanksWithDifferentFilesWorkIndependentlyAndMayRunAgain) {
  if (kSanitized) GTEST_SKIP() << "MPI leaks by design";
  writeTerrain(2000);
  const std::string script = logs_.write(
      "twice.sh", "set -e\nfor name in first second; do \"$1\" in.las $name$PMIX_RANK.las; done\n");
  ASSERT_TRUE(runCommand("pcl_sdf_filter", kTwoRanks + " sh '" + script + "'")) << logs_.read("err");
  ASSERT_TRUE(runCommand("pcl_sdf_filter in.las expected.las"));
  for (const char* name : {"first0.las", "first1.las", "second0.las", "second1.las"})
    EXPECT_TRUE(files_.read(name) == files_.read("expected.las")) << name;
}
#endif

}  // namespace
}  // namespace pcl::learned::test
