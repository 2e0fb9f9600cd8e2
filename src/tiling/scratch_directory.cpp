#include "tiling/scratch_directory.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <format>
#include <utility>

namespace pcl::learned {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void throwScratchError(const char* verb, const fs::path& path, const std::string& cause) {
  throw std::runtime_error(std::format("cannot {} '{}': {}", verb, path.string(), cause));
}

}  // namespace

ScratchDirectory::~ScratchDirectory() {
  if (lock_descriptor_ >= 0) close(lock_descriptor_);
}

void ScratchDirectory::acquireLock(const std::string& fingerprint) {
  // It holds the user's points, and will be emptied, so this user and program must own it.
  struct stat status{};
  const bool is_new = mkdir(path_.c_str(), S_IRWXU) == 0;
  if ((!is_new && errno != EEXIST) || lstat(path_.c_str(), &status) != 0)
    throwScratchError("create", path_, std::strerror(errno));
  if (!S_ISDIR(status.st_mode) || (!hasFile("lock") && !fs::is_empty(path_)))
    throwScratchError("use", path_, "it is not a scratch directory of this program");
  if (!is_new && (status.st_uid != geteuid() || (status.st_mode & ACCESSPERMS) != S_IRWXU))
    throwScratchError(
        "use", path_,
        std::format(
            "a scratch directory must have the owner {} and the mode 700, and it has {} and {:o}; delete "
            "it, or choose another with --scratch",
            geteuid(), status.st_uid, status.st_mode & ACCESSPERMS));
  lock_descriptor_ =
      open((path_ / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, S_IRUSR | S_IWUSR);
  if (lock_descriptor_ < 0) throwScratchError("use", path_, std::strerror(errno));
  // Some cluster file systems have no locks, which is no reason to stop.
  if (flock(lock_descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    close(std::exchange(lock_descriptor_, -1));
    throwScratchError("use", path_, "another run is writing the same output");
  }
  const std::vector<char> description(fingerprint.begin(), fingerprint.end());
  if (hasFile("plan") && readArray<char>("fingerprint") == description) return;
  removeFile("plan");
  for (const fs::directory_entry& entry : fs::directory_iterator(path_))
    if (entry.path().filename() != "lock") fs::remove(entry);
  writeArray("fingerprint", description);
}

void ScratchDirectory::removeDirectory() {
  if (lock_descriptor_ < 0) return;
  std::error_code ignored;
  fs::remove(path_ / "plan", ignored);  // first, so that nothing resumes from half of the files
  for (const fs::directory_entry& entry : fs::directory_iterator(path_, ignored))
    if (entry.path().filename() != "lock") fs::remove(entry, ignored);
  close(std::exchange(lock_descriptor_, -1));  // NFS keeps a directory with an open file in it
  fs::remove_all(path_, ignored);
}

void ScratchDirectory::appendBytes(const std::string& name, const void* bytes, std::size_t size) const {
  std::ofstream file(path_ / name, std::ios::binary | std::ios::app);
  file.write(static_cast<const char*>(bytes), static_cast<std::streamsize>(size));
  file.close();
  if (!file) throwScratchError("write", path_ / name, std::strerror(errno));
}

ScratchDirectory::Reader::Reader(const ScratchDirectory& directory, const std::string& name)
    : path_(directory.getPath() / name) {
  file_.rdbuf()->pubsetbuf(nullptr, 0);  // access is random
  file_.open(path_, std::ios::binary);
  if (!file_) throwScratchError("read", path_, std::strerror(errno));
}

void ScratchDirectory::Reader::readBytes(std::size_t offset, std::size_t size, void* bytes) {
  if (!file_.seekg(static_cast<std::streamoff>(offset))
           .read(static_cast<char*>(bytes), static_cast<std::streamsize>(size)))
    throwScratchError("read", path_, "it is truncated; delete its directory to start again");
}

}  // namespace pcl::learned
