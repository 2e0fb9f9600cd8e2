// Usage: pcl_learned_fuzz_seeds FORMAT DIRECTORY. For las and laz, writes the fuzzer's first inputs.
#include <format>
#include <fstream>

#include "io/cloud_file.h"
#include "las_bytes.h"

// NOLINTNEXTLINE(bugprone-exception-escape): a failure should stop the fuzzing script
int main(int argc, char** argv) {
  using namespace pcl::learned;
  using namespace pcl::learned::test;
  if (argc != 3) return 2;
  const FileFormat format = getFileFormat(std::string("seed.") + argv[1]);
  if (!isLas(format)) return 0;
  const Points points = {{0, 0, 0}, {1, 2, 3}, {-4, 5, 0.5F}, {4, 4, 4}};
  for (const auto& [minor, point_format] :
       {std::pair<char, char>{2, 0}, {2, 3}, {3, 1}, {3, 5}, {4, 6}, {4, 8}, {4, 10}, {5, 7}}) {
    if (format == FileFormat::kLaz && (point_format == 5 || point_format == 10)) continue;
    LasBytes las{minor, point_format, 6};
    las.records = {
        minor < 4 ? makeGeoKeyRecord({{1024, 1}, {3072, 2992}, {4099, 9001}}) : makeWktRecord(kGeographicWkt),
        makeVlr("LASF_Spec", 4, makeExtraBytesDescriptor("range", 9))};
    las.offset = {9, 45, 100};
    if (minor >= 4) las.extended = {makeVlr("vendor", 1, "notes", true)};
    std::ofstream out(std::format("{}/seed-{}-{}", argv[2], +minor, +point_format), std::ios::binary);
    writeCloud(parseCloud(las.encode(points), FileFormat::kLas), format, out);
  }
}
