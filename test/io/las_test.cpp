#include <format>
#include <ranges>

#include "cloud/columns.h"
#include "cloud/field_types.h"
#include "commands.h"
#include "io/laz.h"
#include "las_bytes.h"

namespace pcl::learned::test {
namespace {

std::string markAsModified(const std::string& bytes) {
  return test::markAsModified(bytes, PCL_LEARNED_VERSION);
}

std::string convertBytes(const std::string& bytes, FileFormat from, FileFormat to,
                         std::string* notes = nullptr) {
  return writeToString(parseCloud(bytes, from), to, notes);
}

double readFieldValue(const CloudFile& file, const std::string& name, std::size_t record = 0) {
  const PCLPointField& field = file.cloud.fields.at(getFieldIndex(file.cloud, name));
  return loadAsDouble(recordsOf(file.cloud)[record] + field.offset, field.datatype);
}

Points makeSpherePoints(std::size_t count) {
  Random random{1};
  return sampleRandomly(makeSphere(), count, random);
}

TEST(Las, EveryVersionAndPointFormatRoundTripsExactly) {
  for (const auto& [minor, last_format] : {std::pair<char, char>{2, 3}, {3, 5}, {4, 10}, {5, 10}}) {
    for (char format = 0; format <= last_format; ++format) {
      for (const std::size_t count : {0, 300}) {
        LasBytes las{minor, format, 7};
        las.records.push_back(makeVlr(
            "LASF_Spec", 4, makeExtraBytesDescriptor("intensity", 3) + makeExtraBytesDescriptor("pair", 11)));
        if (minor >= 4) las.extended.push_back(makeVlr("vendor", 1, "notes", true));
        if (minor >= 3) las.extended.push_back(makeVlr("LASF_Spec", 65535, "waves", true));
        const std::string bytes = las.encode(makeSpherePoints(count));
        EXPECT_TRUE(convertBytes(bytes, FileFormat::kLas, FileFormat::kLas) == markAsModified(bytes))
            << +minor << ' ' << +format;
      }
    }
  }
}

TEST(Las, FieldOffsetsMatchTheSpecification) {
  for (const char format : {3, 8}) {
    const std::string bytes = LasBytes{4, format}.encode({{1.5F, -2, 0.25F}});
    const std::string record = bytes.substr(readAt<std::uint32_t>(bytes, 96));
    const CloudFile file = parseCloud(bytes, FileFormat::kLas);
    const bool is_legacy = format == 3;
    EXPECT_EQ(readFieldValue(file, "y"), 4999998);
    EXPECT_EQ(readFieldValue(file, "intensity"), readAt<std::uint16_t>(record, 12));
    EXPECT_EQ(readFieldValue(file, "number_of_returns"),
              is_legacy ? record[14] >> 3 & 7 : record[14] >> 4 & 15);
    EXPECT_EQ(readFieldValue(file, "classification"), is_legacy ? record[15] & 31 : record[16] & 255);
    EXPECT_EQ(readFieldValue(file, "point_source_id"), readAt<std::uint16_t>(record, is_legacy ? 18 : 20));
    EXPECT_EQ(readFieldValue(file, "blue"), readAt<std::uint16_t>(record, is_legacy ? 32 : 34));
  }
}

TEST(Las, CompressionIsLosslessOrRejectedWithAdvice) {
  if (!isFormatAvailable(FileFormat::kLaz)) {
    EXPECT_CONTAINS(captureErrorMessage([] { getFileFormat("tile.LAZ"); }), "conda-forge");
    return;
  }
  for (const auto& [format, count] :
       {std::pair<char, int>{0, 50001}, {1, 0}, {2, 1}, {3, 500}, {6, 50001}, {7, 1}, {7, 500}, {8, 500}}) {
    LasBytes las{4, format, 3};
    las.extended.push_back(makeVlr("vendor", 1, "notes", true));
    const std::string bytes = las.encode(makeSpherePoints(count));
    const std::string compressed = convertBytes(bytes, FileFormat::kLas, FileFormat::kLaz);
    EXPECT_TRUE(convertBytes(compressed, FileFormat::kLaz, FileFormat::kLas) == markAsModified(bytes))
        << +format << ' ' << count;
    if (count > 0) {
      EXPECT_CONTAINS(captureErrorMessage([&] {
                        parseCloud(compressed.substr(0, compressed.size() - 90), FileFormat::kLaz);
                      }),
                      "truncated");
    }
  }
  EXPECT_CONTAINS(captureErrorMessage(
                      [] { convertBytes(LasBytes{4, 9}.encode({}), FileFormat::kLas, FileFormat::kLaz); }),
                  "use .las");
}

TEST(Las, AStaleIndexIsOmittedAndReported) {
  LasBytes indexed;
  indexed.records.insert(indexed.records.begin(), makeVlr("copc", 1, std::string(160, 'x')));
  indexed.extended = {makeVlr("copc", 1000, std::string(32, 'x'), true)};
  std::string notes;
  EXPECT_TRUE(convertBytes(indexed.encode(makeSpherePoints(9)), FileFormat::kLas, FileFormat::kLas, &notes) ==
              markAsModified(LasBytes().encode(makeSpherePoints(9))));
  EXPECT_CONTAINS(notes, "COPC index");
}

TEST(Las, OtherFormatsBecomeLasAndBack) {
  std::string notes;
  const std::string bytes = convertBytes(
      "x,y,z,intensity,red,green,blue,classification,height\n500000.1234,5000000,7,0.5,1,2,255,6,1.5\n"
      "nan,0,0,0,0,0,0,0,0\n500900,5000000,7,1,0,0,0,2,2.5\n",
      FileFormat::kCsv, FileFormat::kLas, &notes);
  EXPECT_CONTAINS(notes, "1 non-finite points");
  const CloudFile file = parseCloud(bytes, FileFormat::kLas);
  EXPECT_EQ(bytes[104], 7);
  EXPECT_EQ(file.size(), 2U);
  EXPECT_NEAR(readFieldValue(file, "x"), 500000.1234, 1e-6);
  for (const auto& [name, value] : {std::pair{"input_intensity", 0.5},
                                    {"intensity", 32768},
                                    {"blue", 255 * 256},
                                    {"classification", 6},
                                    {"height", 1.5},
                                    {"return_number", 1}})
    EXPECT_EQ(readFieldValue(file, name), value) << name;
  const std::string table = writeToString(file, FileFormat::kPly, &notes);
  EXPECT_CONTAINS(notes, "coordinate system");
  EXPECT_EQ(parseCloud(convertBytes(table, FileFormat::kPly, FileFormat::kLas), FileFormat::kLas).cloud.data,
            file.cloud.data);
}

TEST(Las, CorruptionIsReportedAndNeverCrashes) {
  const std::string intact = LasBytes().encode(makeSpherePoints(20));
  const auto get_error_with = [&](std::size_t offset, auto value) {
    std::string bytes = intact;
    writeAt(bytes, offset, value);
    return captureErrorMessage([&] { parseCloud(bytes, FileFormat::kLas); });
  };
  EXPECT_CONTAINS(get_error_with(0, 'X'), "LASF");
  EXPECT_CONTAINS(get_error_with(25, char{9}), "LAS 1.9");
  EXPECT_CONTAINS(get_error_with(104, char{11}), "point format must be from 0 to 10, got 11");
  EXPECT_CONTAINS(get_error_with(105, char{29}), "too short");
  EXPECT_CONTAINS(get_error_with(139, 0.0), "scales");
  EXPECT_CONTAINS(get_error_with(247, 21L), "truncated");
  EXPECT_CONTAINS(get_error_with(247, 19L), "more data");
  EXPECT_CONTAINS(get_error_with(247, 1L << 60), "limit");
  Random random{3};
  for (int round = 0; round < 3000; ++round) {
    std::string bytes = intact;
    for (int changes = 0; changes < 3; ++changes)
      bytes[random.index(440)] = static_cast<char>(random.engine()());
    if (captureErrorMessage([&] { parseCloud(bytes, FileFormat::kLas); }) != "no error") continue;
    ASSERT_EQ(parseCloud(convertBytes(bytes, FileFormat::kLas, FileFormat::kLas), FileFormat::kLas).size(),
              parseCloud(bytes, FileFormat::kLas).size());
  }
}

TEST(Las, Version13WithTheHeaderOf12IsReadAndRepaired) {
  std::string bytes = LasBytes{2, 3}.encode(makeSpherePoints(50));
  bytes[25] = 3;
  EXPECT_TRUE(convertBytes(bytes, FileFormat::kLas, FileFormat::kLas) ==
              markAsModified(LasBytes{3, 3}.encode(makeSpherePoints(50))));
}

TEST(Laz, APointCountBelowTheDataIsRejected) {
  if (!isFormatAvailable(FileFormat::kLaz)) GTEST_SKIP() << kLazUnavailableMessage;
  for (const char format : {1, 6}) {
    const std::string intact =
        convertBytes(LasBytes{4, format}.encode(makeSpherePoints(50100)), FileFormat::kLas, FileFormat::kLaz);
    for (const std::uint32_t count : {0, 100, 50000, 50099}) {
      std::string bytes = intact;
      writeAt<std::uint32_t>(bytes, 107, format < 6 ? count : 0);
      writeAt<std::uint64_t>(bytes, 247, count);
      EXPECT_CONTAINS(captureErrorMessage([&] { parseCloud(bytes, FileFormat::kLaz); }),
                      count % 50000 == 0 || count == 100 ? "more data" : "corrupt")
          << +format << ' ' << count;
    }
  }
}

TEST(Laz, AFlippedBitNeverCrashesAndIsAlmostAlwaysRejected) {
  if (!isFormatAvailable(FileFormat::kLaz)) GTEST_SKIP() << kLazUnavailableMessage;
  constexpr int kTrialCount = 60;
  Random random{5};
  for (const char format : {3, 6, 8}) {
    const CloudFile original =
        parseCloud(LasBytes{4, format, 2}.encode(makeSpherePoints(600)), FileFormat::kLas);
    const std::string intact = writeToString(original, FileFormat::kLaz);
    const std::size_t start = readAt<std::uint32_t>(intact, 96);
    int undetected_count = 0;
    for (int trial = 0; trial < kTrialCount; ++trial) {
      std::string bytes = intact;
      char& byte = bytes[start + random.index(bytes.size() - start)];
      byte = static_cast<char>(byte ^ 1 << random.index(8));
      captureErrorMessage([&] {
        undetected_count += parseCloud(bytes, FileFormat::kLaz).cloud.data != original.cloud.data ? 1 : 0;
      });
    }
    // Some bits are stored as they are, and without a checksum a change to those is another valid file.
    EXPECT_LT(undetected_count, kTrialCount / 3) << +format;
  }
}

class LasCommands : public Commands {
 protected:
  Points readPoints(const std::string& name) {
    return readDoublePoints(readCloud(files_ / name).cloud, LasBytes::kOffset);
  }
};

TEST_F(LasCommands, FilterLeavesAQuarterOfAPlanesErrorAndChangesOnlyPositionsAndBounds) {
  Random random{1};
  TriangleMesh field = transformMesh(makeUnitSquare(), Eigen::Affine3f(Eigen::Scaling(25.F)));
  const LasBytes las{2, 3, 2};
  const std::string before = las.encode(addGaussianNoise(sampleRandomly(field, 10000, random), 0.1F, random));
  files_.write("in.las", before);
  ASSERT_TRUE(runCommand("pcl_sdf_filter in.las out.las")) << logs_.read("err");
  const Surface truth(transformMesh(field, Eigen::Affine3f(Eigen::Scaling(2.F))));
  EXPECT_LT(std::sqrt(computeMeanSquaredDistance(readPoints("out.las"), truth)), 0.025);
  EXPECT_TRUE(files_.read("out.las") == markAsModified(las.encode(readPoints("out.las"))));

  ASSERT_TRUE(runCommand("pcl_sdf_filter in.las held.las --max-move 0.003"));
  EXPECT_NEAR(computeMaxDifference(readPoints("held.las"), readPoints("in.las")), 0.0027, 0.0003);
}

TEST_F(LasCommands, WithheldPointsAndNoiseClassesNeitherMoveNorActAsNeighbors) {
  Random random{1};
  const TriangleMesh field = transformMesh(makeUnitSquare(), Eigen::Affine3f(Eigen::Scaling(15.F)));
  const Points ground = addGaussianNoise(sampleRandomly(field, 3000, random), 0.03F, random);
  Points all = ground;
  all.append_range(transformPoints(sampleRandomly(field, 1500, random),
                                   Eigen::Affine3f(Eigen::Translation3f(0, 0, 0.1F))));
  all.push_back(ground[0]);
  for (const char format : {1, 6}) {
    const LasBytes las{4, format};
    std::string bytes = las.encode(all);
    for (std::size_t i = ground.size(); i < all.size(); ++i) {
      char* record = &bytes[readAt<std::uint32_t>(bytes, 96) + i * las.getRecordSize()];
      record[format < 6 ? 15 : 16] = std::array<char, 3>{2, 7, 18}[i % 3];
      if (i % 3 == 0) record[15] = static_cast<char>(record[15] | (format < 6 ? 0x80 : 4));
    }
    files_.write("all.las", bytes);
    files_.write("ground.las", las.encode(ground));
    files_.write("none.las", las.encode({}));
    files_.write("all.csv", convertBytes(bytes, FileFormat::kLas, FileFormat::kCsv));
    for (const auto& [program, arguments, output] :
         {std::array<std::string, 3>{"pcl_sdf_filter", "all.las out.las", "out.las"},
          {"pcl_sdf_filter", "all.csv out.csv", "out.csv"},
          {"pcl_sdf_filter", "--survey all.las none.las tiled", "tiled/all.las"},
          {"pcl_mls2_surface", "all.las out.las", "out.las"}}) {
      SCOPED_TRACE(std::format("{} {}", program, arguments));
      ASSERT_TRUE(runCommand(program + " ground.las expected.las"));
      ASSERT_TRUE(runCommand(std::format("{} {}", program, arguments))) << logs_.read("err");
      Points expected = readPoints("expected.las");
      expected.append_range(readPoints("all.las") | std::views::drop(ground.size()));
      const Points actual = readPoints(output);
      EXPECT_LT(computeMaxDifference(actual, expected), 0.002);  // one step of the file's scale on each axis
      EXPECT_TRUE(std::equal(actual.begin() + std::ssize(ground), actual.end(),
                             expected.begin() + std::ssize(ground)));
    }
  }
}

TEST_F(LasCommands, CorruptLazIsReportedAndKeptAndTheBatchContinues) {
  if (!isFormatAvailable(FileFormat::kLaz)) GTEST_SKIP() << kLazUnavailableMessage;
  const std::string intact =
      convertBytes(LasBytes().encode(makeSpherePoints(600)), FileFormat::kLas, FileFormat::kLaz);
  std::string flipped = intact;
  flipped[readAt<std::uint32_t>(intact, 96) + 120] ^= 1;
  std::string uncounted = intact;
  writeAt<std::uint64_t>(uncounted, 247, 0);
  files_.write("flipped.laz", flipped);
  files_.write("uncounted.laz", uncounted);
  files_.write("intact.laz", intact);
  EXPECT_FALSE(runCommand("pcl_sdf_filter flipped.laz uncounted.laz intact.laz clean"));
  EXPECT_CONTAINS(logs_.read("err"), "'flipped.laz': the compressed points are truncated or corrupt");
  EXPECT_CONTAINS(logs_.read("err"), "2 of 3");
  EXPECT_EQ(readPoints("clean/intact.laz").size(), 600U);
  EXPECT_FALSE(runCommand("pcl_sdf_filter uncounted.laz uncounted.laz"));
  EXPECT_TRUE(files_.read("uncounted.laz") == uncounted);
}

TEST_F(LasCommands, PlainLazNeverGetsACopcName) {
  if (!isFormatAvailable(FileFormat::kLaz)) GTEST_SKIP() << kLazUnavailableMessage;
  files_.write("a.copc.laz",
               convertBytes(LasBytes().encode(makeSpherePoints(50)), FileFormat::kLas, FileFormat::kLaz));
  for (const std::string program : {"pcl_sdf_filter", "pcl_mls2_surface"}) {
    EXPECT_FALSE(runCommand(program + " a.copc.laz b.COPC.laz"));
    EXPECT_CONTAINS(logs_.read("err"), "COPC is not supported");
  }
  EXPECT_EQ(files_.countFiles(), 1);
  ASSERT_TRUE(runCommand("pcl_sdf_filter a.copc.laz clean/"));
  EXPECT_EQ(readPoints("clean/a.laz").size(), 50U);
}

TEST_F(LasCommands, UpsampledPointsAreFlaggedAsSynthetic) {
  const Points box = makeNoisyBox(2000).points;
  writePoints(files_ / "in.pcd", box);
  ASSERT_TRUE(runCommand("pcl_sdf_filter in.pcd in.las"));
  for (const std::string input : {"in.pcd", "in.las"}) {
    ASSERT_TRUE(runCommand("pcl_mls2_surface --upsample 2 " + input + " out.las")) << logs_.read("err");
    std::vector<double> expected(box.size(), 0);
    expected.resize(2 * box.size(), 1);
    EXPECT_EQ(readColumn(readCloud(files_ / "out.las").cloud, "classification_flags"), expected) << input;
  }
}

TEST_F(LasCommands, PdalsNormalsAreReplacedInPlace) {
  LasBytes las{4, 6, 12};
  las.records.push_back(makeVlr("LASF_Spec", 4,
                                makeExtraBytesDescriptor("NormalX", 9) +
                                    makeExtraBytesDescriptor("NormalY", 9) +
                                    makeExtraBytesDescriptor("NormalZ", 9)));
  std::string bytes = las.encode(NoisySample(makeUnitSquare(), 1000, 0.2F).points);
  for (std::size_t end = bytes.size(); end > readAt<std::uint32_t>(bytes, 96); end -= las.getRecordSize())
    writeAt(bytes, end - 12, std::array<float, 3>{0.6F, 0, -0.8F});
  files_.write("in.las", bytes);
  ASSERT_TRUE(runCommand("pcl_sdf_filter in.las out.las --normals"));
  const CloudFile result = readCloud(files_ / "out.las");
  EXPECT_EQ(findField(result.cloud.fields, "normal_z"), nullptr);
  EXPECT_LT(std::ranges::max(readColumn(result.cloud, "NormalZ")), -0.95);
  ASSERT_TRUE(runCommand("pcl_sdf_filter out.las out.pcd"));
  EXPECT_CONTAINS(getFieldsList(readCloud(files_ / "out.pcd").cloud), "normal_x normal_y normal_z");
}

TEST_F(LasCommands, SurfaceAddsItsFieldsAsExtraBytes) {
  LasBytes las{2, 1, 3};
  las.records.push_back(makeVlr("LASF_Spec", 4, makeExtraBytesDescriptor("label", 1)));
  files_.write("in.las", las.encode(makeNoisyBox(6000).points));
  const std::string output = isFormatAvailable(FileFormat::kLaz) ? "out.laz" : "out.las";
  ASSERT_TRUE(runCommand("pcl_mls2_surface in.las " + output)) << logs_.read("err");
  const CloudFile before = readCloud(files_ / "in.las");
  const CloudFile after = readCloud(files_ / output);
  EXPECT_CONTAINS(getFieldsList(after.cloud),
                  "gps_time input_label extra_2 normal_x normal_y normal_z curvature sharpness label");
  EXPECT_EQ(files_.read(output)[25], 4);
  double max_label = 0;
  for (std::size_t i = 0; i < before.size(); ++i) {
    ASSERT_TRUE(std::equal(recordsOf(before.cloud)[i] + 24,
                           recordsOf(before.cloud)[i] + before.cloud.point_step,
                           recordsOf(after.cloud)[i] + 24));
    max_label = std::max(max_label, readFieldValue(after, "label", i));
  }
  EXPECT_EQ(max_label, 6);
}

}  // namespace
}  // namespace pcl::learned::test
