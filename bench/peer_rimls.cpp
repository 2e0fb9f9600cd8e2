#include "peer_rimls.h"

#include <unistd.h>

#include "io/points_file.h"
#include "metrics/programs.h"

namespace pcl::learned {

TimedPoints runRimls(const Points& points, double scale, double normal_sigma) {
  const std::string file =
      std::filesystem::temp_directory_path() / ("pcl_learned_rimls_" + std::to_string(getpid()) + ".ply");
  writePoints(file, points);
  const double seconds =
      runProgram({PCL_LEARNED_RIMLS, file, file, std::to_string(scale), "20", std::to_string(normal_sigma)})
          .seconds;
  Points result = toPoints(readCloud(file).cloud);
  std::filesystem::remove(file);

  for (std::size_t i = 0; i < points.size(); ++i)
    if (!result.at(i).allFinite()) result[i] = points[i];
  return {result, seconds};
}

}  // namespace pcl::learned
