#include <nlohmann/json.hpp>

#include <cstdio>
#include <print>

#include "base/atomic_file_writer.h"
#include "base/control_characters.h"
#include "base/parallel.h"
#include "metrics/evaluation.h"
#include "option_flags.h"
#include "preview/error_map.h"

namespace pcl::learned {
namespace {

void printTable(const std::vector<Measure>& measures) {
  constexpr int kCountDigits = 12;
  constexpr int kMeasureDigits = 5;
  for (const auto& [name, value, convention] : measures)
    std::println("{:<20} {:12.{}g}  {}", name, value, name == "points" ? kCountDigits : kMeasureDigits,
                 convention);
}

void printJson(const std::vector<Measure>& measures) {
  nlohmann::ordered_json report;
  for (const Measure& measure : measures) report[measure.name] = measure.value;
  report["points"] = report["points"].get<std::uint64_t>();
  for (const Measure& measure : measures) report["conventions"][measure.name] = measure.convention;
  std::puts(report.dump().c_str());
}

}  // namespace
}  // namespace pcl::learned

int main(int argc, char** argv) try {
  using namespace pcl::learned;
  EvaluationSettings settings;
  std::filesystem::path map_path;
  float color_scale_max = 0;
  unsigned thread_count = 0;
  bool json = false;
  const auto positive_length = CLI::Range(1e-30, 1e30).description("D");  // representable as a float
  CLI::App app("Scores a cloud against a reference cloud, a reference mesh, or both.", "pcl_learned_eval");
  app.add_option("CLOUD", settings.cloud, "The cloud to score")->required();
  app.add_option("REFERENCE", settings.references, "A cloud, a mesh, or one of each, aligned with it")
      ->required()
      ->expected(1, 2);
  app.add_flag("--json", json, "Print one JSON object instead of a table");
  app.add_flag("--unit-sphere", settings.unit_sphere,
               "Scale so that the reference fits the unit sphere, as papers do");
  addFileFlag(app, "--map,--preview", map_path, ".png", "Render each point's error");
  app.add_option("--map-top", color_scale_max, "Maximum of the color scale, to make two maps comparable")
      ->check(positive_length);
  app.add_option("--skeleton", settings.skeleton, "Score these curves, not the cloud's edge points")
      ->type_name("FILE.obj");
  app.add_option("--edge-sharpness", settings.edge_sharpness, "Minimum sharpness of an edge point")
      ->check(CLI::Range(0.0, 1.0))
      ->capture_default_str();
  app.add_option("--edge-degrees", settings.crease_degrees, "Minimum angle of a crease in the mesh")
      ->check(CLI::Range(1.0, 180.0))
      ->capture_default_str();
  app.add_option("--edge-tolerance", settings.edge_tolerance,
                 "Maximum distance of a match, in the cloud's units. Default: its spacing")
      ->check(positive_length);
  app.add_option("--threads", thread_count, "Thread count. Default: all cores");
  app.footer("Example:\n  pcl_learned_eval clean.pcd part.stl --map error.png");
  CLI11_PARSE(app, argc, argv);

  const ThreadLimit limit(thread_count);
  const Evaluation result = evaluate(settings);
  if (!map_path.empty()) {
    const Picture picture = drawErrorMap(recordsOf(result.file.cloud), result.errors, color_scale_max,
                                         Eigen::Vector3d(result.file.origin.data()));
    writeFileAtomically(map_path, [&](std::ostream& out) { picture.writePng(out); });
  }
  (json ? printJson : printTable)(result.measures);
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "pcl_learned_eval: %s\n",
               pcl::learned::replaceControlCharacters(error.what()).c_str());
  return 1;
}
