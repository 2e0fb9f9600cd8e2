#include "surface/upsampling_seeds.h"

#include <format>
#include <map>
#include <numbers>
#include <numeric>

namespace pcl::learned {
namespace {

void checkUpsampledCount(double count) {
  if (!(count <= kMaxUpsampledPointCount))
    throw std::invalid_argument(
        std::format("upsampling would create {:.3g} points or more; the limit is {:.0f}", count,
                    kMaxUpsampledPointCount));
}

void addTangentSeed(UpsamplingSeeds& seeds, const Proxy& proxy, std::uint32_t source, float u, float v) {
  const Eigen::Vector3f& normal = proxy.sharp.normals[source];
  const Eigen::Vector3f u_axis = normal.unitOrthogonal();
  seeds.points.emplace_back(proxy.sharp.positions[source] + u * u_axis + v * normal.cross(u_axis));
  seeds.sources.push_back(source);
}

}  // namespace

UpsamplingSeeds sampleDisks(const Proxy& proxy, const IndexList& sources,
                            const std::vector<std::size_t>& counts, const LengthFunction& get_radius) {
  constexpr double kGoldenAngle = 2.399963229728653;  // radians
  checkUpsampledCount(std::accumulate(counts.begin(), counts.end(), 0.0));
  UpsamplingSeeds seeds;
  for (std::size_t k = 0; k < sources.size(); ++k) {
    for (std::size_t i = 1; i <= counts[k]; ++i) {
      const double angle = kGoldenAngle * static_cast<double>(i);
      const double distance =
          get_radius(sources[k]) * std::sqrt(static_cast<double>(i) / static_cast<double>(counts[k]));
      addTangentSeed(seeds, proxy, sources[k], static_cast<float>(distance * std::cos(angle)),
                     static_cast<float>(distance * std::sin(angle)));
    }
  }
  return seeds;
}

UpsamplingSeeds sampleGrids(const Proxy& proxy, const IndexList& sources, float radius, float step_size) {
  const double ratio = radius / step_size;
  checkUpsampledCount(std::numbers::pi * ratio * ratio * static_cast<double>(sources.size()));
  const auto max_offset = static_cast<int>(ratio);
  UpsamplingSeeds seeds;
  for (const std::uint32_t source : sources)
    for (int u = -max_offset; u <= max_offset; ++u)
      for (int v = -max_offset; v <= max_offset; ++v)
        if ((u != 0 || v != 0) && u * u + v * v < ratio * ratio)
          addTangentSeed(seeds, proxy, source, u * step_size, v * step_size);
  return seeds;
}

UpsamplingSeeds sampleVoxels(const Proxy& proxy, const IndexList& sources, float voxel_size,
                             int dilation_count) {
  using Voxel = std::array<double, 3>;
  checkUpsampledCount(std::pow(2.0 * dilation_count + 1, 2) * static_cast<double>(sources.size()));
  std::map<Voxel, std::uint32_t> voxels;
  for (const std::uint32_t source : sources) {
    const Eigen::Array3d coordinates =
        (proxy.sharp.positions[source].cast<double>() / voxel_size).array().floor();
    voxels.try_emplace({coordinates.x(), coordinates.y(), coordinates.z()}, source);
  }
  // Dilation by a cube is separable into one pass per axis.
  for (int pass = 0; pass < 3 * dilation_count; ++pass) {
    for (const auto& [voxel, source] : std::map(voxels)) {
      for (const int step : {-1, 1}) {
        Voxel adjacent_voxel = voxel;
        adjacent_voxel[pass % 3] += step;
        voxels.try_emplace(adjacent_voxel, source);
      }
    }
  }
  UpsamplingSeeds seeds;
  for (const auto& [voxel, source] : voxels) {
    seeds.points.emplace_back(((Eigen::Array3d(voxel.data()) + 0.5) * voxel_size).cast<float>());
    seeds.sources.push_back(source);
  }
  return seeds;
}

std::vector<SurfacePoint> sampleFeatureCurves(const Reconstruction& model,
                                              const std::vector<bool>& is_selected,
                                              const LengthFunction& get_step_size) {
  const CurveGraph& graph = model.curve_graph;
  const Neighbors nearest = model.tree.find(graph.vertices, 1);
  std::vector<SurfacePoint> points;
  const auto add_point = [&](const Eigen::Vector3f& position, std::uint32_t vertex) {
    const auto anchor = static_cast<std::uint32_t>(nearest.indices[vertex]);
    if (is_selected[anchor]) points.push_back({position, model.proxy->smooth.normals[anchor], 1, 0, anchor});
  };
  for (const std::uint32_t corner : graph.features.corners) add_point(graph.vertices[corner], corner);
  for (const IndexList& curve : graph.features.curves) {
    double next_offset = 1;  // steps from the start of the segment
    for (std::size_t i = 1; i < curve.size(); ++i) {
      const Segment segment{graph.vertices[curve[i - 1]], graph.vertices[curve[i]]};
      const double step_count = segment.length() / get_step_size(nearest.indices[curve[i]]);
      checkUpsampledCount(step_count + static_cast<double>(points.size()));
      for (; next_offset < step_count; next_offset += 1)
        add_point(segment.at(static_cast<float>(next_offset / step_count)), curve[i]);
      next_offset -= step_count;
    }
  }
  return points;
}

}  // namespace pcl::learned
