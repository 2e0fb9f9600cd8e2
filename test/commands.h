#pragma once

#include "support.h"

namespace pcl::learned::test {

/// Runs the commands in a temporary directory.
class Commands : public ::testing::Test {
 protected:
  /// Returns whether the exit status is zero. `prefix` is shell text that precedes the program. Standard
  /// output and standard error go to "out" and "err" in `logs_`.
  bool runCommand(const std::string& command, const std::string& prefix = "") {
    const std::string line = "cd '" + files_ / "" + "' && " + prefix + " '" PCL_LEARNED_BIN "'/" + command +
                             " >'" + logs_ / "out" + "' 2>'" + logs_ / "err" + "'";
    return std::system(line.c_str()) == 0;
  }

  TemporaryDirectory files_;
  TemporaryDirectory logs_;
};

}  // namespace pcl::learned::test
