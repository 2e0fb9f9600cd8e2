#pragma once

#include <optional>

#include "metrics/reference.h"

namespace pcl::learned {

struct EvaluationSettings {
  std::filesystem::path cloud;
  std::vector<std::filesystem::path> references;  // a cloud, a mesh, or one of each
  std::filesystem::path skeleton;                 // empty: the cloud's own edge points
  bool unit_sphere = false;
  float edge_sharpness = 0.5F;
  float crease_degrees = 30;
  double edge_tolerance = 0;  // in the cloud's units; zero: one spacing
};

struct Measure {
  std::string name;
  double value;
  std::string convention;
};

struct Evaluation {
  std::vector<Measure> measures;  // those that the input files support
  CloudFile file;
  std::vector<float> errors;  // each record's distance to the reference, or NaN
};

Evaluation evaluate(const EvaluationSettings& settings);

}  // namespace pcl::learned
