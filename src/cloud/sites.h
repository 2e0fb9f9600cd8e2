#pragma once

#include "cloud/results.h"

namespace pcl::learned {

/// Tests whether floats relative to one origin are precise enough for every part of a group of points.
class RoundingTest {
 public:
  using GetPosition = std::function<Eigen::Vector3d(std::size_t)>;

  /// The remote points are those of the group that `LocalTransform::isRemote` reports. They get a sample of
  /// their own, since a small distant site may be missing from the group's.
  RoundingTest(Eigen::Vector3d origin, std::size_t count, GetPosition get_position, std::size_t remote_count,
               const GetPosition& get_remote_position);

  /// Returns whether the remote points are enough for a surface.
  bool hasRemoteSite() const { return remote_sample_.size() >= kInputNeighborCount; }
  /// If the rounding exceeds `tolerance` point spacings somewhere, returns a sample that includes that part.
  std::optional<Positions> findImpreciseSample(double tolerance);

 private:
  Eigen::Vector3d origin_;
  std::size_t count_;
  GetPosition get_position_;
  Positions sample_;  // drawn on first use
  std::size_t remote_count_;
  Positions remote_sample_;
};

/// A part of a cloud that floats in one local transform resolve.
struct Site {
  Records records;
  IndexList usable;   // indices into `records`
  IndexList sources;  // the input index of each record; empty if `records` is the input itself
  std::vector<std::uint8_t> storage = {};

  std::size_t getInputIndex(std::size_t index) const { return sources.empty() ? index : sources[index]; }
};

/// Splits a cloud at its wide gaps wherever floats around one origin would be too coarse for some part of it.
/// Nearly every cloud is one site, and is not copied.
class Sites {
 public:
  /// The data of `input` must outlive the object. Throws if the coordinates look like degrees.
  Sites(Records input, const Eigen::Vector3d& sensor_origin, bool may_split = true);

  /// At least one.
  std::size_t size() const { return members_.size(); }
  /// Returns the part of `selection` on each site, with input indices into its own records. Call it before
  /// `takeSite`.
  std::vector<Selection> distributeSelection(const Selection& selection) const;
  /// Once for each site.
  Site takeSite(std::size_t index);

  /// The usable records in no site: far from all, in groups too small for a surface.
  const IndexList& getIsolatedRecords() const { return isolated_; }
  /// Whether a site without gaps is still too wide for floats.
  bool isTooWide() const { return is_too_wide_; }

 private:
  void splitGroup(IndexList group);

  Records input_;
  std::vector<IndexList> members_;
  IndexList isolated_;
  bool is_too_wide_ = false;
};

/// For each site, the indices of the finite `queries` that lie nearest to it.
std::vector<IndexList> assignQueries(const std::vector<Eigen::AlignedBox3d>& site_boxes,
                                     const Positions& queries);

Eigen::AlignedBox3d computeWorldBox(const LocalTransform& transform, const Points& points);

/// Calls `evaluate(site index, its queries)` for each site, and returns the results in the order of
/// `queries`.
template <class Result, class Evaluate>
std::vector<Result> evaluateBySite(const std::vector<Eigen::AlignedBox3d>& site_boxes,
                                   const Positions& queries, const Result& invalid,
                                   const Evaluate& evaluate) {
  if (site_boxes.size() == 1) return evaluate(0, queries);
  std::vector<Result> results(queries.size(), invalid);
  const std::vector<IndexList> groups = assignQueries(site_boxes, queries);
  for (std::size_t site = 0; site < groups.size(); ++site) {
    if (groups[site].empty()) continue;
    const std::vector<Result> part = evaluate(site, gather(queries, groups[site]));
    for (std::size_t i = 0; i < part.size(); ++i) results[groups[site][i]] = part[i];
  }
  return results;
}

}  // namespace pcl::learned
