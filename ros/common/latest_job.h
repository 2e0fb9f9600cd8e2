#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>

namespace pcl_learned_ros {

/// A worker thread with at most one pending job. A newer job replaces it, so no backlog can form.
class LatestJob {
 public:
  LatestJob() = default;
  LatestJob(const LatestJob&) = delete;
  LatestJob& operator=(const LatestJob&) = delete;
  ~LatestJob() {
    updateState([&] { stopping_ = true; });
    thread_.join();
  }

  void submitJob(std::function<void()> job) {
    updateState([&] { pending_ = std::move(job); });
  }

 private:
  template <class Change>
  void updateState(const Change& make_change) {
    const std::lock_guard<std::mutex> lock(mutex_);
    make_change();
    changed_.notify_one();
  }

  std::function<void()> waitForJob() {
    std::unique_lock<std::mutex> lock(mutex_);
    changed_.wait(lock, [&] { return stopping_ || pending_; });
    return stopping_ ? nullptr : std::exchange(pending_, nullptr);
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::function<void()> pending_;
  bool stopping_ = false;
  std::thread thread_{[this] {
    while (const std::function<void()> job = waitForJob()) job();
  }};
};

}  // namespace pcl_learned_ros
