#pragma once

#include "geometry/crease_angle.h"
#include "synthetic/random.h"
#include "synthetic/surface.h"
#include "train/depth_sensors.h"

namespace pcl::learned {

/// The meshes in a directory, each scaled to unit area.
class MeshLibrary {
 public:
  MeshLibrary() = default;
  /// Reads every mesh below `directory`. Throws if there is none, or if one is unreadable.
  explicit MeshLibrary(const std::filesystem::path& directory);

  std::size_t size() const { return surfaces_.size(); }
  const std::shared_ptr<const Surface>& selectUniformly(Random& random) const {
    return surfaces_[random.index(size())];
  }
  /// Weights the meshes by thickness, since thin shells tolerate little noise.
  const std::shared_ptr<const Surface>& selectByThickness(Random& random) const;

 private:
  std::vector<std::shared_ptr<const Surface>> surfaces_;
  std::vector<double> weights_;
};

/// Exact samples of a surface, with either a noise level to simulate or a real sensor's measurements.
struct Scene {
  std::shared_ptr<const Surface> surface;
  Points points;
  Points rays;  // from the scanner to each point; empty if there was none
  float max_noise = 0;
  Sensor sensor = Sensor::kAny;
  std::vector<Segment> creases = {};  // only for the edge detector
  Points measured = {};
  std::shared_ptr<const DepthExample> frame = {};  // a real depth frame, which replaces the members above
  float noise_skew = 1.3F;  // above 1, weak noise is drawn more often than strong noise
};

struct TrainingData {
  MeshLibrary library;
  Sensor sensor = Sensor::kAny;
  std::vector<Scene> scans;     // parts of the user's scans
  std::vector<Scene> held_out;  // other parts, for validation
};

Scene generateScene(const MeshLibrary& library, Sensor sensor, Random& random);

/// A room with furniture and small objects. Its points are only targets for a camera.
Scene generateFurnishedScene(const MeshLibrary& library, Random& random);

/// A single part with moderate noise, all of whose creases are edges of its mesh.
Scene generatePartScene(const MeshLibrary& library, Random& random);

}  // namespace pcl::learned
