#include "comparison.h"

#include "cloud/distinct_points.h"
#include "preview/splats.h"

namespace pcl::learned {

Picture drawSideBySide(const std::vector<std::pair<std::string, Records>>& scans) {
  constexpr int kWidth = 1120;
  constexpr int kHeight = 900;
  const LocalTransform transform = computeLocalTransform(scans.back().second);
  const View view(Splats(scans.back().second, transform), transform.toLocal(Eigen::Vector3d::Zero()), kWidth,
                  kHeight);
  Picture picture(static_cast<int>(scans.size()) * kWidth / 2, kHeight / 2);
  int left = 0;
  for (const auto& [caption, records] : scans) {
    Picture panel = view.draw(Splats(records, transform), [](std::size_t) { return kSurfaceColor; });
    panel.drawCaption(caption);
    picture.paste(panel, left, 0);
    left += kWidth / 2;
  }
  return picture;
}

}  // namespace pcl::learned
