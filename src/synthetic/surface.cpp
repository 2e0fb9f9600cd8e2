#include "synthetic/surface.h"

#if __has_include(<embree4/rtcore.h>)
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif

#include <cstring>
#include <limits>

namespace pcl::learned {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();

struct ClosestSearch {
  const TriangleMesh* mesh;
  Eigen::Vector3f query;
  Surface::Hit best;
};

bool visitFace(RTCPointQueryFunctionArguments* arguments) {
  auto& [mesh, query, best] = *static_cast<ClosestSearch*>(arguments->userPtr);
  const std::size_t face = arguments->primID;
  float& radius = arguments->query->radius;
  const Eigen::Vector3f normal = computeAreaVector(*mesh, face).normalized();
  const float height = normal.dot(query - getCorner(*mesh, face, 0));
  if (std::abs(height) >= radius) return false;
  bool is_improved = false;
  const auto update_closest = [&](const Eigen::Vector3f& point) {
    const float distance = (point - query).norm();
    if (distance >= radius) return;
    radius = distance;
    best = {point, normal, face};
    is_improved = true;
  };
  bool is_inside = true;
  for (int side = 0; side < 3; ++side) {
    const Eigen::Vector3f& from = getCorner(*mesh, face, side);
    const Eigen::Vector3f& to = getCorner(*mesh, face, (side + 1) % 3);
    if ((to - from).cross(query - from).dot(normal) > 0) continue;
    is_inside = false;
    update_closest(Segment{from, to}.findClosest(query));
  }
  if (is_inside) update_closest(query - height * normal);
  return is_improved;
}

}  // namespace

Surface::Surface(TriangleMesh mesh) : mesh_(std::move(mesh)) {
  // A single build thread makes the BVH, and so the result of every tie, deterministic.
  static RTCDevice device = rtcNewDevice("threads=1");
  scene_.reset(rtcNewScene(device), rtcReleaseScene);
  RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
  const auto upload = [&](RTCBufferType type, RTCFormat format, const auto& items) {
    void* buffer = rtcSetNewGeometryBuffer(geometry, type, 0, format, sizeof items[0], items.size());
    std::memcpy(buffer, items[0].data(), items.size() * sizeof items[0]);
  };
  upload(RTC_BUFFER_TYPE_VERTEX, RTC_FORMAT_FLOAT3, mesh_.vertices);
  upload(RTC_BUFFER_TYPE_INDEX, RTC_FORMAT_UINT3, mesh_.triangles);
  rtcCommitGeometry(geometry);
  rtcAttachGeometry(scene_.get(), geometry);
  rtcReleaseGeometry(geometry);
  rtcCommitScene(scene_.get());
}

Surface::Hit Surface::findClosest(const Eigen::Vector3f& query) const {
  const Eigen::Vector3f invalid = Eigen::Vector3f::Constant(std::numeric_limits<float>::quiet_NaN());
  ClosestSearch search{&mesh_, query, {invalid, invalid, 0}};
  if (!query.allFinite()) return search.best;
  RTCPointQuery point_query{query.x(), query.y(), query.z(), 0, kInfinity};
  RTCPointQueryContext context;
  rtcInitPointQueryContext(&context);
  rtcPointQuery(scene_.get(), &point_query, &context, visitFace, &search);
  return search.best;
}

std::optional<Surface::Hit> Surface::castRay(const Eigen::Vector3f& origin,
                                             const Eigen::Vector3f& direction) const {
  RTCRayHit result{};
  result.ray = {origin.x(), origin.y(), origin.z(), 0, direction.x(), direction.y(), direction.z(), 0,
                kInfinity,  ~0U,        0,          0};
  result.hit.geomID = RTC_INVALID_GEOMETRY_ID;
#if RTC_VERSION_MAJOR >= 4
  rtcIntersect1(scene_.get(), &result);
#else
  RTCIntersectContext context;
  rtcInitIntersectContext(&context);
  rtcIntersect1(scene_.get(), &context, &result);
#endif
  if (result.hit.geomID == RTC_INVALID_GEOMETRY_ID) return std::nullopt;
  return Hit{origin + result.ray.tfar * direction, computeAreaVector(mesh_, result.hit.primID).normalized(),
             result.hit.primID};
}

}  // namespace pcl::learned
