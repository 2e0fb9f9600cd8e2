#include "model/model_data.h"

#include <algorithm>
#include <format>

namespace pcl::learned {

bool ModelData::hasTensors(const std::vector<TensorLayout>& layouts) const {
  return std::ranges::all_of(layouts, [&](const TensorLayout& layout) {
    const auto found = tensors.find(layout.name);
    if (found == tensors.end()) return false;
    const IntegerList& shape = found->second.shape;
    if (shape.size() != layout.shape.size())
      throw makeError(std::format("its parameter '{}' must have {} dimensions, got {}", layout.name,
                                  layout.shape.size(), shape.size()));
    return shape == layout.shape;
  });
}

std::runtime_error ModelData::makeError(const std::string& cause) const {
  return makeModelError(path, cause);
}

std::runtime_error makeModelError(const std::string& path, const std::string& cause) {
  return std::runtime_error(std::format("model '{}' cannot be used: {}", path, cause));
}

void checkModelKind(const ModelData& model, const std::string& expected_kind) {
  if (model.getKind() != expected_kind)
    throw std::runtime_error(std::format("model '{}' is not a '{}' model: its kind is '{}'", model.path,
                                         expected_kind, model.getKind()));
}

}  // namespace pcl::learned
