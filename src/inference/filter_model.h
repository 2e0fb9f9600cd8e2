#pragma once

#include "geometry/oriented_points.h"
#include "geometry/spatial_order.h"
#include "model/backend.h"
#include "model/model_spec.h"

namespace pcl::learned {

/// A filter or patch model on the fastest backend that supports it.
class FilterModel {
 public:
  FilterModel(const std::string& path, const std::string& device);

  const std::string& getBackendName() const { return backend_name_; }
  const ModelSpec& getSpec() const { return spec_; }

  /// The normals have arbitrary signs.
  OrientedPoints run(const Pass& pass, const Progress& progress) const;

 private:
  std::shared_ptr<const FilterNetwork> network_;
  ModelSpec spec_;
  std::string backend_name_;
};

}  // namespace pcl::learned
