#pragma once

#include <cstddef>

#include "geometry/chunks.h"
#include "model/model_data.h"

namespace pcl::learned {

/// The layer widths of models/cloud.torchscript. All are 0 for another script.
struct LayerWidths {
  int channels = 0;  // features of a point
  int edge = 0;      // features of a pair of neighbors
  int heads = 0;
  int hidden = 0;

  bool operator==(const LayerWidths&) const = default;
};

/// What callers need to know about a filter or patch model, whatever its architecture.
struct ModelSpec {
  /// In neighbor hops. The last blocks see about 10 spacings; with one hop less, chunks differ from the whole
  /// cloud.
  HaloWidths halo{1, 4};
  /// Peak working memory of a pass, in bytes for each point that it is given.
  std::size_t bytes_per_point = 850;
  int default_iterations = 1;
  /// Whether a point's result depends only on its surroundings, so that a cloud may be partitioned.
  bool is_local = true;
  /// Whether the model leaves surfaces smooth, so that a rough result marks a volume such as foliage.
  bool smooths_surfaces = false;
  LayerWidths widths = {};
  /// The names of the quantities that the model predicts for each point. The first two are always these.
  std::vector<std::string> outputs = {"position", "normal"};
};

/// The input of a model of the kind "patch", which sees one patch for each point.
struct PatchLayout {
  float radius;  // as a fraction of the cloud's diagonal
  std::size_t patch_points;
  std::size_t sample_points;
  int passes;
};

/// A point whose patch is smaller than this is not moved.
constexpr std::size_t kMinPatchPointCount = 8;

// Each throws if an attribute is missing or out of range.
ModelSpec readModelSpec(const ModelData& model);
PatchLayout readPatchLayout(const ModelData& model);

}  // namespace pcl::learned
