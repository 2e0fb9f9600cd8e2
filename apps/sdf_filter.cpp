#include <pcl/filters/sdf_learned_filter.h>

#include "launch.h"
#include "option_flags.h"
#include "preview/before_after.h"
#include "tiled_command.h"

int main(int argc, char** argv) try {
  using namespace pcl::learned;
  FilterOptions options;
  Command command("pcl_sdf_filter",
                  "Removes noise from a point cloud and preserves its edges. No option is required.\n"
                  "The order of the points and all other fields are unchanged.",
                  options);
  addOptionFlags(command.getParser(), options);
  command.getParser().footer("Example:\n  pcl_sdf_filter scan.pcd clean.pcd --preview clean.png");
  const std::unique_ptr<Ranks> ranks = joinRanks({argv + 1, argv + argc});
  TiledCommand tiles(command, options, *ranks);

  const auto filter_in_memory = [&](CloudFile& file) {
    const auto input = std::make_shared<const pcl::PCLPointCloud2>(std::move(file.cloud));
    InMemoryFilter filter(tiles);
    filter.setOptions(command.makeJobOptions(options, file));
    filter.setKeepOrganized(input->height > 1);
    filter.setSensorOrigin(command.getSensorOrigin(file));
    filter.setInputCloud(input);
    filter.filter(file.cloud);
    command.storeReport(filter);
    if (!command.getPreviewPath().empty()) {
      const pcl::Indices& removed = *filter.getRemovedIndices();
      const Picture picture = drawBeforeAndAfter(recordsOf(*input), recordsOf(file.cloud),
                                                 filter.getKeepOrganized() ? pcl::Indices() : removed,
                                                 command.getSensorOrigin(file));
      command.addPendingOutput(command.getPreviewPath(),
                               [picture](std::ostream& out) { picture.writePng(out); });
    }
  };
  return command.run(argc, argv, filter_in_memory, &tiles);
} catch (const std::exception& error) {
  std::cerr << std::string("pcl_sdf_filter: ") + error.what() + '\n';
  return 1;
}
