#include "model/model_store.h"

#include <dlfcn.h>
#include <link.h>

namespace pcl::learned {
namespace {

namespace fs = std::filesystem;

/// The commands link this code statically, and lie beside the library directory rather than in it.
fs::path findLibraryDirectory() {
  Dl_info symbol{};
  link_map* module = nullptr;
  dladdr1(reinterpret_cast<void*>(&findLibraryDirectory), &symbol, reinterpret_cast<void**>(&module),
          RTLD_DL_LINKMAP);
  const bool is_executable = *module->l_name == 0;
  std::error_code ignored;
  const fs::path directory =
      fs::weakly_canonical(is_executable ? "/proc/self/exe" : module->l_name, ignored).parent_path();
  return is_executable ? (directory / PCL_LEARNED_LIBRARIES_FROM_PROGRAMS).lexically_normal() : directory;
}

// Found as the library loads, since its path may be relative to a working directory that changes later.
const fs::path kLibraryDirectory = findLibraryDirectory();
const fs::path kShippedModelDirectory =
    (kLibraryDirectory / PCL_LEARNED_MODELS_FROM_LIBRARY).lexically_normal();

}  // namespace

const fs::path& getLibraryDirectory() { return kLibraryDirectory; }

fs::path findModel(const std::string& name_or_path) {
  const bool is_name = name_or_path.find_first_of("/.") == std::string::npos;
  fs::path path = is_name ? kShippedModelDirectory / (name_or_path + ".pt") : fs::path(name_or_path);
  if (fs::is_regular_file(path)) return path;
  if (is_name)
    throw std::runtime_error("model '" + name_or_path + "' is not a shipped model: there is no '" +
                             path.string() + "'");
  throw std::runtime_error("model '" + name_or_path +
                           (fs::exists(path) ? "' is not a file" : "' does not exist"));
}

}  // namespace pcl::learned
