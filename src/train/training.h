#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <vector>

#include "train/sensor.h"

namespace pcl::learned {

/// The size of the `paper` network, and its paper's ablations.
struct PaperSettings {
  int width = 10;               // of the first layer; the published network has 64
  int loss_terms = 3;           // how many of the terms distance, direction and projection
  bool direct = false;          // predict the direction itself, not six more distances
  bool principal_axes = false;  // align patches by PCA, not by the learned rotation

  bool operator==(const PaperSettings&) const = default;
  std::string describe() const;
};

struct ScanPair {
  std::filesystem::path scan;
  std::filesystem::path mesh;
};

struct TrainingSettings {
  std::string network;  // empty: that of `initial_model`, or else "cloud"
  std::filesystem::path output;
  std::string initial_model;     // a model to fine-tune; empty: random weights
  std::filesystem::path meshes;  // empty: generated shapes only
  Sensor sensor = Sensor::kAny;
  std::vector<ScanPair> pairs;
  PaperSettings paper;
  std::uint64_t seed = 1;
  std::uint64_t steps = 0;
  std::uint64_t checkpoint_steps = 1000;
  std::uint64_t validation_example_count = 72;
  bool resume = false;
  unsigned threads = 0;
  std::string device = "auto";
};

struct Validation {
  double loss;
  double relative_error;  // the RMS error of the results, as a fraction of the inputs'
};

struct TrainingReport {
  std::uint64_t step;
  std::optional<double> loss;            // of this step; none before the first
  std::optional<Validation> validation;  // before the first step, and at each checkpoint
  std::string device;
};

std::filesystem::path getCheckpointPath(const std::filesystem::path& output);

/// Trains a network, and calls `report` before the first step and after each. Each checkpoint writes the
/// model too.
void train(const TrainingSettings& requested, const std::function<void(const TrainingReport&)>& report);

}  // namespace pcl::learned
