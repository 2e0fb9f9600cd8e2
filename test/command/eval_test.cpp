#include <gtest/gtest.h>

#include <map>

#include "metrics/evaluation.h"
#include "temporary_directory.h"

namespace pcl::learned::test {
namespace {

class Eval : public ::testing::Test {
 protected:
  std::map<std::string, double> computeScores(const std::string& cloud,
                                              const std::vector<std::string>& references) {
    settings_.cloud = files_.write("cloud.csv", cloud);
    settings_.references.assign(references.begin(), references.end());
    std::map<std::string, double> scores;
    for (const Measure& measure : evaluate(settings_).measures) {
      EXPECT_NE(measure.convention, "");
      scores[measure.name] = measure.value;
    }
    return scores;
  }

  TemporaryDirectory files_;
  EvaluationSettings settings_;
  // A floor and a wall, which meet along the y axis from 0 to 10.
  const std::string corner_ = files_.write(
      "corner.obj", "v 0 0 0\nv 0 10 0\nv 10 10 0\nv 10 0 0\nv 0 0 10\nv 0 10 10\nf 1 4 3 2\nf 1 2 6 5\n");
};

TEST_F(Eval, MatchesAnalyticScoresAgainstACloud) {
  const std::string reference = files_.write("reference.xyz", "0 0 0\n4 0 0\n");
  auto scores = computeScores("x,y,z\n0,3,0\nnan,0,0\n", {reference});
  EXPECT_EQ(scores.at("points"), 1);
  EXPECT_NEAR(scores.at("chamfer"), 9 + (9 + 25) / 2.0, 1e-5);
  EXPECT_NEAR(scores.at("paper_mse"), (3 + 5) / 2.0, 1e-6);
  EXPECT_NEAR(scores.at("nearest_rms"), 3, 1e-6);
  EXPECT_EQ(scores.count("normal_degrees") + scores.count("edge_recall") + scores.count("mesh_rms"), 0U);
  settings_.unit_sphere = true;
  scores = computeScores("x,y,z\n0,3,0\n", {reference});
  EXPECT_NEAR(scores.at("unit"), 2, 1e-6);
  EXPECT_NEAR(scores.at("chamfer"), 26 / 4.0, 1e-5);
}

TEST_F(Eval, PaperMseUsesTenNearestNeighbors) {
  std::string line;
  for (int x = 1; x <= 30; ++x) line += std::to_string(x) + " 0 0\n";
  EXPECT_NEAR(computeScores("x,y,z\n0,0,0\n", {files_.write("line.xyz", line)}).at("paper_mse"), 5.5, 1e-6);
}

TEST_F(Eval, ScoresDistancesAndNormalsAgainstAMesh) {
  const auto scores = computeScores("x,y,z,nx,ny,nz\n5,5,1,0,0,-2\n13,5,4,0,1,1\n8,2,0,nan,0,0\n", {corner_});
  EXPECT_NEAR(scores.at("mesh_mean_square"), (1 + 25 + 0) / 3.0, 1e-5);
  EXPECT_NEAR(scores.at("mesh_largest"), 5, 1e-5);
  EXPECT_NEAR(scores.at("normal_degrees"), (0 + 45) / 2.0, 1e-4);
}

TEST_F(Eval, ScoresEdgePointsAndCurves) {
  const std::string cloud = "x,y,z,sharpness\n0,1,0,1\n0,5,0,0.8\n5,5,0,0.6\n0,9,0,0.2\n";
  settings_.edge_tolerance = 1;
  auto scores = computeScores(cloud, {corner_});
  EXPECT_NEAR(scores.at("edge_precision"), 2 / 3.0, 1e-6);
  EXPECT_NEAR(scores.at("edge_recall"), 0.4, 1e-4);
  scores = computeScores(cloud, {files_.write("marked.csv", "x,y,z,edge\n0,1.5,0,1\n0,9,0,1\n5,5,0,0\n")});
  EXPECT_NEAR(scores.at("edge_precision"), 1 / 3.0, 1e-6);
  EXPECT_NEAR(scores.at("edge_recall"), 0.5, 1e-6);
  settings_.skeleton = files_.write("edges.obj", "v 0 0 0\r\nv 0 4 0\r\nv 6 4 0\r\nl 1 2 3\r\n");
  scores = computeScores(cloud, {corner_});
  EXPECT_NEAR(scores.at("edge_precision"), 0.5, 1e-4);
  EXPECT_NEAR(scores.at("edge_recall"), 0.5, 1e-4);
}

TEST_F(Eval, KeepsMillimetersInMapCoordinates) {
  const std::string cloud = "x,y,z\n500000.1,5000000.203,0.1\n500000.3,5000000.203,0.2\n";
  const std::string corners = "500000 5000000.2 0\n500001 5000000.2 0\n500000 5000000.2 1\n";
  const std::string wall = files_.write(
      "wall.ply",
      "ply\nformat ascii 1.0\nelement vertex 3\nproperty double x\nproperty double y\nproperty double z\n"
      "element face 1\nproperty list uchar int vertex_indices\nend_header\n" +
          corners + "3 0 1 2\n");
  EXPECT_NEAR(computeScores(cloud, {wall}).at("mesh_rms"), 0.003, 1e-6);
  EXPECT_CONTAINS(captureErrorMessage([&] {
                    computeScores(cloud, {files_.write("wall.off", "OFF\n3 1 0\n" + corners + "3 0 1 2\n")});
                  }),
                  "PLY with doubles");
}

TEST_F(Eval, ErrorsNameTheInvalidInput) {
  EXPECT_CONTAINS(captureErrorMessage([&] { computeScores("x,y,z\nnan,0,0\n", {corner_}); }),
                  "no finite points");
  EXPECT_CONTAINS(captureErrorMessage([&] { computeScores("x,y,z\n1,0,0\n", {corner_, corner_}); }),
                  "two reference meshes");
  EXPECT_CONTAINS(captureErrorMessage([&] { computeScores("x,y,z\n1,0,0\n", {files_ / "absent.pcd"}); }),
                  "absent.pcd");
  settings_.skeleton = files_.write("edges.obj", "v 0 0 0\nl 1 2\n");
  EXPECT_CONTAINS(captureErrorMessage([&] { computeScores("x,y,z\n1,0,0\n", {corner_}); }),
                  "line 2: there is no vertex '2'");
}

}  // namespace
}  // namespace pcl::learned::test
