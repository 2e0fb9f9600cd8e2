#include "tiling/job_fingerprint.h"

#include <pcl/learned/option_table.h>

#include <link.h>

#include <format>
#include <set>

#include "denoise/model_selection.h"
#include "model/model_store.h"

namespace pcl::learned {
namespace {

/// Returns one line with the file's path, size and modification time.
std::string formatFileIdentity(const std::filesystem::path& path) {
  std::error_code ignored;  // reading the file reports any error
  return std::format("{} {} {}\n", std::filesystem::weakly_canonical(path, ignored).string(),
                     std::filesystem::file_size(path, ignored),
                     std::filesystem::last_write_time(path, ignored).time_since_epoch().count());
}

/// Returns the executable, and those of this project's shared libraries that are loaded.
std::set<std::filesystem::path> findProgramFiles() {
  using Paths = std::set<std::filesystem::path>;
  Paths paths = {"/proc/self/exe"};
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t /*size*/, void* data) {
        const std::filesystem::path path = library->dlpi_name;
        if (path.filename().string().contains("pcl_learned")) static_cast<Paths*>(data)->insert(path);
        return 0;
      },
      &paths);
  return paths;
}

}  // namespace

std::string computeJobFingerprint(std::span<const std::filesystem::path> input_paths,
                                  const FilterOptions& options) {
  std::string text = formatOptions(options) + '\n';
  for (const std::filesystem::path& path : findProgramFiles()) text += formatFileIdentity(path);
  text += formatFileIdentity(findModel(resolveModelName(options, false)));
  for (const std::filesystem::path& path : input_paths) text += formatFileIdentity(path);
  return text;
}

}  // namespace pcl::learned
