#include <png.h>

#include <nlohmann/json.hpp>

#include "cloud/columns.h"
#include "commands.h"
#include "model/model_store.h"

namespace pcl::learned::test {
namespace {

class CommandTest : public Commands {
 protected:
  CommandTest() { writePoints(files_ / "in.pcd", box_.points); }

  Points readPositions(const std::string& name) { return toPoints(readCloud(files_ / name).cloud); }

  /// Returns the mean absolute difference of adjacent pixels in the left (0) or right (1) half of an image.
  double computeMeanGradient(const std::string& name, std::size_t half) {
    png_image image{};
    image.version = PNG_IMAGE_VERSION;
    EXPECT_NE(png_image_begin_read_from_file(&image, (files_ / name).c_str()), 0);
    image.format = PNG_FORMAT_GRAY;
    std::vector<std::uint8_t> pixels(std::size_t{image.width} * image.height);
    png_image_finish_read(&image, nullptr, pixels.data(), 0, nullptr);
    double sum = 0;
    for (std::size_t i = 1; i < pixels.size(); ++i)
      if (i % image.width / (image.width / 2) == half && std::max(pixels[i], pixels[i - 1]) < 255)
        sum += std::abs(pixels[i] - pixels[i - 1]);
    return sum / static_cast<double>(pixels.size());
  }

  const NoisySample box_ = makeNoisyBox(20000);
};

TEST_F(CommandTest, ShippedModelsLoadNoVtkQtOrTorchLibrary) {
  for (const std::string command : {"pcl_mls2_surface in.pcd out.pcd --mesh mesh.ply --preview view.png",
                                    "pcl_sdf_filter in.pcd out.pcd --preview view.png"}) {
    ASSERT_TRUE(runCommand(command, "LD_DEBUG=files"));
    const std::string loader_log = logs_.read("err");
    EXPECT_CONTAINS(loader_log, "file=libpcl_common");
    for (const std::string library : {"libvtk", "libQt", "libtorch", "libc10"})
      EXPECT_FALSE(loader_log.contains("file=" + library)) << command << " loads " << library;
  }
}

#ifdef PCL_LEARNED_HAS_TORCH_PLUGIN
TEST_F(CommandTest, CopyOfAShippedModelLoadsLibTorchAndGivesTheSameResult) {
  ASSERT_TRUE(runCommand("pcl_sdf_filter in.pcd shipped.pcd"));
  std::filesystem::copy(findModel("cloud"), files_ / "copy.pt");
  ASSERT_TRUE(runCommand("pcl_sdf_filter in.pcd copied.pcd --model copy.pt", "LD_DEBUG=files"));
  EXPECT_CONTAINS(logs_.read("err"), "libtorch");
  EXPECT_EQ(readPositions("shipped.pcd"), readPositions("copied.pcd"));
}

TEST_F(CommandTest, ReadsAReplacedShippedModel) {
  namespace fs = std::filesystem;
  const auto create_relocated_directory = [&](const fs::path& directory) {
    fs::path relocated =
        (files_ / "prefix/bin" / fs::relative(directory, PCL_LEARNED_BIN)).lexically_normal();
    fs::create_directories(relocated);
    return relocated;
  };
  const fs::path programs = create_relocated_directory(PCL_LEARNED_BIN);
  const fs::path libraries = create_relocated_directory(getLibraryDirectory());
  const fs::path models = create_relocated_directory(findModel("cloud").parent_path());
  fs::copy(PCL_LEARNED_BIN "/pcl_sdf_filter", programs);
  for (const fs::path& path : fs::directory_iterator(getLibraryDirectory()))
    if (path.filename().string().starts_with("libpcl_learned")) fs::copy(path, libraries);
  fs::copy(findModel("cloud").parent_path(), models);
  fs::copy(findModel("depth"), models / "cloud.pt", fs::copy_options::overwrite_existing);
  EXPECT_FALSE(
      runCommand(fs::relative(programs / "pcl_sdf_filter", PCL_LEARNED_BIN).string() + " in.pcd out.pcd"));
  EXPECT_CONTAINS(logs_.read("err"), "'depth'");
}
#endif

TEST_F(CommandTest, FilterMatchesTheLibraryAndWritesReportAndPreview) {
  ASSERT_TRUE(runCommand("pcl_sdf_filter in.pcd out.ply --json --preview view.png")) << logs_.read("err");
  EXPECT_EQ(readPositions("out.ply"), filterPoints(box_.points));
  const nlohmann::json report = nlohmann::json::parse(logs_.read("out"));
  EXPECT_EQ(report.at("points"), box_.points.size());
  EXPECT_EQ(report.at("model"), "cloud");
  EXPECT_EQ(report.at("left_alone"), 0);
  EXPECT_CONTAINS(report.at("backend").get<std::string>(), "fused");
  EXPECT_NEAR(report.at("noise").get<double>(), 0.4 * box_.spacing, 0.05 * box_.spacing);
  EXPECT_GT(report.at("largest_move"), report.at("rms_move"));
  EXPECT_GT(report.at("seconds"), 0);
  EXPECT_GT(computeMeanGradient("view.png", 0), 1.5 * computeMeanGradient("view.png", 1));
}

TEST_F(CommandTest, EvalPrintsATableOrJsonAndDrawsAMap) {
  const Points shifted = transformPoints(box_.points, Eigen::Affine3f(Eigen::Translation3f(0.0005F, 0, 0)));
  writePoints(files_ / "shifted.ply", shifted);
  ASSERT_TRUE(runCommand("pcl_learned_eval shifted.ply in.pcd --json --map map.png")) << logs_.read("err");
  const nlohmann::json report = nlohmann::json::parse(logs_.read("out"));
  EXPECT_NEAR(report.at("nearest_rms").get<double>(), 0.0005, 1e-6);
  EXPECT_CONTAINS(report.at("conventions").at("chamfer").get<std::string>(), "squared");
  EXPECT_GT(computeMeanGradient("map.png", 0), 0.1);
  ASSERT_TRUE(runCommand("pcl_learned_eval in.pcd in.pcd"));
  EXPECT_CONTAINS(logs_.read("out"), " 0  mean squared distance");
  EXPECT_FALSE(runCommand("pcl_learned_eval in.pcd absent.ply"));
}

TEST_F(CommandTest, FilterForwardsItsOptions) {
  ASSERT_TRUE(runCommand(
      "pcl_sdf_filter --viewpoint -9,0,0 in.pcd out.ply --normals --even --iterations 2 --max-move 0.01 "
      "--threads 1"))
      << logs_.read("err");
  EXPECT_EQ(readPositions("out.ply"), filterPoints(box_.points, [](XyzFilter& filter) {
              filter.setEvenSpacing(true);
              filter.setIterations(2);
              filter.setMaxMove(0.01);
            }));
  const CloudFile file = readCloud(files_ / "out.ply");
  EXPECT_EQ(file.cloud.fields.at(3).name, "nx");
  const Records records = recordsOf(file.cloud);
  for (std::size_t i = 0; i < records.size(); ++i)
    ASSERT_LT(VectorColumn::findNormals(records.fields)->read(records[i]).x(), 0.1);
  EXPECT_EQ(logs_.read("out"), "");
}

TEST_F(CommandTest, SurfaceWritesPointsSkeletonMeshAndPreview) {
  ASSERT_TRUE(
      runCommand("pcl_mls2_surface in.pcd out.ply --skeleton edges.obj --mesh mesh.ply --preview view.png "
                 "--upsample 2 --json"))
      << logs_.read("err");
  const CloudFile file = readCloud(files_ / "out.ply");
  EXPECT_EQ(getFieldsList(file.cloud), "x y z nx ny nz curvature sharpness label");
  EXPECT_EQ(file.cloud.width, 2 * box_.points.size());
  EXPECT_LT(box_.computeError(readPositions("out.ply")), 0.1);
  EXPECT_LT(Surface(readMesh(files_ / "mesh.ply")).findClosest({0.5F, 0.4F, 0.3F}).point.norm(), 0.712);
  EXPECT_NEAR(computeArea(readMesh(files_ / "mesh.ply")), computeArea(box_.surface.mesh()), 0.02);
  std::istringstream skeleton(files_.read("edges.obj"));
  std::map<int, int> endpoint_degrees;
  for (std::string line; std::getline(skeleton, line);) {
    if (line[0] != 'l') continue;
    ++endpoint_degrees[std::stoi(line.substr(2))];
    ++endpoint_degrees[std::stoi(line.substr(line.rfind(' ')))];
  }
  EXPECT_EQ(endpoint_degrees.size(), 8U);
  for (const auto& end : endpoint_degrees) EXPECT_EQ(end.second, 3);
  EXPECT_EQ(nlohmann::json::parse(logs_.read("out")).at("patches"), 6);
  EXPECT_GT(computeMeanGradient("view.png", 0), 0);
}

TEST_F(CommandTest, SurfaceWritesNothingIfOneOutputCannotBeWritten) {
  EXPECT_FALSE(runCommand("pcl_mls2_surface in.pcd out.ply --skeleton edges.obj --mesh absent/output.ply"));
  EXPECT_FALSE(runCommand("pcl_mls2_surface in.pcd out.ply --mesh out.ply"));
  EXPECT_CONTAINS(logs_.read("err"), "two different outputs");
  EXPECT_EQ(files_.countFiles(), 1);
}

TEST_F(CommandTest, AnEmptyCloudGivesEmptyResults) {
  writePoints(files_ / "empty.ply", {});
  EXPECT_TRUE(runCommand("pcl_sdf_filter empty.ply a.pcd --normals --preview a.png")) << logs_.read("err");
  EXPECT_TRUE(runCommand("pcl_mls2_surface a.pcd b.ply --skeleton b.obj --mesh m.ply --preview b.png"))
      << logs_.read("err");
  EXPECT_TRUE(readPositions("b.ply").empty());
  EXPECT_TRUE(readPositions("m.ply").empty());
}

TEST_F(CommandTest, OutputMayReplaceTheInput) {
  ASSERT_TRUE(runCommand("pcl_sdf_filter in.pcd in.pcd"));
  EXPECT_EQ(readPositions("in.pcd"), filterPoints(box_.points));
  EXPECT_EQ(files_.countFiles(), 1);
}

TEST_F(CommandTest, BatchWritesToADirectoryAndContinuesAfterAnInvalidInput) {
  const Points small = makeNoisyBox().points;
  writePoints(files_ / "a.xyz", small);
  files_.write("bad.ply", "ply");
  EXPECT_FALSE(runCommand("pcl_sdf_filter a.xyz bad.ply in.pcd clean --json --preview view.png"));
  EXPECT_CONTAINS(logs_.read("err"), "bad.ply");
  EXPECT_CONTAINS(logs_.read("err"), "1 of 3");
  EXPECT_LT(computeMaxDifference(readPositions("clean/a.xyz"), filterPoints(small)), 1e-3);
  EXPECT_EQ(readPositions("clean/in.pcd"), filterPoints(box_.points));
  EXPECT_NE(files_.read("clean/a.view.png"), "");
  const std::string reports = logs_.read("out");
  EXPECT_EQ(std::count(reports.begin(), reports.end(), '\n'), 2);
}

TEST_F(CommandTest, BatchRejectsCollidingPaths) {
  std::filesystem::create_directory(files_ / "other");
  const std::string bytes = files_.read("in.pcd");
  for (const char* name : {"b.pcd", "c.pcd", "other/in.pcd"}) files_.write(name, bytes);
  for (const std::string arguments : {"in.pcd b.pcd c.pcd", "in.pcd b.pcd .", "in.pcd other/in.pcd clean"})
    EXPECT_FALSE(runCommand("pcl_sdf_filter " + arguments)) << arguments;
  for (const char* name : {"in.pcd", "b.pcd", "c.pcd"}) EXPECT_EQ(files_.read(name), bytes);
  EXPECT_EQ(files_.countFiles(), 4);
}

TEST_F(CommandTest, MapCoordinatesInTextMatchTheOrigin) {
  const NoisySample solid = makeNoisyBox();
  const Eigen::Vector3d offset(500000, 5000000, 100);  // floats there are 0.5 apart
  CloudFile file;
  file.cloud = makeDoubleBlob(solid.points, offset);
  std::ostringstream text;
  writeCloud(file, FileFormat::kCsv, text);
  files_.write("map.CSV", text.str());
  ASSERT_TRUE(runCommand("pcl_sdf_filter map.CSV map.ply")) << logs_.read("err");
  EXPECT_TRUE(matchWithinTolerance(readDoublePoints(readCloud(files_ / "map.ply").cloud, offset),
                                   filterPoints(solid.points), solid.spacing));
}

TEST_F(CommandTest, RemovesOutliersExceptFromMeshes) {
  Points input = makeNoisyBox().points;
  input[3] = {4, 4, 4};
  writePoints(files_ / "outliers.ply", input);
  ASSERT_TRUE(runCommand("pcl_sdf_filter outliers.ply out.csv --remove-outliers --json --preview view.png"))
      << logs_.read("err");
  EXPECT_EQ(nlohmann::json::parse(logs_.read("out")).at("removed"),
            input.size() - readPositions("out.csv").size());
  for (const Eigen::Vector3f& point : readPositions("out.csv")) ASSERT_LT(point.norm(), 1);
  files_.write(
      "mesh.ply",
      "ply\nformat ascii 1.0\nelement vertex 1\nproperty float x\nproperty float y\nproperty float z\n"
      "element face 1\nproperty list uchar int vertex_indices\nend_header\n1 2 3\n3 0 0 0\n");
  EXPECT_FALSE(runCommand("pcl_sdf_filter mesh.ply mesh.ply --remove-outliers"));
  EXPECT_CONTAINS(logs_.read("err"), "'face'");
}

TEST_F(CommandTest, WriteFailurePreservesTheInput) {
  const std::string bytes = files_.read("in.pcd");
  EXPECT_FALSE(runCommand("pcl_sdf_filter in.pcd in.pcd", "ulimit -f 100 &&"));
  EXPECT_CONTAINS(logs_.read("err"), "cannot write 'in.pcd'");
  EXPECT_EQ(files_.read("in.pcd"), bytes);
  EXPECT_EQ(files_.countFiles(), 1);
}

TEST_F(CommandTest, SignalDuringWritePreservesTheInput) {
  Points duplicates(1'000'000,
                    {1.234567F, 2.345678F, 3.456789F});  // duplicates: fast to process, slow to write
  writePoints(files_ / "big.csv", duplicates);
  const auto write_time = std::filesystem::last_write_time(files_ / "big.csv");
  for (const auto& [signal, files] : {std::pair{"TERM", 2}, {"KILL", 3}}) {
    EXPECT_FALSE(runCommand(std::string("pcl_sdf_filter big.csv big.csv & job=$!; cd '") + files_ / "" +
                                "'; while kill -0 $job && ! ls .*.part; do :; done 2>/dev/null; kill -" +
                                signal + " $job; wait $job",
                            "exec"));
    EXPECT_EQ(std::filesystem::last_write_time(files_ / "big.csv"), write_time);
    EXPECT_EQ(files_.countFiles(), files);  // SIGKILL leaves the temporary file
  }
}

TEST_F(CommandTest, RejectsOversizedFilesWithinMemoryAndTimeLimits) {
  const std::string start = "FIELDS x y z\nSIZE 4 4 4\nTYPE F F F\n";
  std::string columns = "1";
  for (int i = 0; i < 5000; ++i) columns += ",1";
  for (const auto& [name, bytes] :
       {std::pair{"many.pcd", start + "POINTS 2000000000\nDATA binary\n"},
        {"grid.pcd", start + "WIDTH 4000000000\nHEIGHT 4000000000\nDATA binary\n"},
        {"wide.csv", columns + '\n'},
        {"line.xyz", "1 2 3\n"}}) {
    std::filesystem::resize_file(files_.write(name, bytes), std::uintmax_t{8} << 30);  // a sparse file
    EXPECT_FALSE(runCommand("pcl_sdf_filter --threads 1 " + std::string(name) + " out.pcd",
                            kSanitized ? "" : "ulimit -d 1000000 && ulimit -t 20 &&"));
    EXPECT_CONTAINS(logs_.read("err"), "limit");
  }
}

TEST_F(CommandTest, AReportThatCannotBeWrittenIsAFailure) {
  for (const char* command :
       {"pcl_sdf_filter in.pcd out.pcd --json", "pcl_learned_eval in.pcd in.pcd --json"}) {
    EXPECT_FALSE(runCommand(command, "sh -c '\"$@\" >/dev/full' sh")) << command;
    EXPECT_CONTAINS(logs_.read("err"), "standard output");
  }
}

TEST_F(CommandTest, EscapesFileNamesInMessagesAndJson) {
  const std::string name = "a\x1B[2J\"\xFF.xyz";
  files_.write(name, "1 2 3\n");
  EXPECT_FALSE(runCommand("pcl_sdf_filter --json '" + name + "' 'no" + name + "' clean"));
  EXPECT_EQ(logs_.read("err").find('\x1B'), std::string::npos);
  EXPECT_CONTAINS(nlohmann::json::parse(logs_.read("out")).at("input").get<std::string>(), "[2J\"");
}

TEST_F(CommandTest, FailureNamesItsCauseAndPreservesTheOutput) {
  files_.write("out.pcd", "existing contents");
  files_.write("cut.pcd", files_.read("in.pcd").substr(0, 5000));
  files_.write("cloud.pt", "not a model; read only if named as a path");
  files_.write("escape.pcd", "\x1B[2Jboom\n");
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"absent.pcd out.pcd", "absent.pcd"},
      {"cut.pcd out.pcd", "truncated"},
      {"escape.pcd out.pcd", "'?[2Jboom'"},
      {"in.pcd out.pcd --model cloud.pt", "cloud.pt"},
      {"in.pcd out.pcd --model nonesuch", "nonesuch"},
      {"in.pcd out.pcd --device abacus", "abacus"},
      {"in.pcd out.pcd --max-move -1", "max_move must be >= 0, got -1"},
      {"in.pcd out.pcd --iterations 0", "iterations"},
      {"in.pcd out.pcd --threads -1", "threads"},
      {"in.pcd out.pcd --viewpoint 1,2", "viewpoint"},
      {"in.pcd out.pcd --preview absent/output.png", "absent/output.png"},
      {"in.pcd out.pcd --preview in.pcd", ".png"},
      {"in.pcd out.stl", ".stl"}};
  for (const auto& [arguments, cause] : cases) {
    EXPECT_FALSE(runCommand("pcl_sdf_filter --json " + arguments)) << arguments;
    EXPECT_CONTAINS(logs_.read("err"), cause);
    EXPECT_EQ(logs_.read("out"), "");
  }
  EXPECT_EQ(files_.read("out.pcd"), "existing contents");
  EXPECT_EQ(files_.countFiles(), 5);
  EXPECT_TRUE(runCommand("pcl_sdf_filter in.pcd out.pcd"));
}

}  // namespace
}  // namespace pcl::learned::test
