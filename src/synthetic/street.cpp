#include "synthetic/street.h"

#include "synthetic/random_shapes.h"
#include "synthetic/solids.h"

namespace pcl::learned {
namespace {

using Eigen::Vector3f;

TriangleMesh& translateMesh(TriangleMesh& mesh, const Vector3f& offset) {
  return transformMesh(mesh, Eigen::Affine3f(Eigen::Translation3f(offset)));
}

TriangleMesh generateBuilding(Random& random) {
  const Vector3f size{random.uniform(4, 18), random.uniform(4, 18), random.uniform(3, 14)};
  TriangleMesh walls = makeBox(size);
  for (int ledges = random.integer(0, 5); ledges > 0; --ledges) {
    const float overhang = random.logUniform(0.1F, 1);
    TriangleMesh ledge =
        makeBox({size.x() + overhang, random.uniform(0.3F, size.y()), random.uniform(0.2F, 2)});
    appendMesh(walls, translateMesh(ledge, {0, 0, size.z() * random.uniform(-0.5F, 0.5F)}));
  }
  if (random.bernoulli(0.6F)) {
    TriangleMesh roof =
        sweepProfile({{0, 0}, {1, 0}, {random.uniform(0, 0.3F), random.uniform(1, 4)}, {0, 4}},
                     {{0.55F, 0.55F}, {-0.55F, 0.55F}, {-0.55F, -0.55F}, {0.55F, -0.55F}});
    transformMesh(roof, Eigen::Translation3f(0, 0, size.z() / 2) * Eigen::Scaling(size.x(), size.y(), 1.F));
    appendMesh(walls, roof);
  }
  return translateMesh(walls, {0, 0, size.z() / 2 - 1});
}

TriangleMesh generateTree(Random& random) {
  const Vector3f radii = random.logUniform(0.6F, 3.5F) * random.uniform3(0.8F, 1.3F);
  const Vector3f center(0, 0, radii.z() * random.uniform(0.6F, 2.2F));
  TriangleMesh crown = generateFoliage(radii, radii.x() * random.uniform(0.025F, 0.06F), random);
  return appendMesh(translateMesh(crown, center), makeRod(-Vector3f::UnitZ(), center, 0.07F * radii.x()));
}

/// Poles in a row, with rails or wires between them.
TriangleMesh generateFence(float pitch, float height, float pole_radius, float rail_radius, int pole_count,
                           Random& random) {
  TriangleMesh mesh;
  for (int pole = 0; pole < pole_count; ++pole) {
    const float x = pitch * static_cast<float>(pole);
    appendMesh(mesh, makeRod({x, 0, -1}, {x, 0, height}, pole_radius));
  }
  for (int rail = random.integer(0, 2); rail >= 0; --rail) {
    const float z = height * (1 - 0.2F * static_cast<float>(rail));
    appendMesh(mesh, makeRod({0, 0, z}, {pitch * static_cast<float>(pole_count - 1), 0, z}, rail_radius));
  }
  return mesh;
}

TriangleMesh generateStreetItem(Random& random) {
  switch (random.integer(0, 7)) {
    case 0:
      return generateBuilding(random);
    case 1: {
      TriangleMesh object = random.bernoulli(0.3F) ? generateAssembly(random) : generateSolid(random);
      return transformMesh(
          object, Eigen::Translation3f(0, 0, 0.5F) * Eigen::Scaling(random.uniform(0.5F, 2.2F), 0.9F, 0.9F));
    }
    case 2:
      return generateFence(random.uniform(5, 20), random.uniform(3, 9), random.uniform(0.04F, 0.15F),
                           random.logUniform(0.01F, 0.08F), 3, random);
    case 3:
      return generateFence(random.logUniform(0.12F, 1.5F), random.uniform(0.9F, 2),
                           random.logUniform(0.01F, 0.04F), 0.025F, random.integer(8, 30), random);
    default:
      return generateTree(random);
  }
}

}  // namespace

TriangleMesh makeRod(const Vector3f& from, const Vector3f& to, float radius) {
  TriangleMesh mesh = makePrism(makeRegularPolygon(16), (to - from).norm());
  return transformMesh(mesh, Eigen::Translation3f((from + to) / 2) *
                                 Eigen::Quaternionf::FromTwoVectors(Vector3f::UnitZ(), to - from) *
                                 Eigen::Scaling(radius, radius, 1.F));
}

TriangleMesh generateFoliage(const Vector3f& radii, float leaf_size, Random& random) {
  TriangleMesh mesh;
  const auto leaf_count = static_cast<std::uint32_t>(5 * radii.x() * radii.z() / (leaf_size * leaf_size));
  for (std::uint32_t leaf = 0; leaf < leaf_count; ++leaf) {
    const Vector3f center = radii.cwiseProduct(std::cbrt(random.uniform()) * random.direction());
    const Eigen::Matrix3f axes = leaf_size * random.rotation();
    mesh.vertices.insert(mesh.vertices.end(),
                         {center + axes.col(0), center + axes.col(1), center - axes.col(0)});
    mesh.triangles.push_back({3 * leaf, 3 * leaf + 1, 3 * leaf + 2});
  }
  return mesh;
}

TriangleMesh generateStreet(Random& random) {
  constexpr float kMinClearance = 1;  // meters around the origin
  const float ground_z = -random.uniform(1.2F, 2.4F);
  TriangleMesh street = generateSheet(random);
  const float center_z = street.vertices.back().z();
  transformMesh(street, Eigen::Translation3f(0, 0, ground_z) *
                            Eigen::Scaling(35.F, 35.F, random.uniform(0, 2)) *
                            Eigen::Translation3f(0, 0, -center_z));
  for (int items = random.integer(20, 40); items > 0; --items) {
    TriangleMesh item = generateStreetItem(random);
    const auto generate_rotation = [&] {
      return Eigen::AngleAxisf(random.uniform(0, 2 * kPi), Vector3f::UnitZ());
    };
    const Vector3f position = generate_rotation() * Vector3f(random.logUniform(3, 35), 0, ground_z);
    transformMesh(item, Eigen::Translation3f(position) * generate_rotation());
    if (computeBoundingBox(item).exteriorDistance(Vector3f::Zero()) > kMinClearance) appendMesh(street, item);
  }
  return street;
}

}  // namespace pcl::learned
