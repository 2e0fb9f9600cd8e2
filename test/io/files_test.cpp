#include <pcl/io/pcd_io.h>
#include <pcl/io/ply_io.h>

#include <boost/algorithm/string/replace.hpp>

#include "base/atomic_file_writer.h"
#include "cloud/blob.h"
#include "cloud/field_types.h"
#include "io/ply_metadata.h"
#include "support.h"

namespace pcl::learned::test {
namespace {

using boost::replace_all_copy;

const std::string kPcd =
    "# a comment\nVERSION 0.7\nFIELDS x y z ring echo\nSIZE 8 4 4 2 1\nTYPE F F F U I\nCOUNT 1 1 1 1 2\n"
    "WIDTH 1\nHEIGHT 2\nVIEWPOINT 500000.125 2 3 0 1 0 0\nPOINTS 2\nDATA ascii\n"
    "5000000.001 2 3 65535 -1 2\nnan 5 6 7 8 9\n";
const std::string kPly =
    "ply\nformat ascii 1.0\ncomment by a scanner\nelement vertex 3\nproperty double x\nproperty float y\n"
    "property float z\nproperty ushort intensity\nproperty list uchar short echo\n"
    "element face 1\nproperty list uchar int vertex_indices\nend_header\n"
    "5000000.001 2 3 65535 2 -1 2\n4 5 6 7 2 8 9\n0 0 0 0 2 0 0\n3 0 1 2\n";

class Files : public ::testing::Test {
 protected:
  CloudFile writeAndRead(const CloudFile& file, const std::string& name) {
    writeFileAtomically(scratch_ / name,
                        [&](std::ostream& out) { notes_ = writeCloud(file, getFileFormat(name), out); });
    return readCloud(scratch_ / name);
  }
  CloudFile parseFile(const std::string& name, const std::string& bytes) {
    return readCloud(scratch_.write(name, bytes));
  }

  static double readValue(const CloudFile& file, std::size_t point, const std::string& name,
                          std::size_t element_index = 0) {
    const PCLPointField& field = file.cloud.fields.at(getFieldIndex(file.cloud, name));
    return loadAsDouble(
        recordsOf(file.cloud)[point] + field.offset + element_index * getFieldSize(field.datatype),
        field.datatype);
  }

  TemporaryDirectory scratch_;
  std::vector<std::string> notes_;
};

TEST_F(Files, PcdKeepsTypesCountsShapeAndPose) {
  for (const CloudFile& file : {parseFile("a.pcd", kPcd), writeAndRead(parseFile("a.pcd", kPcd), "b.PCD"),
                                writeAndRead(parseFile("a.pcd", kPcd), "c.ply")}) {
    EXPECT_EQ(readValue(file, 0, "x"), 5000000.001);
    EXPECT_EQ(readValue(file, 0, "ring"), 65535);
    EXPECT_EQ(readValue(file, 1, "echo", 1), 9);
    EXPECT_TRUE(std::isnan(readValue(file, 1, "x")));
    EXPECT_EQ(file.cloud.height, 2U);
    EXPECT_EQ(file.origin[0], 500000.125);
    EXPECT_EQ(std::abs(file.orientation[1]), 1);
  }
}

TEST_F(Files, PlyKeepsPropertiesCommentsAndFaces) {
  const CloudFile file = writeAndRead(parseFile("a.ply", kPly), "b.ply");
  EXPECT_EQ(readValue(file, 0, "x"), 5000000.001);
  EXPECT_EQ(readValue(file, 0, "intensity"), 65535);
  EXPECT_EQ(readValue(file, 0, "echo"), -1);
  EXPECT_EQ(file.comments, std::vector<std::string>{"comment by a scanner"});
  EXPECT_EQ(file.findMetadata<PlyMetadata>()->elements.at(0).data,
            (std::vector<std::uint8_t>{3, 0, 0, 0, 0, 1, 0, 0, 0, 2, 0, 0, 0}));
  writeAndRead(file, "c.pcd");
  EXPECT_CONTAINS(notes_.at(0), "'face'");
}

TEST_F(Files, PcdKeepsItsComments) {
  const CloudFile once = writeAndRead(parseFile("a.pcd", kPcd), "b.pcd");
  EXPECT_EQ(writeAndRead(once, "c.pcd").comments, std::vector<std::string>{"# a comment"});
  EXPECT_EQ(writeAndRead(once, "c.ply").comments, std::vector<std::string>{"comment a comment"});
}

TEST_F(Files, PlyKeepsVertexListsOfAnyLength) {
  const std::string header =
      "element vertex 3\nproperty float x\nproperty list uchar short views\n"
      "property float y\nproperty float z\nproperty list ushort uchar one\nend_header\n";
  const CloudFile file = parseFile(
      "a.ply", "ply\nformat ascii 1.0\n" + header + "1 2 -1 2 0 0 1 7\n2 0 0 0 1 8\n-2 1 3 0 0 1 9\n");
  using namespace std::string_literals;
  const std::string zeros(8, '\0');
  const std::string expected = "ply\nformat binary_little_endian 1.0\n" + header +
                               "\0\0\x80\x3F\2\xFF\xFF\2\0"s + zeros + "\1\0\7"s + "\0\0\0\x40\0"s + zeros +
                               "\1\0\x08"s + "\0\0\0\xC0\1\3\0"s + zeros + "\1\0\x09"s;
  EXPECT_EQ(writeToString(file, FileFormat::kPly), expected);
  EXPECT_EQ(writeToString(parseFile("b.ply", expected), FileFormat::kPly), expected);
  EXPECT_EQ(getFieldsList(writeAndRead(file, "c.pcd").cloud), "x y z one");
  EXPECT_CONTAINS(notes_.at(0), "'views'");
}

TEST_F(Files, ReadsBigEndianPly) {
  const std::string header =
      "ply\nformat binary_big_endian 1.0\nelement vertex 1\n"
      "property float x\nproperty float y\nproperty float z\nproperty short s\nend_header\n";
  const CloudFile file =
      parseFile("a.ply", header + std::string("\x3F\x80\0\0\x40\0\0\0\xC0\x40\0\0\x01\x02", 14));
  EXPECT_EQ(toPoints(file.cloud), (Points{{1, 2, -3}}));
  EXPECT_EQ(readValue(file, 0, "s"), 258);
}

TEST_F(Files, AgreeWithPclsReadersAndWriters) {
  const auto cloud = toPointCloud<PointXYZRGBNormal>(makeNoisyBox(200).points);
  (*cloud)[3].rgba = 0xFF102030;
  (*cloud)[3].normal_y = 1;
  PCLPointCloud2 padded;
  toPCLPointCloud2(*cloud, padded);
  std::sort(padded.fields.begin(), padded.fields.end(),
            [](const auto& a, const auto& b) { return a.offset < b.offset; });
  io::savePCDFileBinaryCompressed(scratch_ / "compressed.pcd", *cloud);
  PCDWriter().writeBinary(scratch_ / "padded.pcd", padded);
  io::savePLYFileBinary(scratch_ / "binary.ply", *cloud);
  for (const std::string from : {"compressed.pcd", "padded.pcd", "binary.ply"}) {
    for (const std::string to : {"out.pcd", "out.ply"}) {
      writeAndRead(readCloud(scratch_ / from), to);
      PointCloud<PointXYZRGBNormal> result;
      ASSERT_EQ(
          to == "out.pcd" ? io::loadPCDFile(scratch_ / to, result) : io::loadPLYFile(scratch_ / to, result),
          0);
      EXPECT_EQ(toPoints(result), toPoints(*cloud)) << from << " to " << to;
      EXPECT_EQ(result.at(3).rgba & 0xFFFFFF, 0x102030U) << from << " to " << to;
      EXPECT_EQ(result.at(3).normal_y, 1) << from << " to " << to;
    }
  }
}

TEST_F(Files, LineEndsWhitespaceAndCaseAreIgnored) {
  for (const auto& [name, text] : {std::pair{"a.pcd", kPcd}, {"a.ply", kPly}}) {
    const auto expected = parseFile(name, text).cloud.data;
    for (const std::string& variant :
         {replace_all_copy(text, "\n", "\r\n"), replace_all_copy(text, "\n", " \n\n"),
          replace_all_copy(text, " ", "\t "), "\xEF\xBB\xBF" + text, text.substr(0, text.size() - 1),
          replace_all_copy(text, "ascii", "ASCII"), replace_all_copy(text, "65535", "+65535.0")})
      EXPECT_EQ(parseFile(name, variant).cloud.data, expected) << variant;
  }
}

TEST_F(Files, UnusualCommentsAreReadAndSanitized) {
  const std::string unusual =
      replace_all_copy(kPly, "comment by a scanner",
                       "obj_info num_cols\t3\nobj_info num_rows many\ncomment\r\x1B\rend_header");
  EXPECT_EQ(
      writeAndRead(parseFile("a.ply", unusual), "b.ply").comments,
      std::vector<std::string>({"obj_info num_cols 3", "obj_info num_rows many", "comment ? end_header"}));
}

TEST_F(Files, EveryTruncatedFileIsRejectedWithItsPath) {
  io::savePCDFileBinaryCompressed(scratch_ / "a.pcd", *toPointCloud(makeNoisyBox(30).points));
  std::string compressed = scratch_.read("a.pcd");
  compressed.erase(compressed.find_last_not_of('\0') + 1);
  writeAndRead(parseFile("a.pcd", kPcd), "binary.pcd");
  writeAndRead(parseFile("a.ply", kPly), "binary.ply");
  for (const auto& [name, bytes] : {std::pair{"cut.pcd", compressed},
                                    {"cut.pcd", scratch_.read("binary.pcd")},
                                    {"cut.ply", scratch_.read("binary.ply")},
                                    {"cut.pcd", kPcd.substr(0, kPcd.size() - 1)},
                                    {"cut.ply", kPly.substr(0, kPly.size() - 1)}}) {
    for (std::size_t size = 0; size < bytes.size(); ++size) {
      const std::string path = scratch_.write(name, bytes.substr(0, size));
      EXPECT_CONTAINS(captureErrorMessage([&] { readCloud(path); }), name) << size;
    }
  }
}

TEST_F(Files, MalformedContentsAreRejectedWithTheirCause) {
  const std::vector<std::array<std::string, 3>> cases = {
      {"a.pcd", replace_all_copy(kPcd, " 5 ", " 5,5 "), "line 13: '5,5'"},
      {"a.pcd", replace_all_copy(kPcd, "65535", "65536"), "'65536'"},
      {"a.pcd", replace_all_copy(kPcd, "POINTS 2", "POINTS 3"), "WIDTH times HEIGHT"},
      {"a.pcd", kPcd + "1 2 3 4 5 6\n", "more data"},
      {"a.pcd", replace_all_copy(kPcd, "x y z", "a b c"), "x, y and z"},
      {"a.pcd", replace_all_copy(kPcd, "1 1 1 1 2", "1 1 1 1 4000000000"), "limit"},
      {"a.ply", replace_all_copy(kPly, "vertex 3", "vertex 4000000000"), "limit"},
      {"a.ply", replace_all_copy(kPly, "vertex 3", "vertex 900000000"), "truncated"},
      {"a.ply", kPcd, "'ply'"},
      {"a.pcd", std::string(2 << 20, 'x'), "limit"},
      {"a.e57", kPcd, "'.e57' is not supported"}};
  for (const auto& item : cases)
    EXPECT_CONTAINS(captureErrorMessage([&] { parseFile(item[0], item[1]); }), item[2]);
}

TEST_F(Files, StagesRunInEveryPassAndConsumerErrorsKeepTheirMessage) {
  writePoints(scratch_ / "a.pcd", {{1, 2, 3}});
  CloudFile file = openCloud(scratch_ / "a.pcd");
  int pass_count = 0;
  file.editBatches(
      [&](PCLPointCloud2& batch) { storeValue(batch.data.data(), static_cast<float>(++pass_count)); });
  EXPECT_EQ(captureErrorMessage(
                [&] { file.forEachBatch([](const Records&) { throw std::runtime_error("consumer"); }); }),
            "consumer");
  file.load();
  EXPECT_EQ(toPoints(file.cloud), (Points{{2, 2, 3}}));
}

TEST_F(Files, AFailedWriteLeavesTheOldFileAndNoTemporaryFile) {
  const std::string path = scratch_.write("old.pcd", "original");
  const auto write_and_fail = [](std::ostream& out) { out << "half", out.setstate(std::ios::badbit); };
  EXPECT_CONTAINS(captureErrorMessage([&] { writeFileAtomically(path, write_and_fail); }), "old.pcd");
  EXPECT_EQ(scratch_.read("old.pcd"), "original");
  EXPECT_EQ(scratch_.countFiles(), 1);
}

}  // namespace
}  // namespace pcl::learned::test
