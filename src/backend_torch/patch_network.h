#pragma once

#include "backend_torch/model_file.h"
#include "model/backend.h"
#include "model/model_spec.h"

namespace pcl::learned {

/// A model of the kind "patch", which predicts a signed distance and its gradient from each point's patch.
class PatchNetwork final : public FilterNetwork {
 public:
  explicit PatchNetwork(std::shared_ptr<const ModelFile> file);

  /// Returns every point, whatever `pass.output_indices` is.
  PassResult run(const Pass& pass, const Progress& progress) const override;

 private:
  std::shared_ptr<const ModelFile> file_;
  PatchLayout layout_;
};

}  // namespace pcl::learned
