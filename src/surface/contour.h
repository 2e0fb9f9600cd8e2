#pragma once

#include <functional>

#include "geometry/triangle_mesh.h"

namespace pcl::learned {

struct FieldValue {
  float distance;
  bool is_supported;
};

/// Evaluates a signed distance at a batch of points.
using BatchField = std::function<std::vector<FieldValue>(const Points&)>;

/// Traces the zero level set of `field` through cubic cells, from `seeds` as far as the field is supported.
/// Adjacent cells agree on their shared face, so each interior edge of the result has exactly two triangles.
TriangleMesh extractIsosurface(const Points& seeds, float cell_size, const BatchField& field);

}  // namespace pcl::learned
