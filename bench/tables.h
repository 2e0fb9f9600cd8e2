#pragma once

#include <hwy/targets.h>

#include <CLI/CLI.hpp>

#include <cstdio>
#include <map>

#include "base/parallel.h"

namespace pcl::learned {

/// A benchmark's `main`: prints the table that the arguments name, or else the first. `Options` has
/// `threads`.
template <class Options>
int runBenchmark(int argc, char** argv, const char* description,
                 const std::vector<std::pair<std::string, void (*)(const Options&)>>& tables,
                 void (*add_options)(CLI::App&, Options&)) try {
  const std::map<std::string, void (*)(const Options&)> by_name(tables.begin(), tables.end());
  std::string table = tables.front().first;
  Options options;
  CLI::App app(description);
  app.add_option("TABLE", table)->check(CLI::IsMember(by_name))->capture_default_str();
  app.add_option("--threads", options.threads, "Thread count of every method")
      ->check(CLI::PositiveNumber)
      ->capture_default_str();
  app.add_flag_callback("--avx2", [] { hwy::DisableTargets(HWY_AVX2 - 1); }, "Disable the AVX-512 kernels");
  add_options(app, options);
  CLI11_PARSE(app, argc, argv);
  const ThreadLimit limit(options.threads);
  by_name.at(table)(options);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

}  // namespace pcl::learned
