#include <CLI/CLI.hpp>

#include <iostream>

#include "base/control_characters.h"
#include "inference/backend_selection.h"
#include "model/tensor_file.h"

int main(int argc, char** argv) try {
  using namespace pcl::learned;
  std::vector<std::string> paths;
  CLI::App app("Writes NAME.safetensors beside each NAME.pt, so that the model runs without LibTorch.",
               "pcl_learned_export_tensors");
  app.add_option("MODEL", paths, "A cloud, depth or sharpness model file")
      ->required()
      ->check(CLI::ExistingFile);
  CLI11_PARSE(app, argc, argv);
  for (const std::string& path : paths)
    writeTensorFile(readScriptedModel(std::filesystem::absolute(path), "cpu"));
  return 0;
} catch (const std::exception& error) {
  std::cerr << "pcl_learned_export_tensors: " << pcl::learned::replaceControlCharacters(error.what()) << '\n';
  return 1;
}
