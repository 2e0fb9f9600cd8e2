#include <pcl/surface/mls2_sharp_surface.h>

#include "command.h"
#include "io/mesh_files.h"
#include "io/ply.h"
#include "option_flags.h"
#include "preview/surface_views.h"

// NOLINTNEXTLINE(bugprone-exception-escape): only a mistake in the option names below could throw
int main(int argc, char** argv) {
  using namespace pcl::learned;
  SurfaceOptions options;
  Command command(
      "pcl_mls2_surface",
      "Reconstructs a noisy cloud's surface with its sharp edges. It keeps every field, and adds\n"
      "normals, curvature, sharpness (1 on a crease) and label (the patch; 0 on a crease).",
      options);
  std::filesystem::path skeleton_path;
  std::filesystem::path mesh_path;
  command.addOutputFlag("--skeleton", skeleton_path, ".obj", "Also write the feature curves");
  command.addOutputFlag("--mesh", mesh_path, ".ply",
                        "Also write a mesh whose edges follow the feature curves");
  CLI::App& parser = command.getParser();
  addOptionFlags(parser, options);
  constexpr int kMaxUpsamplingFactor = 1000;  // rejects a point count that is mistaken for a factor
  parser.get_option("--upsample")->check(CLI::Range(1, kMaxUpsamplingFactor).description(""));
  parser.footer(
      "Example:\n"
      "  pcl_mls2_surface part.ply sharp.ply --skeleton edges.obj --mesh mesh.ply --preview part.png");

  return command.run(argc, argv, [&](CloudFile& file) {
    const auto input = std::make_shared<const pcl::PCLPointCloud2>(std::move(file.cloud));
    pcl::MLS2SharpSurface<pcl::PCLPointCloud2> surface;
    surface.setOptions(command.makeJobOptions(options, file));
    surface.setSensorOrigin(command.getSensorOrigin(file));
    surface.setInputCloud(input);
    surface.process(file.cloud);
    pcl::PolygonMesh mesh;
    if (!mesh_path.empty()) surface.getMesh(mesh);
    command.storeReport(surface);
    command.addToReport("curves", surface.getSkeleton().curves.size());
    command.addToReport("corners", surface.getSkeleton().corners.size());
    command.addToReport("patches", surface.getPatches().size());
    if (!skeleton_path.empty())
      command.addPendingOutput(
          skeleton_path, [skeleton = surface.getSkeleton(), frame = file.metric_frame](std::ostream& out) {
            writeSkeleton(skeleton, frame.get(), out);
          });

    if (!command.getPreviewPath().empty()) {
      const Picture picture =
          drawSurfaceViews(recordsOf(*input), recordsOf(file.cloud),
                           {surface.getSharpness(), surface.getLabels(), surface.getSkeleton()}, mesh,
                           command.getSensorOrigin(file));
      command.addPendingOutput(command.getPreviewPath(),
                               [picture](std::ostream& out) { picture.writePng(out); });
    }
    if (!mesh_path.empty())
      command.addPendingOutput(
          mesh_path, [mesh_file = makeMeshFile(mesh, file)](std::ostream& out) { writePly(mesh_file, out); });
  });
}
