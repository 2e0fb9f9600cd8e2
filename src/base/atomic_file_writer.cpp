#include "base/atomic_file_writer.h"

#include <fcntl.h>
#include <linux/limits.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <ext/stdio_filebuf.h>

#include <cerrno>
#include <cstring>
#include <format>
#include <optional>
#include <random>

namespace pcl::learned {
namespace {

namespace fs = std::filesystem;

constexpr const char* kAccessAcl = "system.posix_acl_access";
constexpr const char* kDefaultAcl = "system.posix_acl_default";

std::optional<std::string> readAttribute(const fs::path& path, const char* name) {
  std::string value(XATTR_SIZE_MAX, '\0');
  const ssize_t size = getxattr(path.c_str(), name, value.data(), value.size());
  return size < 0 ? std::nullopt : std::optional(value.substr(0, size));
}

bool writeAttribute(int descriptor, const char* name, const std::string& value) {
  return fsetxattr(descriptor, name, value.data(), value.size(), 0) == 0;
}

}  // namespace

AtomicFileWriter::AtomicFileWriter(const fs::path& destination, const std::string& tag)
    : display_path_(destination), destination_(fs::weakly_canonical(fs::absolute(destination))) {
  if (fs::exists(destination_) && !fs::is_regular_file(destination_)) fail("the path is not a regular file");
  const fs::path directory = destination_.parent_path();
  if (access(directory.c_str(), W_OK) != 0) fail(std::strerror(errno));
  if (fs::exists(destination_) && access(destination_.c_str(), W_OK) != 0) fail(std::strerror(errno));
  temporary_path_ = directory / std::format(".pcl_learned-{}.part",
                                            tag.empty() ? std::to_string(std::random_device()()) : tag);
}

AtomicFileWriter::~AtomicFileWriter() {
  std::error_code ignored;
  fs::remove(temporary_path_, ignored);
}

void AtomicFileWriter::write(const std::function<void(std::ostream&)>& write_contents) {
  fs::remove(temporary_path_);
  // Private until complete. O_EXCL rejects a file or symbolic link that another user created.
  const int descriptor =
      open(temporary_path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (descriptor < 0) fail(std::strerror(errno));
  __gnu_cxx::stdio_filebuf<char> buffer(descriptor, std::ios::out | std::ios::binary);  // owns the descriptor
  std::ostream file(&buffer);
  file.imbue(std::locale::classic());
  file.exceptions(std::ios::badbit | std::ios::failbit);  // a full disk should stop a long write at once
  try {
    write_contents(file);
    file.flush();
  } catch (const std::ios::failure&) {
    fail(std::strerror(errno));
  }
  fs::exists(destination_) ? copyAttributes(descriptor) : applyDefaultPermissions(descriptor);
  // Without this, a power failure after the rename could leave an empty file in place of the old one.
  if (fsync(descriptor) != 0 || buffer.close() == nullptr) fail(std::strerror(errno));
}

// File systems without owners or modes reject these calls, which leaves the file private and is no error.
void AtomicFileWriter::copyAttributes(int descriptor) const {
  struct stat original{};
  if (stat(destination_.c_str(), &original) != 0) fail(std::strerror(errno));
  // Only root can change the owner.
  const bool has_group = fchown(descriptor, original.st_uid, original.st_gid) == 0 ||
                         fchown(descriptor, static_cast<uid_t>(-1), original.st_gid) == 0;
  fremovexattr(descriptor, kAccessAcl);  // inherited from the directory
  std::string names(XATTR_LIST_MAX, '\0');
  names.resize(std::max<ssize_t>(0, listxattr(destination_.c_str(), names.data(), names.size())));
  for (const char* name = names.data(); name < names.data() + names.size(); name += std::strlen(name) + 1) {
    const std::optional<std::string> value = readAttribute(destination_, name);
    if (value && !writeAttribute(descriptor, name, *value) && std::string_view(name) == kAccessAcl)
      fail(std::string("the ACL cannot be preserved: ") + std::strerror(errno));
  }
  mode_t mode = original.st_mode & ACCESSPERMS;
  if (!has_group)
    mode &= ~S_IRWXG | (mode & S_IRWXO) << 3;  // limits the new group to the permissions of others
  fchmod(descriptor, mode);
}

/// Applies the permissions that the default ACL or the umask gives a new file.
void AtomicFileWriter::applyDefaultPermissions(int descriptor) const {
  const std::optional<std::string> acl = readAttribute(destination_.parent_path(), kDefaultAcl);
  if (struct stat status{};
      acl && writeAttribute(descriptor, kAccessAcl, *acl) && fstat(descriptor, &status) == 0) {
    fchmod(descriptor, status.st_mode & DEFFILEMODE);
    return;
  }
  const mode_t mask = umask(S_IRWXG | S_IRWXO);  // the only way to read it
  umask(mask);
  fchmod(descriptor, DEFFILEMODE & ~mask);
}

void AtomicFileWriter::commit() {
  std::error_code error;
  fs::rename(temporary_path_, destination_, error);
  if (error) fail(error.message());
  // Makes the rename durable. The file is in place, so a directory that cannot be synced is no error.
  if (const int directory = open(destination_.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
      directory >= 0) {
    fsync(directory);
    close(directory);
  }
}

void AtomicFileWriter::fail(const std::string& cause) const {
  throw std::runtime_error(std::format("cannot write '{}': {}", display_path_.string(), cause));
}

void writeFileAtomically(const fs::path& destination,
                         const std::function<void(std::ostream&)>& write_contents) {
  AtomicFileWriter file(destination);
  file.write(write_contents);
  file.commit();
}

}  // namespace pcl::learned
