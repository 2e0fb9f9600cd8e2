#include <boost/algorithm/string/replace.hpp>

#include <format>

#include "cloud/blob.h"
#include "io/conversion.h"
#include "io/text_metadata.h"
#include "metrics/simulated_scans.h"
#include "support.h"

namespace pcl::learned::test {
namespace {

using boost::replace_all_copy;

const std::string kCsv = "x,y,z,intensity\n500000.125,2,3.5,7\n4,-5e-1,6,8\n";

TEST(TextFiles, EveryDialectGivesTheSameValues) {
  const std::string semicolons = replace_all_copy(kCsv, ",", ";");
  std::string utf16 = "\xFF\xFE";
  for (const char c : replace_all_copy(kCsv, ",", "\t")) utf16 += {c, '\0'};
  for (const std::string& text :
       std::vector<std::string>{kCsv,
                                semicolons,
                                replace_all_copy(semicolons, ".", ","),
                                replace_all_copy(kCsv, ",", "\t"),
                                utf16,
                                replace_all_copy(kCsv, ",", "   "),
                                replace_all_copy(replace_all_copy(kCsv, ",", " "), ".", ","),
                                replace_all_copy(kCsv, ",", " , "),
                                replace_all_copy(kCsv, ",", "|"),
                                replace_all_copy(kCsv, "\n", "\r\n"),
                                replace_all_copy(kCsv, "\n", "\r"),
                                replace_all_copy(kCsv, "\n", "\n\n,,,\n"),
                                replace_all_copy(kCsv, "\n", ",\n"),
                                "\xEF\xBB\xBF" + kCsv,
                                "Scan of hall 2, 2027-01-04\n\n" + kCsv,
                                "sep=;\n" + semicolons,
                                replace_all_copy(kCsv, "intensity\n", "intensity\n(m),(m),(m),\n---\n"),
                                replace_all_copy(kCsv, "x,y,z", R"("Point:0","Point:1","Point:2")"),
                                "# " + kCsv + "# the end\n",
                                replace_all_copy(kCsv, "x,y,z,intensity\n", "//X,Y,Z,Intensity\n2\n"),
                                replace_all_copy(kCsv, "x,y,z", "\"X\",\"Y\",\"Z\""),
                                replace_all_copy(kCsv, "x,y,z", "Easting (m),Northing [m],Elevation"),
                                replace_all_copy(kCsv, "7\n", "7\nx,y,z,intensity\n"),
                                replace_all_copy(kCsv, "3.5", "\"3.5\""),
                                kCsv.substr(0, kCsv.size() - 1),
                                "id,intensity,z,y,x\nP1,7,3.5,2,500000.125\nP2,8,6,-0.5,4\n"}) {
    SCOPED_TRACE(text);
    const CloudFile file = parseCloud(text, FileFormat::kCsv);
    for (const CloudFile& copy :
         {file, parseCloud(writeToString(file, FileFormat::kCsv), FileFormat::kCsv)}) {
      EXPECT_EQ(readColumn(copy.cloud, "x"), std::vector<double>({500000.125, 4}));
      EXPECT_EQ(readColumn(copy.cloud, "y"), std::vector<double>({2, -0.5}));
      EXPECT_EQ(readColumn(copy.cloud, "z"), std::vector<double>({3.5, 6}));
      EXPECT_EQ(readColumn(copy.cloud, "intensity"), std::vector<double>({7, 8}));
    }
  }
}

TEST(TextFiles, RoundTripExactly) {
  for (const auto& [format, text] : std::vector<std::pair<FileFormat, std::string>>{
           {FileFormat::kCsv,
            "Hall 2\n//X;Y;Z;Class;Code;Gap;Nanoseconds\n"
            "1,5;5000000;3;\"a;\"\"b\";007;;1700000000123456789\n4;5;6;ground;12;0,5;2\n"},
           {FileFormat::kPts, "2\n1.5 2 3 -1613 52 70 64\n4 5 6 602 120 127 103\n"},
           {FileFormat::kText, "1.5 2 3\nnan nan nan\n"},
           {FileFormat::kPts, "0\n"},
           {FileFormat::kCsv, "x,y,z\n"}}) {
    std::string notes;
    EXPECT_EQ(writeToString(parseCloud(text, format), format, &notes), text);
    EXPECT_TRUE(notes.empty());
  }
}

TEST(TextFiles, AmbiguousOrMalformedRowsAreRejectedWithTheirCause) {
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"1 2 3\n4 5", "line 2"},
           {"1 2 3\n4 5 6 7\n", "line 2"},
           {"1 2 oops\n4 5 6\n", "line 1"},
           {"1 2 3\n4 five 6\n", "'five'"},
           {"3\n1 2 3\n4 5 6\n", "truncated"},
           {"x;y;z\n1,234;5;6\n1.5;2;3\n", "commas and points"},
           {"x,y,z\n\"1,000.5\",\"2,000.5\",3\n\"1,001.5\",\"2,001.5\",3\n", "line 2"},
           {"x,y,z\none,two,three\n1,2,3\n", "line 2"},
           {"x,y,z\n1m,2m,3m\n", "line 2"},
           {"1,,3,7\n4,5,6,8\n", "empty cell"},
           {"1,,3\n4,5,6\n", "line 1"},
           {"x,y,z\n1,5,2,5,3,5\n", "header names 3"},
           {"id,a,b,c\n1,2,3,4\n", "name the coordinates"},
           {"lon,lat,alt\n7.1,50.2,3\n", "project"},
           {"1 9.5 8.5 7.5\n2 9.1 8.2 7.3\n3 9.0 8.0 7.1\n4 9.9 8.8 7.7\n", "point index"},
           {"hello\n", "three numbers"},
           {"x,y,z\n1,2,3\n#REF!,5,6\n", "'#REF!'"},
           {"1 2 3\n" + std::string(2 << 20, '4'), "limit"}})
    EXPECT_CONTAINS(captureErrorMessage([&, &text = text] { parseCloud(text, FileFormat::kText); }), cause)
        << text.substr(0, 50);
}

TEST(TextFiles, AMissingCoordinateMakesThePointInvalidAndKeepsItsRow) {
  for (const std::string row : {"n/a,n/a,n/a,7", "1,,3,7", ",,,7", "#N/A,2,NULL,7", "1,2,NA,7"}) {
    const std::string text = std::format("x,y,z,intensity\n{0}\n4,5,6,8\n{0}\n", row);
    const CloudFile file = parseCloud(text, FileFormat::kCsv);
    EXPECT_EQ(selectFinitePoints(toPoints(file.cloud)), (Points{{4, 5, 6}})) << row;
    EXPECT_EQ(readColumn(file.cloud, "intensity"), std::vector<double>({7, 8, 7})) << row;
    EXPECT_EQ(writeToString(file, FileFormat::kCsv), text);
  }
}

TEST(TextFiles, UnnamedColumnsAreColorsOrNormalsOnlyIfTheyCanBeNothingElse) {
  for (const auto& [text, names] : std::vector<std::pair<std::string, std::string>>{
           {"1 2 3 255 0 9\n", "x y z red green blue"},
           {"1 2 3 0.5 255 0 9\n", "x y z column_4 red green blue"},
           {"1 2 3 0.6 0 -0.8 255 0 9\n", "x y z normal_x normal_y normal_z red green blue"},
           {"1 2 3 7 255 0 9\n", "x y z column_4 column_5 column_6 column_7"},
           {"1 2 3 300 0 9\n", "x y z column_4 column_5 column_6"}})
    EXPECT_EQ(parseCloud(text, FileFormat::kText).findMetadata<TextMetadata>()->joinColumnNames(), names);
}

TEST(TextFiles, NamesAreEscapedInEveryHeader) {
  const CloudFile file = parseCloud(
      "end_header\nx,y,z,M3C2 distance,=cmd(),kind,R,G,B\n1,2,3,4,5,tree,6,7,8\n", FileFormat::kCsv);
  std::string notes;
  EXPECT_EQ(getFieldsList(parseCloud(writeToString(file, FileFormat::kPly, &notes), FileFormat::kPly).cloud),
            "x y z M3C2_distance =cmd() red green blue");
  EXPECT_EQ(std::ranges::count(notes, '\n'), 1);
  EXPECT_CONTAINS(notes, "'kind'");
  const CloudFile pcd = parseCloud(writeToString(file, FileFormat::kPcd), FileFormat::kPcd);
  EXPECT_EQ(writeToString(pcd, FileFormat::kCsv),
            "x,y,z,M3C2_distance,'=cmd(),red,green,blue\n1,2,3,4,5,6,7,8\n");
}

TEST(TextFiles, BecomeFloatsForPclUnlessThatCostsPrecision) {
  for (const auto& [text, type] : {std::pair{"1 2 3\n4 5 6\n", PCLPointField::FLOAT32},
                                   {"500000 2 3\n500004 5 6\n", PCLPointField::FLOAT64}}) {
    CloudFile file = parseCloud(text, FileFormat::kText);
    prepareResult(file, file.cloud.fields.size(), 2, FileFormat::kPcd);
    const CloudFile result = parseCloud(writeToString(file, FileFormat::kPcd), FileFormat::kPcd);
    EXPECT_EQ(result.cloud.fields[0].datatype, type);
    EXPECT_EQ(readColumn(result.cloud, "z"), std::vector<double>({3, 6}));
  }
}

TEST(AllFormats, RandomFieldListsSurviveARoundTrip) {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    Random random{seed};
    CloudFile file;
    file.cloud.width = random.integer(1, 9);
    file.cloud.height = 1;
    std::vector<std::string> names = {"x", "y", "z", "first", "second", "third"};
    std::shuffle(names.begin(), names.end(), random.engine());
    for (const std::string& name : names)
      appendField(file.cloud, name,
                  random.integer(name.size() == 1 ? PCLPointField::FLOAT32 : PCLPointField::INT8,
                                 PCLPointField::FLOAT64),
                  name.size() == 1 ? 1 : random.integer(1, 3));
    file.cloud.data.resize(file.cloud.row_step);
    for (std::uint8_t& byte : file.cloud.data) byte = random.integer(0, 255) & 0xBF;  // never NaN
    for (const FileFormat format : {FileFormat::kPcd, FileFormat::kPly})
      EXPECT_EQ(parseCloud(writeToString(file, format), format).cloud.data, file.cloud.data) << seed;
    const CloudFile text = parseCloud(writeToString(file, FileFormat::kCsv), FileFormat::kCsv);
    for (const PCLPointField& field : file.cloud.fields) {
      std::vector<double> values = readColumn(
          text.cloud, field.count > 1 ? field.name + '_' + std::to_string(field.count - 1) : field.name);
      for (double& value : values)
        value = field.datatype == PCLPointField::FLOAT32 ? static_cast<float>(value) : value;
      EXPECT_EQ(values, readColumn(file.cloud, field.name, field.count - 1)) << seed;
    }
  }
}

}  // namespace
}  // namespace pcl::learned::test
