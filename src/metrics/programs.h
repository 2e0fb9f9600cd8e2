#pragma once

#include <string>
#include <vector>

namespace pcl::learned {

using Arguments = std::vector<std::string>;

struct ProgramRun {
  double seconds;
  long peak_mebibytes;
};

/// Returns the path of the command `name` in this executable's directory.
std::string getCommandPath(const std::string& name);

/// Discards the standard output. Throws unless the program succeeds.
ProgramRun runProgram(Arguments command);

}  // namespace pcl::learned
