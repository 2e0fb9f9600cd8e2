#include "synthetic/solids.h"

#include "synthetic/random.h"

namespace pcl::learned {
namespace {

struct Ring {
  float scale;
  float z;
  const Polygon* outline;
};

TriangleMesh loftRings(const std::vector<Ring>& rings) {
  TriangleMesh mesh;
  const auto side_count = static_cast<std::uint32_t>(rings.front().outline->size());
  for (const Ring& ring : rings)
    for (const Eigen::Vector2f& corner : *ring.outline)
      mesh.vertices.emplace_back(ring.scale * corner.x(), ring.scale * corner.y(), ring.z);
  for (std::uint32_t ring_start = 0; ring_start + side_count < mesh.vertices.size();
       ring_start += side_count) {
    for (std::uint32_t side = 0; side < side_count; ++side) {
      const std::uint32_t current = ring_start + side;
      const std::uint32_t next = ring_start + (side + 1) % side_count;
      mesh.triangles.push_back({current, next, next + side_count});
      mesh.triangles.push_back({current, next + side_count, current + side_count});
    }
  }
  return weldVertices(mesh);
}

}  // namespace

Polygon makeRegularPolygon(int side_count) {
  Polygon polygon;
  for (int side = 0; side < side_count; ++side) {
    const float angle = 2 * kPi * static_cast<float>(side) / static_cast<float>(side_count);
    polygon.emplace_back(std::cos(angle), std::sin(angle));
  }
  return polygon;
}

TriangleMesh sweepProfile(const Polygon& profile, const Polygon& outline) {
  std::vector<Ring> rings;
  for (const Eigen::Vector2f& point : profile) rings.push_back({point.x(), point.y(), &outline});
  return loftRings(rings);
}

TriangleMesh makePrism(const Polygon& outline, float height, float hole_scale) {
  const float top = height / 2;
  return sweepProfile({{hole_scale, -top}, {1, -top}, {1, top}, {hole_scale, top}, {hole_scale, -top}},
                      outline);
}

TriangleMesh makeBox(const Eigen::Vector3f& size) {
  const float x = size.x() / 2;
  const float y = size.y() / 2;
  return makePrism({{x, y}, {-x, y}, {-x, -y}, {x, -y}}, size.z());
}

TriangleMesh makeSphere(int rings, int side_count) {
  const Polygon circle = makeRegularPolygon(2 * rings);
  Polygon profile = {{0, -1}};
  for (int ring = 1; ring < rings; ++ring) profile.emplace_back(circle[ring].y(), -circle[ring].x());
  profile.emplace_back(0, 1);
  return sweepProfile(profile, makeRegularPolygon(side_count));
}

TriangleMesh makeTorus(float tube_radius, int rings, int side_count) {
  Polygon profile = makeRegularPolygon(rings);
  for (Eigen::Vector2f& point : profile) point = tube_radius * point + Eigen::Vector2f::UnitX();
  profile.push_back(profile.front());
  return sweepProfile(profile, makeRegularPolygon(side_count));
}

TriangleMesh makeFlange() {
  constexpr int kSegmentsPerFlat = 20;
  const Polygon circle = makeRegularPolygon(6 * kSegmentsPerFlat);
  Polygon hexagon = circle;
  for (std::size_t i = 0; i < hexagon.size(); ++i)
    hexagon[i] *= std::cos(kPi / 6) /
                  std::cos(kPi / 3 * (static_cast<float>(i % kSegmentsPerFlat) / kSegmentsPerFlat - 0.5F));
  return loftRings({{0.27F, -0.4F, &circle},
                    {1, -0.4F, &circle},
                    {1, -0.18F, &circle},
                    {0.85F, -0.05F, &circle},
                    {0.62F, -0.05F, &hexagon},
                    {0.62F, 0.45F, &hexagon},
                    {0.27F, 0.45F, &circle},
                    {0.27F, -0.4F, &circle}});
}

}  // namespace pcl::learned
