#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>

namespace pcl::learned {

/// Returns a shipped model's file if `name_or_path` is its bare name, or else that path. Throws if there is
/// no such file.
std::filesystem::path findModel(const std::string& name_or_path);

/// Returns the directory that holds the shared library and its plugins.
const std::filesystem::path& getLibraryDirectory();

/// Builds `Model(path, device)` once for the whole process, and again only if the file changes.
template <class Model>
std::shared_ptr<const Model> loadOnce(const std::string& name_or_path, const std::string& device) {
  namespace fs = std::filesystem;
  using FileVersion = std::pair<fs::file_time_type, std::uintmax_t>;
  using Cache =
      std::map<std::pair<fs::path, std::string>, std::pair<FileVersion, std::shared_ptr<const Model>>>;
  static std::mutex mutex;
  static Cache& cache = *new Cache();  // never destroyed: at exit, LibTorch may already be unloaded

  const fs::path path = findModel(name_or_path);
  const FileVersion version{fs::last_write_time(path), fs::file_size(path)};
  const std::lock_guard<std::mutex> lock(mutex);
  auto& entry = cache[{fs::canonical(path), device}];
  if (!entry.second || entry.first != version)
    entry = {version, std::make_shared<const Model>(path.string(), device)};
  return entry.second;
}

}  // namespace pcl::learned
