#include "surface/crease_chains.h"

namespace pcl::learned {
namespace {

// Sample i has two ports: 2i against its tangent, and 2i + 1 along it.
constexpr std::int32_t kUnlinkedPort = -1;

/// Links ports greedily by cost. Returns for each port the linked port, or kUnlinkedPort.
std::vector<std::int32_t> matchPorts(const std::vector<CreaseSample>& samples) {
  constexpr std::size_t kCandidateCount = 24;
  constexpr float kMaxLinkLength = 12;          // spacings
  constexpr float kMinHalfAngleCosine = 0.85F;  // 64 degrees between the two tangents
  constexpr float kMaxLateralSine = 0.6F;       // 37 degrees between the link and the mean tangent
  constexpr float kMaxLateralOffset = 1.2F;     // spacings
  constexpr float kLateralCostFactor = 2;       // relative to the length
  const Points points = getSamplePositions(samples);
  const std::size_t candidate_count = std::min(kCandidateCount, points.size());
  const Neighbors neighbors = findNearestNeighbors(points, points, candidate_count);
  std::vector<std::tuple<float, std::int32_t, std::int32_t>> candidate_links;
  for (std::int32_t i = 0; i < static_cast<std::int32_t>(samples.size()); ++i) {
    for (const std::int32_t j : std::span(neighbors.getIndices(i), candidate_count)) {
      if (j == i || !samples[i].patches.hasSameLabels(samples[j].patches)) continue;
      const Eigen::Vector3f chord = (points[j] - points[i]) / samples[i].spacing;
      const float axial_i = chord.dot(samples[i].tangent);
      const float axial_j = chord.dot(samples[j].tangent);
      const Eigen::Vector3f mean_tangent = (std::copysign(1.F, axial_i) * samples[i].tangent +
                                            std::copysign(1.F, axial_j) * samples[j].tangent) /
                                           2;
      const float lateral = chord.cross(mean_tangent.normalized()).norm();
      if (chord.norm() > kMaxLinkLength || mean_tangent.norm() < kMinHalfAngleCosine ||
          lateral > std::min(kMaxLateralSine * chord.norm(), kMaxLateralOffset))
        continue;
      candidate_links.emplace_back(chord.norm() + kLateralCostFactor * lateral, 2 * i + (axial_i > 0 ? 1 : 0),
                                   2 * j + (axial_j > 0 ? 0 : 1));
    }
  }
  std::ranges::sort(candidate_links);
  std::vector<std::int32_t> linked_ports(2 * samples.size(), kUnlinkedPort);
  for (const auto& [cost, a, b] : candidate_links)
    if (linked_ports[a] == kUnlinkedPort && linked_ports[b] == kUnlinkedPort)
      linked_ports[a] = b, linked_ports[b] = a;
  return linked_ports;
}

}  // namespace

float CreaseChain::computeLength() const {
  float length = 0;
  for (std::size_t i = 1; i < samples.size(); ++i) length += (samples[i].point - samples[i - 1].point).norm();
  return length;
}

std::vector<CreaseChain> linkCreaseSamples(const std::vector<CreaseSample>& samples) {
  constexpr int kMinPointCount = 5;
  constexpr int kMinPointCountInsidePatch = 20;  // no patch border confirms such a crease
  if (samples.empty()) return {};
  const std::vector<std::int32_t> linked_ports = matchPorts(samples);
  std::vector<bool> is_visited(samples.size());
  std::vector<CreaseChain> chains;
  for (const bool is_closed : {false, true}) {
    for (std::int32_t start = 0; start < static_cast<std::int32_t>(linked_ports.size()); ++start) {
      if (is_visited[start / 2] || (linked_ports[start] != kUnlinkedPort && !is_closed)) continue;
      CreaseChain chain{{}, is_closed};
      int point_count = 0;
      for (std::int32_t port = start; port != kUnlinkedPort && !is_visited[port / 2];
           port = linked_ports[port ^ 1]) {
        is_visited[port / 2] = true;
        chain.samples.push_back(samples[port / 2]);
        if (port % 2 == 1) chain.samples.back().reverseDirection();
        point_count += samples[port / 2].point_count;
      }
      const bool is_inside_patch = chain.samples[0].patches.left == chain.samples[0].patches.right;
      if (point_count >= (is_inside_patch ? kMinPointCountInsidePatch : kMinPointCount))
        chains.push_back(std::move(chain));
    }
  }
  return chains;
}

}  // namespace pcl::learned
