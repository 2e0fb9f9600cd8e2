// Prints the tables on large surveys for docs/benchmarks.md. Runs the pcl_sdf_filter in its own directory.
#include "base/atomic_file_writer.h"
#include "cloud/blob.h"
#include "io/record_reading.h"
#include "metrics/benchmark_support.h"
#include "metrics/programs.h"
#include "synthetic/random.h"
#include "tables.h"

namespace pcl::learned {
namespace {

namespace fs = std::filesystem;

constexpr double kSpacing = 0.25;  // meters

struct Options {
  fs::path directory = fs::temp_directory_path();
  unsigned threads = 2;
  std::size_t max_points = 50'000'000;
};

/// A tilted plane in map coordinates, sampled at random and in no order, with noise of 0.4 spacings.
class Survey {
 public:
  Survey(const Options& options, std::size_t count)
      : input_(options.directory / "pcl_learned_survey.las"),
        output_(options.directory / "pcl_learned_clean.las") {
    if (fs::exists(input_) || fs::exists(output_))
      throw std::runtime_error("'" + input_.string() + "' or its output exists");
    CloudFile file;
    for (const char* axis : {"x", "y", "z"}) appendField(file.cloud, axis, PCLPointField::FLOAT64);
    setShape(file.cloud, count, 1, 0, 0);
    setBatchSource(file, [this, side = kSpacing * std::sqrt(count)] {
      return
          [=, this, random = Random{1}, coordinate_distribution = std::uniform_real_distribution(0.0, side)](
              PCLPointCloud2& batch) mutable {
            for (std::size_t i = 0; i < batch.width; ++i) {
              const Eigen::Vector3d point =
                  pose_ * (Eigen::Vector3d{coordinate_distribution(random.engine()),
                                           coordinate_distribution(random.engine()), 0} +
                           0.4 * kSpacing * random.normal3().cast<double>());
              std::memcpy(&batch.data[i * batch.point_step], point.data(), sizeof point);
            }
          };
    });
    writeFileAtomically(input_, [&](std::ostream& out) { writeCloud(file, FileFormat::kLas, out); });
  }
  ~Survey() {
    std::error_code ignored;
    for (const fs::path& path : {input_, output_}) fs::remove(path, ignored);
  }

  ProgramRun runFilter(Arguments command, const Arguments& options) const {
    command.insert(command.end(), {getCommandPath("pcl_sdf_filter"), input_, output_});
    command.insert(command.end(), options.begin(), options.end());
    return runProgram(command);
  }

  double computeErrorRatio() const { return computeResidualNorm(output_) / computeResidualNorm(input_); }

 private:
  double computeResidualNorm(const fs::path& path) const {
    const CloudFile file = openCloud(path);
    const VectorColumn positions = VectorColumn::findPositions(file.cloud.fields);
    double sum = 0;
    file.forEachBatch([&](const Records& records) {
      for (std::size_t i = 0; i < records.size(); ++i)
        sum += std::pow(pose_.linear().col(2).dot(positions.read(records[i]) - pose_.translation()), 2);
    });
    return std::sqrt(sum);
  }

  fs::path input_;
  fs::path output_;
  Eigen::Isometry3d pose_ =
      Eigen::Translation3d(5e5, 5e6, 100) * Eigen::AngleAxisd(0.1, Eigen::Vector3d(0.6, 0.8, 0));
};

void printMemory(const Options& options) {
  std::printf(
      "| Points | `--memory` | Seconds | Microseconds per point | Peak, MiB | RMS error, output / input "
      "|\n|---|---|---|---|---|---|\n");
  for (const auto& [count, memory_limits] :
       {std::pair<std::size_t, Arguments>{5'000'000, {"16G", "2G", "512M"}}, {50'000'000, {"2G"}}}) {
    if (count > options.max_points) break;
    const Survey survey(options, count);
    for (const std::string& memory : memory_limits) {
      const ProgramRun run =
          survey.runFilter({}, {"--memory", memory, "--threads", std::to_string(options.threads)});
      std::printf("| %zu | %s | %.0f | %.1f | %ld | %.3f |\n", count, memory.c_str(), run.seconds,
                  1e6 * run.seconds / static_cast<double>(count), run.peak_mebibytes,
                  survey.computeErrorRatio());
    }
  }
}

void printRanks(const Options& options) {
  const Survey survey(options, std::min<std::size_t>(5'000'000, options.max_points));
  const Arguments settings = {"--memory", "2G", "--threads", "1"};
  const double one_rank_seconds = survey.runFilter({}, settings).seconds;
  const double two_rank_seconds = survey.runFilter({"mpirun", "-n", "2"}, settings).seconds;
  std::printf("| One rank, s | Two ranks, s | Speed |\n|---|---|---|\n| %.0f | %.0f | %.2f |\n",
              one_rank_seconds, two_rank_seconds, one_rank_seconds / two_rank_seconds);
}

void addOptions(CLI::App& app, Options& options) {
  app.add_option("--directory", options.directory, "For temporary files, about 200 bytes per point")
      ->check(CLI::ExistingDirectory);
  app.add_option("--max-points,--most-points", options.max_points)->capture_default_str();
}

}  // namespace
}  // namespace pcl::learned

int main(int argc, char** argv) {
  using namespace pcl::learned;
  return runBenchmark<Options>(argc, argv, "Measures pcl_sdf_filter on large surveys.",
                               {{"memory", printMemory}, {"ranks", printRanks}}, addOptions);
}
