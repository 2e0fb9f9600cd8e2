#pragma once

#include <array>
#include <csignal>

namespace pcl::learned {

/// Defers termination signals until the scope ends, so that no temporary file remains.
class DeferredInterrupts {
 public:
  DeferredInterrupts() {
    for (std::size_t i = 0; i < kSignals.size(); ++i) {
      previous_handlers_[i] = std::signal(kSignals[i], [](int number) { pending_signal_ = number; });
      if (previous_handlers_[i] == SIG_IGN) std::signal(kSignals[i], SIG_IGN);  // as under nohup
    }
  }
  ~DeferredInterrupts() {
    for (std::size_t i = 0; i < kSignals.size(); ++i) std::signal(kSignals[i], previous_handlers_[i]);
    if (hasPendingSignal()) std::raise(pending_signal_);
  }
  DeferredInterrupts(const DeferredInterrupts&) = delete;
  DeferredInterrupts& operator=(const DeferredInterrupts&) = delete;

  bool hasPendingSignal() const { return pending_signal_ != 0; }

 private:
  static constexpr std::array<int, 3> kSignals = {SIGINT, SIGTERM, SIGHUP};
  static inline volatile std::sig_atomic_t pending_signal_ = 0;
  std::array<void (*)(int), kSignals.size()> previous_handlers_{};
};

}  // namespace pcl::learned
