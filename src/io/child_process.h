#pragma once

#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <span>

namespace pcl::learned {

/// Runs code that corrupt input can crash in a forked process, and reads its output through a pipe.
class ChildProcess {
 public:
  using Writer = std::function<void(std::span<const char>)>;

  /// `produce` runs in the child, which has only the calling thread.
  explicit ChildProcess(const std::function<void(const Writer&)>& produce);
  ~ChildProcess();
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;

  /// Returns false if the child ended, threw or crashed before it filled `bytes`.
  bool readBytes(std::span<std::uint8_t> bytes) const;

 private:
  pid_t process_id_;
  int pipe_;
};

}  // namespace pcl::learned
