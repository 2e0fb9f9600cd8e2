#pragma once

#include "geometry/crease_angle.h"
#include "synthetic/mesh.h"

namespace pcl::learned {

struct Part {
  std::string name;
  TriangleMesh mesh;
  std::vector<Segment> creases;
};

/// Reads the parts in `directory`. If that path is empty, generates parts with no dihedral angle near
/// `kCreaseAngleDegrees`.
std::vector<Part> loadParts(const std::filesystem::path& directory);

std::vector<std::filesystem::path> listFilesWithSuffix(const std::filesystem::path& directory,
                                                       const std::string& suffix);

}  // namespace pcl::learned
