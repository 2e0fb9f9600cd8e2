#include "surface/junctions.h"

#include "geometry/parity_union_find.h"

namespace pcl::learned {
namespace {

struct JunctionFit {
  Eigen::Vector3f point;
  float cost;
};

/// The least-squares intersection of the tangent lines at `ends`; none if it is too far from any of them.
std::optional<JunctionFit> fitJunction(const std::vector<CreaseChain>& chains,
                                       const std::vector<float>& chain_lengths,
                                       const std::vector<std::size_t>& ends) {
  // In spacings.
  constexpr float kMaxExtension = 10;
  constexpr float kMaxRetraction = 3;
  constexpr float kMaxRetractionPastMidpoint = 0.3F;
  constexpr float kMaxLateralOffset = 0.9F;
  constexpr float kMinLoopLength = 8;
  // Ratios.
  constexpr float kLateralOffsetPerExtension = 0.1F;
  constexpr float kLateralCostFactor = 4;
  constexpr float kRegularization = 0.003F;  // toward the end points, for parallel lines

  const Eigen::Vector3f origin = getEndSample(chains, ends[0]).point;
  Eigen::Matrix3f gram = Eigen::Matrix3f::Zero();
  Eigen::Vector3f moments = Eigen::Vector3f::Zero();
  for (const std::size_t end : ends) {
    const CreaseSample sample = getEndSample(chains, end);
    const Eigen::Matrix3f projector =
        (1 + kRegularization) * Eigen::Matrix3f::Identity() - sample.tangent * sample.tangent.transpose();
    gram += projector;
    moments += projector * (sample.point - origin);
  }
  JunctionFit fit{origin + gram.ldlt().solve(moments), 0};
  for (const std::size_t end : ends) {
    const CreaseSample sample = getEndSample(chains, end);
    const Eigen::Vector3f offset = (fit.point - sample.point) / sample.spacing;
    const float extension = offset.dot(sample.tangent);
    const float lateral = offset.cross(sample.tangent).norm();
    const float length = chain_lengths[end / 2] / sample.spacing;
    const bool is_short_loop = length < kMinLoopLength && std::ranges::contains(ends, end ^ 1);
    if (is_short_loop || extension > kMaxExtension ||
        -extension > std::min(kMaxRetraction, length / 2 + kMaxRetractionPastMidpoint) ||
        lateral > kMaxLateralOffset + kLateralOffsetPerExtension * std::abs(extension))
      return std::nullopt;
    fit.cost += std::abs(extension) + kLateralCostFactor * lateral;
  }
  return fit;
}

}  // namespace

CreaseSample getEndSample(const std::vector<CreaseChain>& chains, std::size_t end) {
  CreaseSample sample = end % 2 == 0 ? chains[end / 2].samples.front() : chains[end / 2].samples.back();
  if (end % 2 == 0) sample.reverseDirection();
  return sample;
}

std::vector<Junction> findJunctions(const std::vector<CreaseChain>& chains) {
  constexpr std::size_t kCandidateCount = 16;
  std::vector<float> chain_lengths;
  std::vector<Junction> junctions;
  Points end_points;
  for (std::size_t end = 0; end < 2 * chains.size(); ++end) {
    if (end % 2 == 0) chain_lengths.push_back(chains[end / 2].computeLength());
    if (chains[end / 2].is_closed) continue;
    end_points.push_back(getEndSample(chains, end).point);
    junctions.push_back({end_points.back(), {end}});
  }
  if (end_points.empty()) return {};
  const std::size_t candidate_count = std::min(kCandidateCount, end_points.size());
  const Neighbors neighbors = findNearestNeighbors(end_points, end_points, candidate_count);
  std::vector<std::tuple<float, std::size_t, std::size_t>> candidate_pairs;
  for (std::size_t i = 0; i < end_points.size(); ++i)
    for (const std::size_t j : std::span(neighbors.getIndices(i), candidate_count))
      if (j != i)
        if (const auto fit = fitJunction(chains, chain_lengths, {junctions[i].ends[0], junctions[j].ends[0]}))
          candidate_pairs.emplace_back(fit->cost, i, j);
  std::ranges::sort(candidate_pairs);

  ParityUnionFind groups(end_points.size());
  for (const auto& [cost, i, j] : candidate_pairs) {
    const std::uint32_t a = std::min(groups.find(i).index, groups.find(j).index);
    const std::uint32_t b = std::max(groups.find(i).index, groups.find(j).index);
    if (a == b) continue;
    std::vector<std::size_t> ends = junctions[a].ends;
    ends.append_range(junctions[b].ends);
    const auto fit = fitJunction(chains, chain_lengths, ends);
    if (!fit) continue;
    groups.join(a, b);
    junctions[a] = {fit->point, ends};
    junctions[b].ends.clear();
  }
  std::erase_if(junctions, [](const Junction& junction) { return junction.ends.size() < 2; });
  return junctions;
}

}  // namespace pcl::learned
