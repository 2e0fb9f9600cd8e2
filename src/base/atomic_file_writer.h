#pragma once

#include <filesystem>
#include <functional>
#include <ostream>

namespace pcl::learned {

/// Writes a temporary file in the destination's directory, which `commit` renames to the destination; without
/// that call, the destination is unchanged. The new file inherits the owner, group, mode, ACL and other
/// extended attributes of the file that it replaces. Errors name the destination.
class AtomicFileWriter {
 public:
  /// A `tag` makes the temporary path deterministic, so that it replaces the one of a killed process.
  explicit AtomicFileWriter(const std::filesystem::path& destination, const std::string& tag = "");
  ~AtomicFileWriter();
  AtomicFileWriter(const AtomicFileWriter&) = delete;
  AtomicFileWriter& operator=(const AtomicFileWriter&) = delete;

  void write(const std::function<void(std::ostream&)>& write_contents);
  void commit();

 private:
  void copyAttributes(int descriptor) const;
  void applyDefaultPermissions(int descriptor) const;
  [[noreturn]] void fail(const std::string& cause) const;

  std::filesystem::path display_path_;  // as the caller spelled it
  std::filesystem::path destination_;
  std::filesystem::path temporary_path_;
};

void writeFileAtomically(const std::filesystem::path& destination,
                         const std::function<void(std::ostream&)>& write_contents);

}  // namespace pcl::learned
