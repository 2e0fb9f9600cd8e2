#include "preview/surface_views.h"

#include "base/statistics.h"
#include "cloud/columns.h"
#include "cloud/distinct_points.h"
#include "preview/splats.h"

namespace pcl::learned {
namespace {

constexpr int kPanelWidth = 1400;
constexpr int kPanelHeight = 1040;

Color computePatchColor(std::uint32_t label) {
  if (label == 0) return Color::Constant(0.5F);
  const float hue =
      2.4F * static_cast<float>(label);  // the golden angle separates the hues of consecutive labels
  return 0.72F + 0.26F * (hue + Color(0, 2.094F, 4.189F)).cos();
}

/// `depth_bias`, in pixels, moves the curves in front of the surrounding disks.
void drawSkeleton(Picture& picture, const View& view, const LocalTransform& transform,
                  const Skeleton& skeleton, float depth_bias) {
  const auto project_vertex = [&](index_t vertex) -> Eigen::Vector3f {
    return view.project(transform.toLocal(skeleton.vertices[vertex])) - depth_bias * Eigen::Vector3f::UnitZ();
  };
  for (const Indices& curve : skeleton.curves)
    for (std::size_t i = 1; i < curve.size(); ++i)
      picture.drawLine(project_vertex(curve[i - 1]), project_vertex(curve[i]), 2.5F, Color::Constant(0.08F));
  for (const index_t corner : skeleton.corners)
    picture.drawDisk(project_vertex(corner) - Eigen::Vector3f(0, 0, 8), 7, {0, 0}, {0.85F, 0.1F, 0.1F});
}

Picture drawMesh(const View& view, const LocalTransform& transform, const PolygonMesh& mesh) {
  const Records vertices = recordsOf(mesh.cloud);
  const VectorColumn positions = VectorColumn::findPositions(vertices.fields);
  Picture picture = view.makeBlankPicture();
  for (const Vertices& triangle : mesh.polygons) {
    std::array<Eigen::Vector3f, 3> corners;
    for (int i = 0; i < 3; ++i)
      corners[i] = transform.toLocal(positions.read(vertices[triangle.vertices[i]]));
    const Eigen::Vector3f normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalized();
    if (!view.isCulled(corners[0], normal))
      picture.drawTriangle(view.project(corners[0]), view.project(corners[1]), view.project(corners[2]),
                           view.shade(kSurfaceColor, normal));
  }
  return picture;
}

}  // namespace

Picture drawSurfaceViews(const Records& before, const Records& after, const SurfaceAttributes& attributes,
                         const PolygonMesh& mesh, const Eigen::Vector3d& sensor_origin) {
  const LocalTransform transform = computeLocalTransform(after);
  const Splats splats(after, transform);
  const View view(splats, transform.toLocal(sensor_origin), kPanelWidth, kPanelHeight);
  const auto get_surface_color = [](std::size_t) { return kSurfaceColor; };
  Picture picture(kPanelWidth, kPanelHeight);
  const auto add_panel = [&](Picture panel, const char* caption, int column, int row) {
    panel.drawCaption(caption);
    picture.paste(panel, column * kPanelWidth / 2, row * kPanelHeight / 2);
  };
  add_panel(view.draw(Splats(before, transform), get_surface_color), "INPUT", 0, 0);
  add_panel(view.draw(splats,
                      [&](std::size_t record) -> Color {
                        return Color::Constant(0.9F) +
                               attributes.sharpness[record] * Color(0.1F, -0.8F, -0.9F);
                      }),
            "SHARPNESS", 1, 0);
  Picture patches =
      view.draw(splats, [&](std::size_t record) { return computePatchColor(attributes.labels[record]); });
  drawSkeleton(patches, view, transform, attributes.skeleton, 2 * view.toPixels(median(splats.spacing)) + 2);
  add_panel(patches, "PATCHES  CURVES", 0, 1);
  if (mesh.polygons.empty())
    add_panel(view.draw(splats, get_surface_color), "POINTS", 1, 1);
  else
    add_panel(drawMesh(view, transform, mesh), "MESH", 1, 1);
  return picture;
}

}  // namespace pcl::learned
