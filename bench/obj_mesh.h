#pragma once

#include <filesystem>

#include "synthetic/mesh.h"

namespace pcl::learned {

void writeObjMesh(const std::filesystem::path& path, const TriangleMesh& mesh);

}  // namespace pcl::learned
