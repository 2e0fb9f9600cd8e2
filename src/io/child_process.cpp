#include "io/child_process.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <system_error>

namespace pcl::learned {
namespace {

constexpr int kPipeBytes = 1 << 20;

[[noreturn]] void runChild(const std::function<void(const ChildProcess::Writer&)>& produce, int pipe) {
  // A crash is an expected outcome: no core dump, no backtrace from a library's handler, no message.
  prctl(PR_SET_DUMPABLE, 0);
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGABRT}) std::signal(signal, SIG_DFL);
  if (pipe != STDERR_FILENO) close(STDERR_FILENO);
  try {
    produce([pipe](std::span<const char> bytes) {
      while (!bytes.empty()) {
        const ssize_t count = TEMP_FAILURE_RETRY(write(pipe, bytes.data(), bytes.size()));
        if (count < 0) _exit(EXIT_FAILURE);
        bytes = bytes.subspan(count);
      }
    });
  } catch (...) {
    _exit(EXIT_FAILURE);
  }
  _exit(EXIT_SUCCESS);
}

}  // namespace

ChildProcess::ChildProcess(const std::function<void(const Writer&)>& produce) {
  std::array<int, 2> descriptors{};
  if (pipe2(descriptors.data(), O_CLOEXEC) != 0)
    throw std::system_error(errno, std::generic_category(), "pipe");
  pipe_ = descriptors[0];
  fcntl(pipe_, F_SETPIPE_SZ, kPipeBytes);
  process_id_ = fork();
  const int error = errno;
  if (process_id_ <= 0) close(pipe_);
  if (process_id_ == 0) runChild(produce, descriptors[1]);
  close(descriptors[1]);
  if (process_id_ < 0) throw std::system_error(error, std::generic_category(), "fork");
}

ChildProcess::~ChildProcess() {
  close(pipe_);  // which ends the child at its next write
  TEMP_FAILURE_RETRY(waitpid(process_id_, nullptr, 0));
}

bool ChildProcess::readBytes(std::span<std::uint8_t> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(read(pipe_, bytes.data(), bytes.size()));
    if (count <= 0) return false;
    bytes = bytes.subspan(count);
  }
  return true;
}

}  // namespace pcl::learned
