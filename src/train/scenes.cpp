#include "train/scenes.h"

#include <algorithm>

#include "synthetic/random_shapes.h"
#include "synthetic/sampling.h"
#include "synthetic/solids.h"
#include "synthetic/street.h"

namespace pcl::learned {
namespace {

std::shared_ptr<const Surface> makeUnitAreaSurface(TriangleMesh mesh) {
  return std::make_shared<Surface>(std::move(normalizeMesh(mesh)));
}

void appendScanPoints(Scene& scene, const Scanner& scanner) {
  for (const Eigen::Vector3f& point : simulateScan(*scene.surface, scanner)) {
    scene.points.push_back(point);
    scene.rays.push_back((point - scanner.origin).normalized());
  }
}

/// Distributes about `beam_count` beams over the field of view, in rings up to 12 azimuth steps apart.
void distributeBeams(Scanner& scanner, float beam_count, Random& random) {
  const float aspect = random.bernoulli(0.4F) ? 1 : random.logUniform(0.2F, 12);
  scanner.azimuth_step = std::sqrt(4 * scanner.max_azimuth * scanner.max_elevation / (beam_count * aspect));
  scanner.elevation_step = aspect * scanner.azimuth_step;
}

/// Scans from one to three positions of a spinning lidar or a terrestrial scanner.
void scanFromInside(Scene& scene, Random& random) {
  Scanner scanner =
      makeSpinningLidar(16 << random.integer(0, 2), static_cast<int>(random.logUniform(700, 2600)),
                        random.logUniform(0.2F, 0.7F));
  if (random.bernoulli(0.35F)) {
    scanner.max_elevation = random.uniform(0.7F, 1.5F);
    distributeBeams(scanner, random.logUniform(25000, 150000), random);
  }
  for (int stations = random.bernoulli(0.85F) ? 1 : random.integer(2, 3); stations > 0; --stations) {
    scanner.axes = Eigen::AngleAxisf(random.uniform(0, 0.2F), random.direction()).toRotationMatrix();
    appendScanPoints(scene, scanner);
    scanner.origin += random.uniform3(-0.3F, 0.3F);
  }
}

void scanFromAbove(Scene& scene, Random& random) {
  constexpr float kAltitude = 200;  // meters
  const float beam_count = random.logUniform(8000, 60000);
  for (int strips = random.integer(1, 3); strips > 0; --strips) {
    const Eigen::Vector3f up = (Eigen::Vector3f::UnitZ() + 0.15F * random.normal3()).normalized();
    const Eigen::Matrix3f axes = (Eigen::Quaternionf::FromTwoVectors(Eigen::Vector3f::UnitX(), -up) *
                                  Eigen::AngleAxisf(random.uniform(0, kPi), Eigen::Vector3f::UnitX()))
                                     .toRotationMatrix();
    Scanner scanner{kAltitude * up, axes, 0.15F, 0.15F, 0, 0};
    distributeBeams(scanner, beam_count, random);
    appendScanPoints(scene, scanner);
  }
}

Scene generateEnvironmentScene(Random& random) {
  // Standard deviations, in meters.
  constexpr float kMaxTerrestrialNoise = 0.045F;
  constexpr float kMaxAirborneNoise = 0.12F;
  const bool is_indoor = random.bernoulli(0.45F);
  Scene scene{std::make_shared<Surface>(is_indoor ? generateRoom(random) : generateStreet(random)),
              {},
              {},
              kMaxTerrestrialNoise};
  if (is_indoor || random.bernoulli(0.6F)) {
    scanFromInside(scene, random);
  } else {
    scanFromAbove(scene, random);
    scene.max_noise = kMaxAirborneNoise;
  }
  return scene;
}

/// A plate or a tube whose two sides are about one point spacing apart, and still separable.
Scene generateThinWallScene(Random& random) {
  constexpr float kMaxPointCount = 60000;
  const float thickness = random.logUniform(0.012F, 0.07F);
  const Polygon outline = makeRegularPolygon(random.bernoulli(0.5F) ? 96 : random.integer(3, 8));
  const TriangleMesh mesh = random.bernoulli(0.6F)
                                ? makePrism(outline, thickness, random.uniform(0, 0.8F))
                                : makePrism(outline, random.logUniform(0.15F, 1), 1 - thickness);
  const float spacing = thickness * random.logUniform(0.3F, 1.5F);
  const auto count =
      static_cast<std::size_t>(std::min(computeArea(mesh) / (spacing * spacing), kMaxPointCount));
  return {std::make_shared<Surface>(mesh),
          (random.bernoulli(0.5F) ? sampleRandomly : samplePoissonDisk)(mesh, count, random),
          {},
          0.4F * thickness};
}

void scanFromOutside(Scene& scene, float count, Random& random) {
  const float radius = computeBoundingBox(scene.surface->mesh()).diagonal().norm() / 2;
  for (int views = random.bernoulli(0.6F) ? 1 : random.integer(2, 4); views > 0; --views) {
    const float half_view = random.uniform(0.2F, 0.7F);
    const Eigen::Matrix3f axes = random.rotation();
    Scanner scanner{-radius / std::tan(half_view) * axes.col(0), axes, half_view, half_view, 0, 0};
    distributeBeams(scanner, 2 * count, random);
    appendScanPoints(scene, scanner);
  }
}

Scene generateObjectScene(const MeshLibrary& library, Sensor sensor, Random& random) {
  // Limits of the maximum noise, for a mesh of unit area.
  constexpr float kMinNoiseLimit = 0.006F;
  constexpr float kMaxNoiseLimit = 0.021F;
  // Limits of the point count that resolves the mesh's thickness.
  constexpr float kMinResolvingCount = 5000;
  constexpr float kMaxResolvingCount = 30000;
  // Cumulative probabilities of the sampling patterns; the rest is Poisson-disk.
  constexpr float kScannedLimit = 0.1F;
  constexpr float kNonuniformLimit = 0.2F;
  constexpr float kRandomLimit = 0.42F;
  Scene scene;
  const bool is_assembly = random.bernoulli(0.38F);
  if (is_assembly) {
    scene.surface = makeUnitAreaSurface(generateAssembly(random));
  } else if (library.size() > 0 && random.bernoulli(0.55F)) {
    scene.surface = library.selectByThickness(random);
  } else {
    scene.surface =
        makeUnitAreaSurface(random.bernoulli(0.12F) ? generateSheet(random) : generateSolid(random));
  }
  const TriangleMesh& mesh = scene.surface->mesh();
  const float thickness = estimateThickness(mesh);
  // Thin parts with strong noise account for most of the residual error.
  const bool is_hard = random.bernoulli(is_assembly ? 0.6F : 0.3F);
  scene.max_noise = std::clamp((is_hard ? 1.3F : 1.1F) * thickness, kMinNoiseLimit, kMaxNoiseLimit);
  if (is_hard) scene.noise_skew = 0.6F;
  const float resolving_count =
      std::clamp(1 / (thickness * thickness), kMinResolvingCount, kMaxResolvingCount);
  const float count = random.bernoulli(0.08F)
                          ? random.logUniform(100, 5000)
                          : random.logUniform(resolving_count, is_hard ? 3 * resolving_count : 65000);
  const auto point_count = static_cast<std::size_t>(count);

  const float pattern_sample =
      sensor == Sensor::kLidar ? 0 : random.uniform(sensor == Sensor::kGaussian ? kScannedLimit : 0, 1);
  if (pattern_sample < kScannedLimit) {
    scanFromOutside(scene, count, random);
    return scene;
  }
  if (pattern_sample < kNonuniformLimit) {
    const Points dense = sampleRandomly(mesh, 2 * point_count, random);
    scene.points = subsampleNonuniformly(dense, random.logUniform(0.1F, 0.6F), random);
  } else {
    scene.points = pattern_sample < kRandomLimit ? sampleRandomly(mesh, point_count, random)
                                                 : samplePoissonDisk(mesh, point_count, random);
  }
  if (is_assembly) scene.points = removeInteriorPoints(scene.points, *scene.surface);
  return scene;
}

}  // namespace

MeshLibrary::MeshLibrary(const std::filesystem::path& directory) {
  constexpr double kUnitWeightThickness = 0.012;  // for a mesh of unit area
  constexpr double kMaxWeight = 5;
  std::vector<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(directory))
    if (entry.is_regular_file() && isMeshFile(entry.path())) files.push_back(entry.path());
  if (files.empty()) throw std::runtime_error("there are no meshes in '" + directory.string() + "'");
  std::ranges::sort(files);
  for (const std::filesystem::path& file : files) {
    surfaces_.push_back(makeUnitAreaSurface(readMesh(file)));
    weights_.push_back(
        std::clamp(estimateThickness(surfaces_.back()->mesh()) / kUnitWeightThickness, 1.0, kMaxWeight));
  }
}

const std::shared_ptr<const Surface>& MeshLibrary::selectByThickness(Random& random) const {
  return surfaces_[std::discrete_distribution<std::size_t>(weights_.begin(),
                                                           weights_.end())(random.engine())];
}

Scene generatePartScene(const MeshLibrary& library, Random& random) {
  // Limits of the point count that resolves the mesh's thickness.
  constexpr float kMinResolvingCount = 3000;
  constexpr float kMaxResolvingCount = 40000;
  Scene scene;
  scene.surface =
      library.size() > 0 && random.bernoulli(0.5F)
          ? library.selectUniformly(random)
          : makeUnitAreaSurface(random.bernoulli(0.12F) ? generateSheet(random) : generateSolid(random));
  const TriangleMesh& mesh = scene.surface->mesh();
  const float thickness = estimateThickness(mesh);
  const float count = random.logUniform(
      std::clamp(4 / (thickness * thickness), kMinResolvingCount, kMaxResolvingCount), 60000);
  scene.points = (random.bernoulli(0.5F) ? sampleRandomly : samplePoissonDisk)(
      mesh, static_cast<std::size_t>(count), random);
  scene.max_noise = (random.bernoulli(0.8F) ? 0.7F : 1.5F) / std::sqrt(count);
  scene.creases = findCreases(mesh, kTrainingCreaseAngleDegrees);
  return scene;
}

Scene generateFurnishedScene(const MeshLibrary& library, Random& random) {
  constexpr int kTargetCount = 20;  // on faces, and as many at vertices
  constexpr int kObjectCount = 16;
  TriangleMesh room = generateRoom(random);
  const Surface room_surface(room);
  Points targets = sampleRandomly(room, kTargetCount, random);
  for (int i = 0; i < kTargetCount; ++i) targets.push_back(room.vertices[random.index(room.vertices.size())]);
  for (int i = 0; i < kObjectCount; ++i) {
    const auto support = room_surface.castRay(Eigen::Vector3f::Zero(), random.direction());
    if (!support) continue;
    TriangleMesh object = library.size() > 0 && random.bernoulli(0.3F)
                              ? library.selectByThickness(random)->mesh()
                          : random.bernoulli(0.3F) ? generateAssembly(random)
                          : random.bernoulli(0.4F) ? makeBox(random.uniform3(0.05F, 1))
                                                   : generateSolid(random);
    const float size = random.logUniform(0.1F, 0.5F * std::max(0.25F, support->point.norm()));
    const Eigen::Matrix3f rotation = random.bernoulli(0.5F) ? random.rotation() : Eigen::Matrix3f::Identity();
    transformMesh(normalizeMesh(object),
                  Eigen::Translation3f(support->point + random.uniform(0, 0.3F) * size * support->normal) *
                      Eigen::Affine3f(size * rotation));
    appendMesh(room, object);
    targets.insert(targets.end(), 3, support->point);
  }
  return {std::make_shared<Surface>(std::move(room)), targets, {}};
}

Scene generateScene(const MeshLibrary& library, Sensor sensor, Random& random) {
  constexpr std::size_t kMinPointCount = 64;
  // Cumulative probabilities of the scene types; the rest are objects.
  constexpr float kEnvironmentLimit = 0.22F;
  constexpr float kThinWallLimit = 0.26F;
  constexpr float kLidarEnvironmentLimit = 0.5F;
  Scene scene;
  while (scene.points.size() < kMinPointCount) {
    const float type_sample = random.uniform();
    if (sensor == Sensor::kAny)
      scene = type_sample < kEnvironmentLimit ? generateEnvironmentScene(random)
              : type_sample < kThinWallLimit  ? generateThinWallScene(random)
                                              : generateObjectScene(library, sensor, random);
    else
      scene = sensor == Sensor::kLidar && type_sample < kLidarEnvironmentLimit
                  ? generateEnvironmentScene(random)
                  : generateObjectScene(library, sensor, random);
  }
  scene.sensor = sensor;
  return scene;
}

}  // namespace pcl::learned
