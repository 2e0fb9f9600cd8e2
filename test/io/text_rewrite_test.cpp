#include <format>

#include "cloud/blob.h"
#include "commands.h"
#include "metrics/simulated_scans.h"

namespace pcl::learned::test {
namespace {

/// `text` after its points at `selection` have moved by one along x, and have gained the fields `added`.
std::string shiftAndRewrite(const std::string& text, FileFormat format, const Indices* selection = nullptr,
                            const Fields& added = {}) {
  CloudFile file = parseCloud(text, format);
  file.cloud = copyRecords(file.cloud, selection, added);
  transformRecords(writableRecordsOf(file.cloud), Eigen::Isometry3d(Eigen::Translation3d(1, 0, 0)));
  return writeToString(file, format);
}

const std::string kPtxHeader = "1\n2\n10 0 5\n0 1 0\n-1 0 0\n0 0 1\n0 1 0 0\n-1 0 0 0\n0 0 1 0\n10 0 5 1\n";

TEST(TextRewrite, ChangesNothingButTheCoordinates) {
  const auto make_text = [](int x) {
    return std::format(
        "\xEF\xBB\xBFHall 2\r\n\r\nid, X (m) ,Y,Z,time,time_ns,note\r\n007, {} "
        ",2,3,1700000000.123456789,,\"a, \"\"b\"\"\"\r\n"
        "# station 2\r\n,,,\r\n8,\"{}\",5,6,1.50,1700000000123456789,n/a\r\n# end",
        x, x + 3);
  };
  EXPECT_EQ(shiftAndRewrite(make_text(1), FileFormat::kCsv), make_text(2));
}

TEST(TextRewrite, KeepsScanBoundariesWhenPointsAreDroppedOrAdded) {
  const std::string text = "2\n1 0 0 +1\n2 0 0 +2\n# second\n2\n3 0 0 +3\n4 0 0 +4\n";
  const Indices kept = {1, 2, 3};
  EXPECT_EQ(shiftAndRewrite(text, FileFormat::kPts, &kept), "1\n3 0 0 +2\n# second\n2\n4 0 0 +3\n5 0 0 +4\n");
  const Indices upsampled = {0, 1, 2, 3, 0};
  EXPECT_EQ(shiftAndRewrite(text, FileFormat::kPts, &upsampled),
            "2\n2 0 0 +1\n3 0 0 +2\n# second\n3\n4 0 0 +3\n5 0 0 +4\n2 0 0 +1\n");
}

TEST(TextRewrite, AppendsNewFieldsToTheRowsAndEveryHeader) {
  const Fields added = {{"label", 0, PCLPointField::UINT32, 1}};
  EXPECT_EQ(
      shiftAndRewrite("//X;Y;\"Z\";\n1,5;2;\"3\";\n//X;Y;\"Z\";\n4;5;6\n", FileFormat::kCsv, nullptr, added),
      "//X;Y;\"Z\";label;\n2,5;2;\"3\";0;\n//X;Y;\"Z\";label;\n5;5;6;0\n");
  EXPECT_EQ(shiftAndRewrite("title\n1 2 3 0.50\n", FileFormat::kText, nullptr, added),
            "title\nx y z column_4 label\n2 2 3 0.50 0\n");
}

TEST(TextRewrite, KeepsCommentsThatAlternateAsHeaders) {
  const std::string comments = "# x y z\n# X Y Z\n# x y z\n# X Y Z\n";
  EXPECT_EQ(shiftAndRewrite(comments + "1 2 3\n", FileFormat::kText), comments + "2 2 3\n");
}

TEST(TextRewrite, EndsAnUnterminatedRowAsTheOtherLinesEnd) {
  EXPECT_EQ(shiftAndRewrite("title\r1 2 3", FileFormat::kText), "title\r2 2 3\r");
}

TEST(TextRewrite, AnotherTextFormatKeepsStringsAndLongNumbers) {
  EXPECT_EQ(
      writeToString(parseCloud("kind;x;y;z;time\nold tree;1,5;2;3;1700000000,123456789\n", FileFormat::kCsv),
                    FileFormat::kText),
      "x y z kind time\n1.5 2 3 \"old tree\" 1700000000.123456789\n");
}

TEST(Ptx, IsReadInWorldCoordinatesAndWrittenInTheScanners) {
  const std::string scan = kPtxHeader + "1 2 3 0.250 9 8 7\n0 0 0 0.5 0 0 0\n";
  const CloudFile file = parseCloud(scan, FileFormat::kPtx);
  EXPECT_EQ(selectFinitePoints(toPoints(file.cloud)), (Points{{8, 1, 8}}));
  EXPECT_EQ(file.origin, (std::array<double, 3>{10, 0, 5}));
  EXPECT_EQ(file.cloud.width, 2U);
  EXPECT_EQ(readColumn(file.cloud, "blue"), std::vector<double>({7, 0}));
  const std::string expected = kPtxHeader + "1 1 3 0.250 9 8 7\n0 0 0 0.5 0 0 0\n";
  EXPECT_EQ(shiftAndRewrite(scan + scan, FileFormat::kPtx), expected + expected);
  EXPECT_CONTAINS(captureErrorMessage([&] { parseCloud(kPtxHeader + "1 2 3 0.5\n", FileFormat::kPtx); }),
                  "truncated");
  EXPECT_CONTAINS(
      captureErrorMessage([&] { parseCloud(kPtxHeader + "1 2 3 0.5\n4 5 6\r0.5\n", FileFormat::kPtx); }),
      "line 12");
  EXPECT_CONTAINS(
      captureErrorMessage([&] { writeToString(parseCloud("1 2 3", FileFormat::kText), FileFormat::kPtx); }),
      "only from PTX");
}

using TextCommands = Commands;

TEST_F(TextCommands, TheSurfaceKeepsAnInputsCurvatureUnderAnotherName) {
  std::string text = "x,y,z,curvature,sharpness\n";
  const Points points = makeNoisyBox(1000).points;
  for (const Eigen::Vector3f& point : points)
    text += std::format("{},{},{},99.5,7\n", point.x(), point.y(), point.z());
  files_.write("in.csv", text);
  ASSERT_TRUE(runCommand("pcl_sdf_filter in.csv in.pcd"));
  for (const std::string name : {"in.csv", "in.pcd"}) {
    ASSERT_TRUE(runCommand(std::format("pcl_mls2_surface {0} {0}", name))) << logs_.read("err");
    const CloudFile file = readCloud(files_ / name);
    EXPECT_EQ(readColumn(file.cloud, "input_curvature"), std::vector<double>(points.size(), 99.5));
    EXPECT_EQ(readColumn(file.cloud, "input_sharpness"), std::vector<double>(points.size(), 7));
    EXPECT_LT(std::ranges::max(readColumn(file.cloud, "curvature")), 0.34);
  }
}

}  // namespace
}  // namespace pcl::learned::test
