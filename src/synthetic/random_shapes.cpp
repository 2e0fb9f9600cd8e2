#include "synthetic/random_shapes.h"

#include "synthetic/solids.h"

namespace pcl::learned {
namespace {

TriangleMesh& scaleMesh(TriangleMesh& mesh, const Eigen::Vector3f& factors) {
  return transformMesh(mesh, Eigen::Affine3f(factors.asDiagonal()));
}

TriangleMesh& warpMesh(TriangleMesh& mesh, Random& random, int wave_count, float frequency, float amplitude) {
  for (int wave = 0; wave < wave_count; ++wave) {
    const Eigen::Vector3f displacement = amplitude * random.normal3();
    const Eigen::Vector3f wave_vector = frequency * random.normal3();
    const float phase = random.uniform(0, 2 * kPi);
    for (Eigen::Vector3f& vertex : mesh.vertices)
      vertex += std::sin(vertex.dot(wave_vector) + phase) * displacement;
  }
  return mesh;
}

Polygon generateOutline(Random& random) {
  if (random.bernoulli(0.4F)) return makeRegularPolygon(96);
  if (random.bernoulli(0.6F)) return makeRegularPolygon(random.bernoulli(0.4F) ? 4 : random.integer(3, 10));
  Polygon star = makeRegularPolygon(4 * random.integer(2, 12));
  const float depth = random.uniform(0.6F, 0.92F);
  const bool is_gear = random.bernoulli(0.5F);
  for (std::size_t i = 0; i < star.size(); ++i)
    star[i] *= is_gear ? (i % 4 < 2 ? 1 : depth) : random.uniform(depth, 1);
  return star;
}

TriangleMesh generateTurnedPart(Random& random) {
  const float bore_radius = random.bernoulli(0.5F) ? 0 : random.uniform(0.1F, 0.35F);
  float z = -0.6F;
  Polygon profile = {{bore_radius, z}, {random.uniform(0.45F, 1), z}};
  for (int stage = random.integer(1, 5); stage > 0; --stage) {
    z += random.logUniform(0.05F, 0.7F);
    profile.emplace_back(random.bernoulli(0.6F) ? profile.back().x() : random.uniform(0.45F, 1), z);
    if (stage > 1 && random.bernoulli(0.7F)) profile.emplace_back(random.uniform(0.45F, 1), z);
  }
  profile.emplace_back(bore_radius, z);
  profile.push_back(profile.front());
  return sweepProfile(profile, generateOutline(random));
}

TriangleMesh generatePolyhedron(Random& random) {
  const int ring_count = random.integer(2, 6);
  TriangleMesh mesh = makeSphere(ring_count, random.integer(3, 2 * ring_count + 2));
  const float radius_variation = random.bernoulli(0.5F) ? 0.08F : 0.45F;
  for (Eigen::Vector3f& vertex : mesh.vertices)
    vertex *= random.uniform(1 - radius_variation, 1 + radius_variation);
  return mesh;
}

TriangleMesh generateBlob(Random& random) {
  TriangleMesh mesh = random.bernoulli(0.5F) ? makeTorus(random.uniform(0.1F, 0.6F)) : makeSphere();
  warpMesh(mesh, random, random.integer(0, 8), 1.6F, 0.08F);
  return warpMesh(mesh, random, random.bernoulli(0.25F) ? 6 : 0, 5, 0.015F);
}

/// Returns a rod, slat or tube along z.
TriangleMesh generateMember(Random& random, float gauge) {
  const float length = random.uniform(0.5F, 2);
  const float radius = gauge * random.uniform(0.7F, 1.6F);
  TriangleMesh mesh;
  switch (random.integer(0, 4)) {
    case 0:
      return makeBox({2 * radius, random.logUniform(3 * radius, 1.2F), length});
    case 1:
      return makeBox({2 * radius, radius * random.uniform(1.5F, 4), length});
    case 2:
      mesh = makePrism(makeRegularPolygon(24), length);
      return scaleMesh(mesh, {radius, radius, 1});
    case 3:  // a limb
      mesh = makeSphere(32, 20);
      return warpMesh(scaleMesh(mesh, {1.5F * radius, radius * random.logUniform(1.2F, 5), length / 2}),
                      random, 3, 2, 0.06F);
    default:  // a bent tube
      mesh = makeTorus(2 * radius, 16, 48);
      return warpMesh(scaleMesh(mesh, {0.5F, 0.5F, 0.5F}), random, 3, 2, 0.05F);
  }
}

Eigen::Matrix3f generateAxisPermutation(Random& random) {
  return Eigen::AngleAxisf(2 * kPi / 3 * static_cast<float>(random.integer(0, 2)),
                           Eigen::Vector3f::Ones().normalized())
      .toRotationMatrix();
}

}  // namespace

TriangleMesh generateSolid(Random& random) {
  TriangleMesh mesh;
  switch (random.integer(0, 4)) {
    case 0: {
      const Polygon outline = generateOutline(random);
      const float height = random.logUniform(0.2F, 2.5F);
      mesh = makePrism(outline, height, random.bernoulli(0.5F) ? 0 : random.uniform(0.2F, 0.85F));
      break;
    }
    case 1:
      mesh = generateTurnedPart(random);
      break;
    case 2:
      mesh = generatePolyhedron(random);
      break;
    case 3:
      mesh = random.bernoulli(0.5F) ? generatePolyhedron(random) : makeBox(random.uniform3(0.6F, 2));
      break;
    default:
      mesh = generateBlob(random);
  }
  return random.bernoulli(0.5F) ? mesh : scaleMesh(mesh, random.uniform3(0.7F, 1.3F));
}

TriangleMesh generateAssembly(Random& random) {
  TriangleMesh assembly;
  const float gauge = random.logUniform(0.025F, 0.1F);
  const bool is_axis_aligned = random.bernoulli(0.55F);
  const auto generate_pose = [&]() -> Eigen::Affine3f {
    const Eigen::Translation3f translation(random.uniform3(-0.5F, 0.5F));
    return translation *
           Eigen::Affine3f(is_axis_aligned ? generateAxisPermutation(random) : random.rotation());
  };
  for (int bodies = random.integer(0, 2); bodies > 0; --bodies) {
    TriangleMesh body = generateSolid(random);
    scaleMesh(body, random.uniform3(0.2F, 0.5F));
    appendMesh(assembly, transformMesh(body, generate_pose()));
  }
  for (int members = random.integer(2, 7); members > 0; --members) {
    TriangleMesh part = generateMember(random, gauge);
    const Eigen::Affine3f placement = generate_pose();
    const Eigen::Vector3f pitch = placement.linear().col(0) * gauge * random.uniform(4, 9);
    transformMesh(part, placement);
    for (int copies = random.bernoulli(0.3F) ? random.integer(2, 4) : 1; copies > 0; --copies)
      appendMesh(assembly, transformMesh(part, Eigen::Affine3f(Eigen::Translation3f(pitch))));
  }
  return assembly;
}

TriangleMesh generateRoom(Random& random) {
  constexpr float kMinClearance = 0.3F;  // meters around the origin
  const Eigen::Vector3f size{random.logUniform(4, 30), random.logUniform(4, 30), random.uniform(2.5F, 5)};
  const float floor = -random.uniform(0.5F, 1.8F);
  TriangleMesh room = makeBox(size);
  transformMesh(flipTriangles(room), Eigen::Affine3f(Eigen::Translation3f(0, 0, floor + size.z() / 2)));
  for (int items = random.integer(6, 16); items > 0; --items) {
    TriangleMesh item = random.bernoulli(0.4F) ? generateAssembly(random) : generateSolid(random);
    const float scale = random.logUniform(0.3F, 1.2F);
    Eigen::Vector3f placement = size.cwiseProduct(random.uniform3(-0.5F, 0.5F));
    placement.z() = floor + scale * random.uniform(0, 1.2F);
    const Eigen::AngleAxisf rotation(random.uniform(0, 2 * kPi), Eigen::Vector3f::UnitZ());
    transformMesh(item, Eigen::Translation3f(placement) * rotation * Eigen::Scaling(scale));
    if (computeBoundingBox(item).exteriorDistance(Eigen::Vector3f::Zero()) > kMinClearance)
      appendMesh(room, item);
  }
  return room;
}

TriangleMesh generateSheet(Random& random) {
  Polygon profile = {{1.5F, 0}};
  const float step = random.bernoulli(0.4F) ? 0 : random.logUniform(0.02F, 0.2F);
  constexpr int kRingCount = 40;
  for (int ring = kRingCount - 1; ring >= 0; --ring) {
    profile.emplace_back(1.5F * static_cast<float>(ring) / kRingCount, profile.back().y());
    if (random.bernoulli(0.1F))
      profile.push_back(profile.back() + Eigen::Vector2f(0, step * random.normal()));
  }
  TriangleMesh sheet = sweepProfile(profile, makeRegularPolygon(96));
  return warpMesh(sheet, random, random.bernoulli(0.4F) ? 0 : 6, 2, 0.06F);
}

}  // namespace pcl::learned
