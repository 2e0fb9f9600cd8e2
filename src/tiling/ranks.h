#pragma once

#include <cstddef>
#include <functional>

namespace pcl::learned {

/// The processes that share a run. This base class is for a single process.
class Ranks {
 public:
  virtual ~Ranks() = default;

  virtual std::size_t getRank() const { return 0; }
  virtual std::size_t getRankCount() const { return 1; }
  /// The ranks on this machine.
  virtual std::size_t getLocalRankCount() const { return 1; }

  /// Runs `work` on every rank, and waits for them all. If it throws on one, this throws on all.
  virtual void runCollective(const std::function<void()>& work) const { work(); }
  /// Returns the `flag` of rank 0.
  virtual bool broadcastFlag(bool flag) const { return flag; }

  /// A collective call in which only rank 0 runs `work`.
  void runOnRoot(const std::function<void()>& work) const {
    runCollective([&] {
      if (getRank() == 0) work();
    });
  }
  /// A collective call that returns the result of `predicate` on rank 0.
  bool evaluateOnRoot(const std::function<bool()>& predicate) const {
    bool result = false;
    runOnRoot([&] { result = predicate(); });
    return broadcastFlag(result);
  }
};

}  // namespace pcl::learned
