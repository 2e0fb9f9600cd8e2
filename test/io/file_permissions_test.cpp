#include <gtest/gtest.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/atomic_file_writer.h"
#include "temporary_directory.h"
#include "tiling/scratch_directory.h"

namespace pcl::learned::test {
namespace {

namespace fs = std::filesystem;

constexpr uid_t kOtherId = 12345;
constexpr const char* kAccessAcl = "system.posix_acl_access";

struct stat getStatus(const std::string& path) {
  struct stat status{};
  EXPECT_EQ(stat(path.c_str(), &status), 0);
  return status;
}

/// In Linux's format: the owner may write, and the user `kOtherId` alone may also read.
std::string makeAcl() {
  const std::array<std::uint32_t, 11> values = {2,   0x60001, ~0U, 0x40002, kOtherId, 0x4,
                                                ~0U, 0x40010, ~0U, 0x20,    ~0U};
  return {reinterpret_cast<const char*>(values.data()), sizeof values};
}

std::string readAcl(const std::string& path) {
  std::string value(256, '\0');
  value.resize(std::max<ssize_t>(0, getxattr(path.c_str(), kAccessAcl, value.data(), value.size())));
  return value;
}

void replaceFile(const std::string& path) {
  writeFileAtomically(path, [&](std::ostream& out) {
    for (const fs::path& entry : fs::directory_iterator(fs::path(path).parent_path())) {
      if (entry.extension() != ".part") continue;
      EXPECT_EQ(getStatus(entry).st_mode & ACCESSPERMS, 0600U);
    }
    out << "new";
  });
}

TEST(FilePermissions, AReplacedFileKeepsItsOwnerGroupAndMode) {
  const TemporaryDirectory scratch;
  const std::string path = scratch.write("file", "old");
  ASSERT_EQ(chmod(path.c_str(), 0640), 0);
  ASSERT_TRUE(geteuid() != 0 || chown(path.c_str(), kOtherId, kOtherId + 1) == 0);
  const struct stat before = getStatus(path);
  replaceFile(path);
  const struct stat after = getStatus(path);
  EXPECT_EQ(scratch.read("file"), "new");
  EXPECT_EQ(std::tie(after.st_uid, after.st_gid, after.st_mode),
            std::tie(before.st_uid, before.st_gid, before.st_mode));
}

TEST(FilePermissions, AclsAreKeptAndInheritedAsForAnyFile) {
  const TemporaryDirectory scratch;
  const std::string acl = makeAcl();
  const std::string with_acl = scratch.write("with_acl", "old");
  const std::string without_acl = scratch.write("without_acl", "old");
  if (setxattr(with_acl.c_str(), kAccessAcl, acl.data(), acl.size(), 0) != 0) GTEST_SKIP() << "no ACLs here";
  ASSERT_EQ(setxattr((scratch / "").c_str(), "system.posix_acl_default", acl.data(), acl.size(), 0), 0);
  for (const std::string& path : {with_acl, without_acl, scratch / "new"}) replaceFile(path);
  EXPECT_EQ(readAcl(with_acl), acl);
  EXPECT_EQ(readAcl(without_acl), "");
  EXPECT_EQ(readAcl(scratch / "new"), readAcl(scratch.write("reference", "")));
}

TEST(FilePermissions, ANewFileFollowsTheUmask) {
  const TemporaryDirectory scratch;
  replaceFile(scratch / "new");
  EXPECT_EQ(getStatus(scratch / "new").st_mode, getStatus(scratch.write("reference", "")).st_mode);
}

TEST(FilePermissions, AScratchDirectoryMustBeOwnedAndPrivate) {
  const TemporaryDirectory scratch;
  const std::string path = scratch / "tiles";
  const auto claim = [&] { return captureErrorMessage([&] { ScratchDirectory(path).acquireLock("job"); }); };
  EXPECT_EQ(claim(), "no error");
  EXPECT_EQ(claim(), "no error");
  ASSERT_EQ(chmod(path.c_str(), 0755), 0);
  EXPECT_CONTAINS(claim(), "mode 700");
  if (geteuid() != 0) return;
  ASSERT_EQ(chmod(path.c_str(), 0700), 0);
  ASSERT_EQ(chown(path.c_str(), kOtherId, kOtherId), 0);
  EXPECT_CONTAINS(claim(), "it has 12345");
}

}  // namespace
}  // namespace pcl::learned::test
