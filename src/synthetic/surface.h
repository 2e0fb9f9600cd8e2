#pragma once

#include <memory>
#include <optional>

#include "synthetic/mesh.h"

struct RTCSceneTy;

namespace pcl::learned {

/// A mesh that answers closest-point and ray queries, from any number of threads.
class Surface {
 public:
  struct Hit {
    Eigen::Vector3f point;
    Eigen::Vector3f normal;
    std::size_t face;
  };

  explicit Surface(TriangleMesh mesh);

  const TriangleMesh& mesh() const { return mesh_; }
  Hit findClosest(const Eigen::Vector3f& query) const;
  std::optional<Hit> castRay(const Eigen::Vector3f& origin, const Eigen::Vector3f& direction) const;

 private:
  TriangleMesh mesh_;
  std::shared_ptr<RTCSceneTy> scene_;
};

}  // namespace pcl::learned
