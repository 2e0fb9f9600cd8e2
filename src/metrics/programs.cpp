#include "metrics/programs.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <format>
#include <system_error>

#include "metrics/benchmark_support.h"

namespace pcl::learned {

std::string getCommandPath(const std::string& name) {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path() / name;
}

ProgramRun runProgram(Arguments command) {
  std::vector<char*> argv(command.size() + 1);
  for (std::size_t i = 0; i < command.size(); ++i) argv[i] = command[i].data();
  posix_spawn_file_actions_t file_actions;
  posix_spawn_file_actions_init(&file_actions);
  posix_spawn_file_actions_addopen(&file_actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  rusage usage{};
  int status = 1;
  int spawn_error = 0;
  const double seconds = measureSeconds([&] {
    pid_t child = 0;
    spawn_error = posix_spawnp(&child, argv[0], &file_actions, nullptr, argv.data(), environ);
    if (spawn_error == 0) wait4(child, &status, 0, &usage);
  });
  posix_spawn_file_actions_destroy(&file_actions);
  if (spawn_error != 0)
    throw std::system_error(spawn_error, std::generic_category(), "cannot start '" + command[0] + "'");
  if (status != 0)
    throw std::runtime_error(std::format("'{}' failed with wait status {}", command[0], status));
  return {seconds, usage.ru_maxrss / 1024};
}

}  // namespace pcl::learned
