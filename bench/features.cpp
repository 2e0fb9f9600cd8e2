// Times each feature through each interface, for docs/benchmarks.md.
#include <pcl/filters/sdf_learned_filter.h>
#include <pcl/surface/mls2_sharp_surface.h>

#include <regex>

#include "base/atomic_file_writer.h"
#include "base/statistics.h"
#include "io/mesh_files.h"
#include "io/points_file.h"
#include "metrics/benchmark_support.h"
#include "metrics/evaluation.h"
#include "metrics/programs.h"
#include "obj_mesh.h"
#include "preview/before_after.h"
#include "preview/surface_views.h"
#include "synthetic/random_shapes.h"
#include "synthetic/sampling.h"
#include "tables.h"

namespace pcl::learned {
namespace {

namespace fs = std::filesystem;
using Work = std::function<void()>;

struct Options {
  unsigned threads = 2;
  std::size_t points = 1000;
  std::uint64_t seed = 9;
  std::string rows;
};

/// Random samples of a generated assembly with noise of half a spacing, in memory and in files.
class Input {
 public:
  explicit Input(const Options& options) : options_(options) {
    Random random{2028, options.seed};
    const TriangleMesh mesh = generateAssembly(random);
    const Points clean = sampleRandomly(mesh, options.points, random);
    const Points noisy = addGaussianNoise(clean, computeMeanSpacing(mesh, options.points) / 2, random);
    typed = toPointCloud(noisy);
    blob = std::make_shared<PCLPointCloud2>(makeBlob(noisy));
    for (const Eigen::Vector3f& point : noisy) queries.emplace_back(point.cast<double>());
    fs::create_directory(directory_);
    writePoints(getPath("in.pcd"), noisy);
    writePoints(getPath("clean.pcd"), clean);
    writeObjMesh(getPath("solid.obj"), mesh);
  }
  ~Input() {
    std::error_code ignored;
    fs::remove_all(directory_, ignored);
  }

  std::string getPath(const std::string& name) const { return directory_ / name; }
  bool isRowSelected(const std::string& row) const {
    return std::regex_search(row, std::regex(options_.rows));
  }

  /// Prints the median of several runs for a small cloud.
  void printRow(const std::string& name, const std::vector<Work>& cells) const {
    if (!isRowSelected(name)) return;
    constexpr std::size_t kMaxRepeatedSize = 20000;  // points
    constexpr std::size_t kRunCount = 5;
    std::printf("| %s |", name.c_str());
    for (const Work& work : cells) {
      std::vector<double> seconds(options_.points > kMaxRepeatedSize ? 1 : kRunCount);
      if (work) {
        for (double& time : seconds) time = measureSeconds(work);
        std::printf(" %.3g", median(seconds));
      }
      std::printf(" |");
    }
    std::printf("\n");
    std::fflush(stdout);
  }

  Work makeCommand(const std::string& program, Arguments arguments) const {
    arguments.insert(arguments.begin(), {getCommandPath(program), getPath("in.pcd")});
    arguments.insert(arguments.end(), {"--threads", std::to_string(options_.threads)});
    return [arguments] { runProgram(arguments); };
  }

  template <class Class, class Cloud>
  Class makeProcessor(const Cloud& cloud) const {
    Class processor;
    processor.setNumberOfThreads(options_.threads);
    processor.setInputCloud(cloud);
    return processor;
  }

  PointCloud<PointXYZ>::ConstPtr typed;
  PCLPointCloud2::ConstPtr blob;
  std::vector<Eigen::Vector3d> queries;

 private:
  Options options_;
  fs::path directory_ =
      fs::temp_directory_path() / ("pcl_learned_bench_" + std::to_string(std::random_device()()));
};

void throwIfFailed(const Processor& processor) {
  if (!processor.getError().empty()) throw std::runtime_error(processor.getError());
}

void printFilter(const Input& input) {
  SignedDistanceField::ConstPtr field;
  PointCloud<PointXYZ> cleaned;
  for (const std::string flag : {"", "--normals", "--even", "--remove-outliers"}) {
    const auto run = [&](auto filter, auto&& output) {
      filter.setComputeNormals(flag == "--normals");
      filter.setEvenSpacing(flag == "--even");
      filter.setRemoveOutliers(flag == "--remove-outliers");
      filter.filter(output);
      throwIfFailed(filter);
      if (filter.getField()) field = filter.getField();
    };
    Arguments arguments = {input.getPath("out.pcd")};
    if (!flag.empty()) arguments.push_back(flag);
    input.printRow(
        flag.empty() ? "Filter" : "Filter with `" + flag + '`',
        {[&] { run(input.makeProcessor<SDFLearnedFilter<PointXYZ>>(input.typed), cleaned); },
         [&] { run(input.makeProcessor<SDFLearnedFilter<PCLPointCloud2>>(input.blob), PCLPointCloud2()); },
         input.makeCommand("pcl_sdf_filter", arguments)});
    if (flag.empty() && !cleaned.empty())
      input.printRow("The filter's preview, alone", {[&] {
                                                       drawBeforeAndAfter(recordsOf(*input.typed),
                                                                          recordsOf(cleaned), {},
                                                                          Eigen::Vector3d::Zero());
                                                     },
                                                     {},
                                                     {}});
  }
  if (field)
    input.printRow("A field query for each point, alone", {[&] { field->evaluate(input.queries); }, {}, {}});
}

void printSurface(const Input& input) {
  auto typed = input.makeProcessor<MLS2SharpSurface<PointXYZ, PointNormal>>(input.typed);
  PointCloud<PointNormal> sharp;
  const auto run = [](auto&& surface, auto&& output) {
    surface.process(output);
    surface.getPatches();
    throwIfFailed(surface);
  };
  input.printRow(
      "Surface, skeleton and patches",
      {[&] { run(typed, sharp); },
       [&] { run(input.makeProcessor<MLS2SharpSurface<PCLPointCloud2>>(input.blob), PCLPointCloud2()); },
       input.makeCommand("pcl_mls2_surface",
                         {input.getPath("out.pcd"), "--skeleton", input.getPath("edges.obj")})});
  if (!typed.getSurface()) return;
  PolygonMesh mesh;
  input.printRow("The mesh, alone", {[&] { typed.getMesh(mesh); }, {}, {}});
  input.printRow("The surface's preview, alone",
                 {[&] {
                    drawSurfaceViews(recordsOf(*input.typed), recordsOf(sharp),
                                     {typed.getSharpness(), typed.getLabels(), typed.getSkeleton()}, mesh,
                                     Eigen::Vector3d::Zero());
                  },
                  {},
                  {}});
  input.printRow("A projection for each point, alone",
                 {[&] { typed.getSurface()->project(input.queries); }, {}, {}});
}

void printFeatures(const Options& options) {
  const Input input(options);
  std::printf("| Seconds | Typed cloud | `PCLPointCloud2` | Command |\n|---|---|---|---|\n");
  printFilter(input);
  printSurface(input);
  for (const auto& [kind, name] : {std::pair{"cloud", "clean.pcd"}, {"mesh", "solid.obj"}})
    input.printRow(std::string("Scoring against a ") + kind,
                   {{}, {}, input.makeCommand("pcl_learned_eval", {input.getPath(name)})});
  input.printRow("Start-up: `--version`", {{}, {}, input.makeCommand("pcl_sdf_filter", {"--version"})});
}

void printFiles(const Options& options) {
  const Input input(options);
  const CloudFile file = readCloud(input.getPath("in.pcd"));
  std::printf("| Seconds | Writing | Reading |\n|---|---|---|\n");
  for (const std::string extension : {".pcd", ".ply", ".las", ".laz", ".csv", ".xyz", ".pts"}) {
    const fs::path path = input.getPath("out" + extension);
    input.printRow('`' + extension + '`', {[&] {
                                             writeFileAtomically(path, [&](std::ostream& out) {
                                               writeCloud(file, getFileFormat(path), out);
                                             });
                                           },
                                           [&] { readCloud(path); }});
  }
}

void addOptions(CLI::App& app, Options& options) {
  app.add_option("--points", options.points)->capture_default_str();
  app.add_option("--seed", options.seed, "Seed of the generated shape")->capture_default_str();
  app.add_option("--rows", options.rows, "Regular expression that selects the rows");
}

}  // namespace
}  // namespace pcl::learned

int main(int argc, char** argv) {
  using namespace pcl::learned;
  return runBenchmark<Options>(argc, argv, "Times each feature through each interface.",
                               {{"features", printFeatures}, {"files", printFiles}}, addOptions);
}
