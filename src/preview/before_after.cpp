#include "preview/before_after.h"

#include <Eigen/Geometry>

#include "base/statistics.h"
#include "cloud/columns.h"
#include "cloud/distinct_points.h"
#include "preview/splats.h"

namespace pcl::learned {
namespace {

constexpr int kWidth = 1400;
constexpr int kHeight = 1100;
constexpr int kSectionHeight = 440;
const Color kSectionColor(0.85F, 0.3F, 0.1F);

/// A thin slab perpendicular to the surface.
struct Section {
  Eigen::Vector3f center;
  Eigen::Matrix3f axes;  // rows: along the surface, along its normal, across the slab
  float half_length;
  float half_thickness;

  bool contains(const Eigen::Vector3f& point) const {
    return ((axes * (point - center)).array().abs() <
            Eigen::Array3f(half_length, half_length / 3, half_thickness))
        .all();
  }
};

/// Returns the visible candidate section that best shows the displacement along the normals.
Section selectSection(const Splats& splats, const View& view, const Points& displacements) {
  constexpr std::size_t kCandidateCount = 100;
  constexpr float kHalfLength = 24;    // point spacings
  constexpr float kHalfThickness = 2;  // point spacings
  // A surface that is oblique to the slab looks thick, so its points lower the score.
  constexpr float kMaxNormalCosine = 0.1F;   // between a normal and the slab's axis
  constexpr float kObliquePointScore = -4;   // relative to that of another point
  constexpr float kMaxAlignmentScore = 300;  // points
  const auto& [points, normals] = splats.disks;
  const float median_spacing = median(splats.spacing);
  Section best{};
  float best_score = std::numeric_limits<float>::lowest();
  for (const std::uint32_t i : selectScatteredSample(points.size(), kCandidateCount)) {
    const float spacing = std::clamp(splats.spacing[i], median_spacing, 2 * median_spacing);
    Section section{points[i], {}, kHalfLength * spacing, kHalfThickness * spacing};
    const Eigen::Vector3f tangent = normals[i].unitOrthogonal();
    section.axes << tangent.transpose(), normals[i].transpose(), tangent.cross(normals[i]).transpose();
    std::vector<float> heights;
    float alignment_score = 0;
    for (std::size_t j = 0; j < points.size() && !view.isCulled(points[i], normals[i]); ++j) {
      if (!section.contains(points[j])) continue;
      heights.push_back(std::abs(displacements[j].dot(normals[j])));
      alignment_score +=
          std::abs(section.axes.row(2).dot(normals[j])) < kMaxNormalCosine ? 1 : kObliquePointScore;
    }
    const float score = median(heights) * std::min(alignment_score, kMaxAlignmentScore);
    if (score > best_score) std::tie(best, best_score) = std::pair{section, score};
  }
  return best;
}

}  // namespace

Picture drawBeforeAndAfter(const Records& before, const Records& after, const Indices& removed,
                           const Eigen::Vector3d& sensor_origin) {
  const LocalTransform transform = computeLocalTransform(after);
  Splats cleaned(after, transform);
  IndexList input_indices;  // for each record of `after`, its index in `before`
  for (std::size_t i = 0, removed_count = 0; i < before.size(); ++i)
    if (removed_count < removed.size() && static_cast<std::size_t>(removed[removed_count]) == i)
      ++removed_count;
    else
      input_indices.push_back(i);
  cleaned.sources = gather(input_indices, cleaned.sources);
  const View view(cleaned, transform.toLocal(sensor_origin), kWidth, kHeight);
  const VectorColumn positions = VectorColumn::findPositions(before.fields);
  Points displacements;
  for (std::size_t i = 0; i < cleaned.sources.size(); ++i)
    displacements.push_back(cleaned.disks.positions[i] -
                            transform.toLocal(positions.read(before[cleaned.sources[i]])));
  const Section section = selectSection(cleaned, view, displacements);
  std::vector<bool> in_section(before.size());
  for (std::size_t i = 0; i < displacements.size(); ++i)
    in_section[cleaned.sources[i]] = section.contains(cleaned.disks.positions[i]);

  Picture picture(kWidth, (kHeight + kSectionHeight) / 2);
  const auto draw_side = [&](const Splats& splats, const char* caption, int left) {
    Picture overview = view.draw(
        splats, [&](std::size_t record) { return in_section[record] ? kSectionColor : kSurfaceColor; });
    overview.drawCaption(caption);
    picture.paste(overview, left, 0);
    Picture slice(kWidth, kSectionHeight);
    for (std::size_t i = 0; i < splats.sources.size(); ++i) {
      if (!in_section[splats.sources[i]]) continue;
      const Eigen::Vector3f position =
          section.axes * (splats.disks.positions[i] - section.center) / section.half_length;
      slice.drawDisk(0.46F * kWidth * position + Eigen::Vector3f(kWidth, kSectionHeight, 0) / 2, 4, {0, 0},
                     kSectionColor);
    }
    slice.drawCaption("SECTION");
    picture.paste(slice, left, kHeight / 2);
  };
  draw_side(Splats(before, transform), "BEFORE", 0);
  draw_side(cleaned, "AFTER", kWidth / 2);
  return picture;
}

}  // namespace pcl::learned
