#pragma once

#include <filesystem>
#include <fstream>
#include <vector>

#include "base/atomic_file_writer.h"

namespace pcl::learned {

/// The temporary files of a run, which are arrays in this machine's memory layout.
class ScratchDirectory {
 public:
  explicit ScratchDirectory(std::filesystem::path path) : path_(std::move(path)) {}
  ~ScratchDirectory();
  ScratchDirectory(const ScratchDirectory&) = delete;
  ScratchDirectory& operator=(const ScratchDirectory&) = delete;

  const std::filesystem::path& getPath() const { return path_; }

  /// Creates and locks the directory. Its files stay only if they have the same `fingerprint`.
  void acquireLock(const std::string& fingerprint);
  bool isLocked() const { return lock_descriptor_ >= 0; }
  /// Does nothing unless this object holds the lock.
  void removeDirectory();

  bool hasFile(const std::string& name) const { return std::filesystem::exists(path_ / name); }
  void removeFile(const std::string& name) const { std::filesystem::remove(path_ / name); }
  template <class T>
  std::size_t countElements(const std::string& name) const {
    return hasFile(name) ? std::filesystem::file_size(path_ / name) / sizeof(T) : 0;
  }

  /// Atomic, so the existence of the file also marks its work as finished.
  template <class T>
  void writeArray(const std::string& name, const std::vector<T>& values) const {
    writeFileAtomically(path_ / name, [&](std::ostream& out) {
      out.write(reinterpret_cast<const char*>(values.data()),
                static_cast<std::streamsize>(values.size() * sizeof(T)));
    });
  }

  /// Appends `values` to a file, and clears them. It is not atomic, so no resumed run may depend on it.
  template <class T>
  void flushArray(const std::string& name, std::vector<T>& values) const {
    appendBytes(name, values.data(), values.size() * sizeof(T));
    values.clear();
  }

  class Reader {
   public:
    Reader(const ScratchDirectory& directory, const std::string& name);

    template <class T>
    void readElements(std::size_t first, std::size_t count, T* values) {
      readBytes(first * sizeof(T), count * sizeof(T), values);
    }

   private:
    void readBytes(std::size_t offset, std::size_t size, void* bytes);

    std::filesystem::path path_;
    std::ifstream file_;
  };

  template <class T>
  std::vector<T> readArray(const std::string& name, std::size_t first, std::size_t count) const {
    std::vector<T> values(count);
    if (count > 0) Reader(*this, name).readElements(first, count, values.data());
    return values;
  }
  template <class T>
  std::vector<T> readArray(const std::string& name) const {
    return readArray<T>(name, 0, countElements<T>(name));
  }

 private:
  void appendBytes(const std::string& name, const void* bytes, std::size_t size) const;

  std::filesystem::path path_;
  int lock_descriptor_ = -1;
};

}  // namespace pcl::learned
