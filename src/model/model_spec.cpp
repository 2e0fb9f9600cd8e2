#include "model/model_spec.h"

#include <algorithm>
#include <format>
#include <optional>

#include "model/row_layout.h"

namespace pcl::learned {
namespace {

/// The row width, in floats, for which the default `ModelSpec::bytes_per_point` was measured.
constexpr std::int64_t kMeasuredRowWidth = 64;
constexpr std::int64_t kMaxBytesPerPoint = 1 << 20;
constexpr std::int64_t kMaxHaloHops = 64;
constexpr std::int64_t kMaxPatchPointCount = 10000;
constexpr std::int64_t kMaxPassCount = 100;

std::size_t readCount(const ModelData& model, const std::string& name, std::int64_t min_value,
                      std::int64_t max_value, std::optional<std::int64_t> default_value = std::nullopt) {
  if (default_value && !model.attributes.contains(name)) return static_cast<std::size_t>(*default_value);
  const auto* value = model.findAttribute<std::int64_t>(name);
  if (value == nullptr || *value < min_value || *value > max_value)
    throw model.makeError(std::format("it needs the attribute '{}: int', from {} to {}{}", name, min_value,
                                      max_value, value == nullptr ? "" : std::format(", got {}", *value)));
  return static_cast<std::size_t>(*value);
}

LayerWidths readLayerWidths(const ModelData& model) {
  const auto get_width = [&](const std::string& bias) {
    const auto found = model.tensors.find(bias);
    return found == model.tensors.end() || found->second.shape.empty()
               ? 0
               : static_cast<int>(found->second.shape.back());
  };
  return {.channels = get_width("first_bias"),
          .edge = get_width("edge_bias"),
          .heads = get_width("reach"),
          .hidden = get_width("node_bias")};
}

HaloWidths readHaloWidths(const ModelData& model, const HaloWidths& default_halo) {
  const auto [inner, outer] = default_halo;
  const IntegerList hops = model.getAttribute("halo", IntegerList{inner, outer});
  if (hops.size() != 2 || std::ranges::min(hops) < 1 || std::ranges::max(hops) > kMaxHaloHops)
    throw model.makeError(
        std::format("its 'halo' must be two integers from 1 to {}, got {}", kMaxHaloHops, hops));
  return {static_cast<int>(hops[0]), static_cast<int>(hops[1])};
}

}  // namespace

ModelSpec readModelSpec(const ModelData& model) {
  const bool is_version_1 = model.getAttribute<std::int64_t>("format_version", 1) == 1;
  ModelSpec spec;
  if (model.getKind() == kPatchKind) {
    spec.is_local = false;
    spec.default_iterations = readPatchLayout(model).passes;
  } else {
    spec.widths = readLayerWidths(model);
    // Version 1 applied the foliage guard to the reference script alone, and its files keep their results.
    spec.smooths_surfaces = model.has_reference_script || !is_version_1;
  }
  if (is_version_1) return spec;  // where the following names were free for a model's own use

  spec.smooths_surfaces = model.getAttribute("smooths_surfaces", spec.smooths_surfaces);
  spec.halo = readHaloWidths(model, spec.halo);
  const auto row_width =
      std::max<std::int64_t>(row_layout::kFeatures + spec.widths.channels, kMeasuredRowWidth);
  spec.bytes_per_point =
      readCount(model, "bytes_per_point", 1, kMaxBytesPerPoint,
                static_cast<std::int64_t>(spec.bytes_per_point) * row_width / kMeasuredRowWidth);
  const std::vector<std::string> outputs = model.getAttribute("outputs", spec.outputs);
  if (std::ranges::mismatch(spec.outputs, outputs).in1 != spec.outputs.end())
    throw model.makeError(std::format("its 'outputs' must start with {}, got {}", spec.outputs, outputs));
  spec.outputs = outputs;
  return spec;
}

PatchLayout readPatchLayout(const ModelData& model) {
  const auto* radius = model.findAttribute<double>("patch_radius");
  if (radius == nullptr || !(*radius > 0 && *radius <= 1))
    throw model.makeError("it needs the attribute 'patch_radius: float', above 0 and up to 1");
  return {.radius = static_cast<float>(*radius),
          .patch_points = readCount(model, "patch_points", kMinPatchPointCount, kMaxPatchPointCount),
          .sample_points = readCount(model, "sample_points", 0, kMaxPatchPointCount),
          .passes = static_cast<int>(readCount(model, "passes", 1, kMaxPassCount))};
}

}  // namespace pcl::learned
