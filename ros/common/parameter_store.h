#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <utility>

#include "validation.h"

namespace pcl_learned_ros {

/// A node's validated parameters. Reads are thread-safe; both versions of ROS serialize the updates.
class ParameterStore {
 public:
  /// Returns the start-up value of the named parameter, or nothing if it has none.
  using ReadValue = std::function<std::optional<RawValue>(const std::string&)>;
  using Changes = std::vector<std::pair<std::string, RawValue>>;

  /// Throws InvalidParameter for the first invalid start-up value. Only here can a model be a path.
  ParameterStore(NodeKind kind, const ReadValue& read_value);

  NodeKind getKind() const { return kind_; }
  Parameters getParameters() const;

  /// Applies all of a peer's changes, or throws InvalidParameter and applies none. Ignores unknown names.
  void updateParameters(const Changes& changes);

 private:
  NodeKind kind_;
  Parameters startup_parameters_;
  mutable std::mutex mutex_;
  Parameters parameters_;
};

}  // namespace pcl_learned_ros
