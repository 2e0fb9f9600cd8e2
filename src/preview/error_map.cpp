#include "preview/error_map.h"

#include <format>

#include "base/statistics.h"
#include "cloud/distinct_points.h"
#include "preview/splats.h"

namespace pcl::learned {
namespace {

constexpr int kMapWidth = 2000;
constexpr int kMapHeight = 1500;
constexpr int kScaleHeight = 160;

Color interpolateColor(float fraction) {
  const std::array<Color, 5> stops = {Color(0.2F, 0.3F, 0.8F), Color(0.2F, 0.75F, 0.85F),
                                      Color(0.55F, 0.85F, 0.35F), Color(1, 0.8F, 0.15F),
                                      Color(0.85F, 0.1F, 0.1F)};
  constexpr float kMaxFraction = 0.9999F;  // stays in the last interval
  const float position = std::min(fraction, kMaxFraction) * (stops.size() - 1);
  const auto lower = static_cast<std::size_t>(position);
  return stops[lower] + (position - static_cast<float>(lower)) * (stops[lower + 1] - stops[lower]);
}

float computeScaleMax(std::vector<float> errors) {
  constexpr double kScaleQuantile = 0.99;
  std::erase_if(errors, [](float error) { return !std::isfinite(error); });
  const float percentile = quantile(std::move(errors), kScaleQuantile);
  if (!std::isnormal(percentile)) return 1;
  const float power = std::pow(10.F, std::floor(std::log10(percentile)));
  return power * std::ceil(percentile / power);
}

Picture drawColorScale(float scale_max) {
  constexpr int kMargin = 200;
  constexpr int kLength = kMapWidth - 2 * kMargin;
  constexpr int kIntervalCount = 4;
  // In pixels.
  constexpr int kBarTop = 10;
  constexpr int kBarBottom = 60;
  constexpr int kTickWidth = 2;
  constexpr int kTickBottom = 76;
  constexpr int kLabelTop = 90;
  Picture scale(kMapWidth, kScaleHeight);
  for (int x = 0; x <= kLength; ++x)
    for (int y = kBarTop; y < (x % (kLength / kIntervalCount) < kTickWidth ? kTickBottom : kBarBottom); ++y)
      scale.drawPixel(kMargin + x, y, 0,
                      y < kBarBottom ? interpolateColor(static_cast<float>(x) / kLength) : Color::Zero());
  for (int tick = 0; tick <= kIntervalCount; ++tick) {
    const std::string label = std::format("{:.3G}", scale_max * static_cast<float>(tick) / kIntervalCount);
    const int label_width = static_cast<int>(label.size()) * Picture::kGlyphWidth;
    scale.drawText(label, kMargin + tick * kLength / kIntervalCount - label_width / 2, kLabelTop);
  }
  return scale;
}

}  // namespace

Picture drawErrorMap(const Records& records, const std::vector<float>& errors, float scale_max,
                     const Eigen::Vector3d& sensor_origin) {
  if (scale_max == 0) scale_max = computeScaleMax(errors);
  const LocalTransform transform = computeLocalTransform(records);
  const Splats splats(records, transform);
  const View view(splats, transform.toLocal(sensor_origin), kMapWidth, kMapHeight);
  Picture map =
      view.draw(splats, [&](std::size_t record) { return interpolateColor(errors[record] / scale_max); });
  map.drawCaption("ERROR");
  Picture picture(kMapWidth / 2, (kMapHeight + kScaleHeight) / 2);
  picture.paste(map, 0, 0);
  picture.paste(drawColorScale(scale_max), 0, kMapHeight / 2);
  return picture;
}

}  // namespace pcl::learned
