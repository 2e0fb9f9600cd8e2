#include <CLI/CLI.hpp>

#include <chrono>
#include <iostream>
#include <numeric>
#include <print>

#include "base/control_characters.h"
#include "train/training.h"

namespace pcl::learned {
namespace {

constexpr std::uint64_t kDefaultStepCount = 45000;

/// Prints a line at each validation, and at every `kLogInterval` between them.
class TrainingLog {
 public:
  explicit TrainingLog(std::uint64_t step_count) : step_count_(step_count) {}

  void operator()(const TrainingReport& report) {
    const Clock::time_point now = Clock::now();
    if (report.loss) {
      losses_.push_back(*report.loss);
    } else {
      start_time_ = now;
      first_step_ = report.step;
    }
    if (!report.validation && now - last_log_time_ < kLogInterval) return;
    last_log_time_ = now;
    std::print(stderr, "step {} of {}", report.step, step_count_);
    if (report.loss) {
      const double minutes = std::chrono::duration<double>(now - start_time_).count() / 60;
      std::print(stderr, "  loss {:.4f}  {:.1f} min, {:.1f} to go",
                 std::accumulate(losses_.begin(), losses_.end(), 0.0) / static_cast<double>(losses_.size()),
                 minutes,
                 minutes * static_cast<double>(step_count_ - report.step) /
                     static_cast<double>(report.step - first_step_));
    } else {
      std::print(stderr, " on {}", report.device);
    }
    if (report.validation)
      std::print(stderr, "  validation: loss {:.4f}, {:.1f}% of the error left", report.validation->loss,
                 100 * report.validation->relative_error);
    std::println(stderr);
    losses_.clear();
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::seconds kLogInterval{15};

  std::uint64_t step_count_;
  std::uint64_t first_step_ = 0;
  Clock::time_point start_time_;
  Clock::time_point last_log_time_;
  std::vector<double> losses_;
};

void addDataOptions(CLI::App& app, TrainingSettings& settings) {
  const std::map<std::string, Sensor> sensors = {
      {"any", Sensor::kAny},       {"gaussian", Sensor::kGaussian},
      {"lidar", Sensor::kLidar},   {"structured-light", Sensor::kStructuredLight},
      {"stereo", Sensor::kStereo}, {"time-of-flight", Sensor::kTimeOfFlight}};
  app.add_option("--meshes", settings.meshes, "A directory of PLY, OBJ, STL or OFF meshes")
      ->check(CLI::ExistingDirectory);
  app.add_option_function<std::string>(
         "--sensor", [&settings, sensors](const std::string& name) { settings.sensor = sensors.at(name); },
         "The simulated sensor for the meshes and the generated shapes. The last three are for depth")
      ->transform(CLI::IsMember(sensors, CLI::ignore_case));
  app.add_option_function<std::vector<std::pair<std::string, std::string>>>(
         "--pair",
         [&settings](const auto& pairs) {
           for (const auto& [scan, mesh] : pairs) settings.pairs.push_back({scan, mesh});
         },
         "A scan of your own, and its aligned ground-truth mesh. May be repeated")
      ->allow_extra_args(false)
      ->type_name("SCAN MESH");
}

void addPaperOptions(CLI::App& app, PaperSettings& paper) {
  CLI::Option_group& group = *app.add_option_group("The paper network");
  group.add_option("--width", paper.width, "The width of its first layer. The published network has 64")
      ->check(CLI::Range(2, 128))
      ->capture_default_str();
  group.add_option("--loss-terms", paper.loss_terms, "1: distance. 2: and direction. 3: and projection")
      ->check(CLI::Range(1, 3))
      ->capture_default_str();
  group.add_flag("--direct", paper.direct, "Predict the direction itself, not six more distances");
  group.add_flag("--pca", paper.principal_axes, "Align patches by their principal axes, not by a network");
}

}  // namespace
}  // namespace pcl::learned

int main(int argc, char** argv) try {
  using namespace pcl::learned;
  TrainingSettings settings;
  settings.steps = kDefaultStepCount;
  CLI::App app("Trains or fine-tunes a model, on generated shapes and on your own meshes and scans.",
               "pcl_learned_train");
  app.add_option("OUT", settings.output, "The model file to write. OUT.checkpoint is written beside it")
      ->required();
  app.add_option("--network", settings.network,
                 "cloud, depth or paper, the filters, or sharpness, the edge detector.\nDefault: that of "
                 "--from, or else cloud");
  app.add_option("--from", settings.initial_model, "Fine-tune this model")->type_name("NAME_OR_FILE");
  addDataOptions(app, settings);
  app.add_option("--steps", settings.steps, "Step count of the whole run")
      ->check(CLI::PositiveNumber)
      ->capture_default_str();
  app.add_option("--seed", settings.seed, "Determines the initial weights and every example")
      ->capture_default_str();
  app.add_option("--checkpoint-steps", settings.checkpoint_steps, "Steps between checkpoints and validations")
      ->check(CLI::PositiveNumber)
      ->capture_default_str();
  app.add_flag("--resume", settings.resume, "Continue from OUT.checkpoint, if it exists");
  app.add_option("--threads", settings.threads, "Default: all cores");
  app.add_option("--device", settings.device, "cpu, cuda or cuda:N. Default: CUDA if there is one");
  addPaperOptions(app, settings.paper);
  app.footer("Example:\n  pcl_learned_train mine.pt --from cloud --pair scan.pcd part.stl --steps 3000");
  CLI11_PARSE(app, argc, argv);
  train(settings, TrainingLog(settings.steps));
  return 0;
} catch (const std::exception& error) {
  std::cerr << "pcl_learned_train: " << pcl::learned::replaceControlCharacters(error.what()) << '\n';
  return 1;
}
