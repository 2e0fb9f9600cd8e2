// Usage: write_cfg Filter|Surface. Prints that nodelet's dynamic_reconfigure file.
#include <iomanip>
#include <iostream>

#include "parameters.h"

// NOLINTNEXTLINE(bugprone-exception-escape): if memory runs out, so does the build
int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const std::string name = argv[1];
  std::cout << "#!/usr/bin/python3\nfrom dynamic_reconfigure.parameter_generator_catkin import *\ngen = "
               "ParameterGenerator()\n";
  using namespace pcl_learned_ros;
  // No bounds are generated: dynamic_reconfigure would clamp to them silently.
  for (const Parameter& parameter :
       makeDefaultParameters(name == "Surface" ? NodeKind::kSurface : NodeKind::kFilter)) {
    if (parameter.startup_only) continue;
    const std::vector<std::string> types = {"bool", "int", "float", "str"};
    const std::string& type = types[parameter.value.index()];
    std::cout << "gen.add(" << std::quoted(parameter.name) << ", " << (type == "float" ? "double" : type)
              << "_t, 0, " << std::quoted(parameter.description) << ", " << type << '(';
    const char* quote = type == "str" ? "'" : "";
    std::visit([&](const auto& value) { std::cout << quote << value << quote << "))\n"; }, parameter.value);
  }
  std::cout << "gen.generate('pcl_learned_ros', 'pcl_learned_ros', '" << name << "')\n";
}
