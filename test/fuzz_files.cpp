// The entry point for libFuzzer. PCL_LEARNED_FUZZ names a file whose extension chooses the parser.
#include <cstdlib>
#include <iostream>
#include <sstream>

#include "io/conversion.h"
#include "io/field_statistics.h"
#include "io/metric_frame.h"

namespace pcl::learned {
namespace {

void checkCondition(bool condition, const char* expectation, const std::string& output) {
  if (condition) return;
  std::cerr << "expected " << expectation << " in the output:\n" << output << '\n';
  std::abort();
}

/// The file must be rejected as `format`, or parse again with the same points.
void checkRoundTrip(CloudFile file, FileFormat format) {
  const Positions expected = samplePositions(file, file.size());
  std::ostringstream out;
  try {
    prepareResult(file, file.cloud.fields.size(), file.size(), format);
    writeCloud(file, format, out);
  } catch (const std::runtime_error&) {
    return;
  }
  const CloudFile reparsed = parseCloud(out.str(), format);
  checkCondition(reparsed.size() == (isLas(format) ? expected.size() : file.size()), "the same point count",
                 out.str());
  if (!getFormatInfo(format).capabilities.is_text || format == FileFormat::kPtx) return;
  const Positions actual = samplePositions(reparsed, reparsed.size());
  // Text has the shortest digits of a float, which as a double is another value.
  const auto is_same = [&](const Eigen::Vector3d& a, const Eigen::Vector3d& b) {
    for (int axis = 0; axis < 3; ++axis)
      if (a[axis] != b[axis] &&
          (getFormatInfo(file.format).capabilities.is_text || static_cast<float>(a[axis]) != b[axis]))
        return false;
    return true;
  };
  checkCondition(std::ranges::equal(actual, expected, is_same), "the same positions", out.str());
}

}  // namespace
}  // namespace pcl::learned

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace pcl::learned;
  constexpr std::size_t kMaxPointCount = 5000;  // a few compressed bytes can hold millions
  static const FileFormat kFormat = getFileFormat(std::getenv("PCL_LEARNED_FUZZ"));
  CloudFile file;
  try {
    file = parseCloud({reinterpret_cast<const char*>(data), size}, kFormat);
    if (file.size() > kMaxPointCount) return 0;
    CloudFile converted = file;
    SharedFrame().addFile(converted, "input");
    restoreFileCoordinates(converted);
  } catch (const std::exception&) {
    return 0;
  }
  for (const FileFormat format :
       std::set{kFormat, FileFormat::kPcd, FileFormat::kPly, FileFormat::kCsv, FileFormat::kLas})
    checkRoundTrip(file, format);
  return 0;
}
