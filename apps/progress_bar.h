#pragma once

#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <string>

namespace pcl::learned {

/// Draws on standard error after `kDelay`: in place on a terminal, and in steps of 10% otherwise.
class ProgressBar {
 public:
  void operator()(double fraction) {
    constexpr int kWidthCharacters = 40;
    const int percent = static_cast<int>(100 * fraction);
    if (std::chrono::steady_clock::now() - start_time_ < kDelay) return;
    if (percent / step_percent_ == shown_percent_ / step_percent_ && shown_percent_ >= 0) return;
    if (percent == 100 && shown_percent_ < 0) return;
    shown_percent_ = percent;
    const std::string filled(percent * kWidthCharacters / 100, '#');
    std::fprintf(stderr, "[%-*s] %3d%%%c", kWidthCharacters, filled.c_str(), percent,
                 step_percent_ == 1 && percent < 100 ? '\r' : '\n');
  }

 private:
  static constexpr std::chrono::seconds kDelay{1};

  std::chrono::steady_clock::time_point start_time_ = std::chrono::steady_clock::now();
  int step_percent_ = isatty(STDERR_FILENO) != 0 ? 1 : 10;
  int shown_percent_ = -1;
};

}  // namespace pcl::learned
