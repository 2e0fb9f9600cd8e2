#include "metrics/evaluation.h"

#include <format>

#include "base/statistics.h"
#include "cloud/columns.h"
#include "cloud/distinct_points.h"
#include "cloud/field_types.h"
#include "geometry/neighborhood.h"
#include "geometry/point_tree.h"
#include "io/metric_frame.h"
#include "metrics/distances.h"
#include "synthetic/sampling.h"

namespace pcl::learned {
namespace {

using Segments = std::vector<Segment>;

/// The finite points of a file, with their normals and edge flags if present.
struct ScoredCloud {
  ScoredCloud(const CloudFile& file, const std::filesystem::path& name, const LocalTransform& transform,
              float edge_sharpness) {
    constexpr double kMinEdgeFlag = 0.5;  // the field 'edge' is 0 or 1
    const Records records = recordsOf(file.cloud);
    const VectorColumn positions = VectorColumn::findPositions(records.fields);
    const std::optional<VectorColumn> normal_column = VectorColumn::findNormals(records.fields);
    const PCLPointField* sharpness = findField(records.fields, "sharpness");
    const PCLPointField* edge_field = sharpness != nullptr ? sharpness : findField(records.fields, "edge");
    if (edge_field != nullptr) edges.emplace();
    for (std::uint32_t i = 0; i < records.size(); ++i) {
      const Eigen::Vector3f point = transform.toLocal(positions.read(records[i]));
      if (!LocalTransform::isRepresentable(point)) continue;
      points.push_back(point);
      sources.push_back(i);
      if (normal_column) normals.push_back(normal_column->read(records[i]).cast<float>());
      if (edge_field != nullptr && loadAsDouble(records[i] + edge_field->offset, edge_field->datatype) >=
                                       (sharpness != nullptr ? edge_sharpness : kMinEdgeFlag))
        edges->push_back({point, point});
    }
    if (points.empty()) throw std::runtime_error("'" + name.string() + "' has no finite points");
  }

  Points points;
  Points normals;
  std::optional<Segments> edges;
  IndexList sources;
};

float estimateMedianSpacing(const Points& points) {
  constexpr std::size_t kNeighborRank = 12;
  constexpr std::size_t kSampleSize = 4096;
  if (points.size() <= kNeighborRank) return 0;
  const Neighbors neighbors = findNearestNeighbors(
      points, gather(points, selectScatteredSample(points.size(), kSampleSize)), kNeighborRank + 1);
  std::vector<float> spacings(neighbors.size());
  for (std::size_t i = 0; i < neighbors.size(); ++i)
    spacings[i] = computeLocalSpacing(neighbors, i, kNeighborRank);
  return median(std::move(spacings));
}

class Scorer {
 public:
  Scorer(const EvaluationSettings& settings, Evaluation& result)
      : settings_(settings),
        result_(result),
        transform_(computeLocalTransform(recordsOf(result.file.cloud))),
        cloud_(result.file, settings.cloud, transform_, settings.edge_sharpness) {
    for (const std::filesystem::path& path : settings.references) {
      const bool is_mesh = containsMesh(path);
      if (is_mesh ? mesh_.has_value() : reference_.has_value())
        throw std::runtime_error(std::format("got two reference {}; expected a cloud, a mesh, or one of each",
                                             is_mesh ? "meshes" : "clouds"));
      if (is_mesh)
        mesh_.emplace(readLocalMesh(transform_, path));
      else
        reference_.emplace(readCartesianCloud(path), path, transform_, settings.edge_sharpness);
    }
    unit_ = settings.unit_sphere
                ? 1 / computeBoundingRadius(reference_ ? reference_->points : mesh_->mesh().vertices)
                : transform_.scale;
    if (!std::isfinite(unit_))
      throw std::runtime_error("cannot scale to the unit sphere: the reference's bounding radius is 0");
  }

  void addDistances() {
    const std::size_t record_count = recordsOf(result_.file.cloud).size();
    addMetric("points", static_cast<double>(cloud_.points.size()),
              std::format("finite points, of {}", record_count));
    addMetric("unit", transform_.scale / unit_,
              settings_.unit_sphere ? "of all lengths below: the radius of the reference's bounding sphere"
                                    : "lengths are in the cloud's own units");
    Random random{0};
    const Points reference_points =
        reference_ ? reference_->points : sampleRandomly(mesh_->mesh(), cloud_.points.size(), random);
    const std::string sample_note = reference_ ? "" : " (of as many random points on the mesh)";
    addMetric("chamfer", unit_ * unit_ * computeChamferDistance(cloud_.points, reference_points),
              "mean squared distance to the nearest reference point" + sample_note +
                  ", plus the same the other way");
    addMetric("paper_mse", unit_ * computePaperMse(cloud_.points, reference_points),
              "mean distance, not squared, to the 10 nearest reference points" + sample_note);

    const Buffer<float> squared_distances = mesh_ ? computeSquaredDistances(cloud_.points, *mesh_)
                                                  : computeSquaredDistances(cloud_.points, reference_points);
    const std::string name = mesh_ ? "mesh" : "nearest";
    const std::string target_name = mesh_ ? "the mesh" : "the nearest reference point";
    addMetric(name + "_mean_square", unit_ * unit_ * mean(squared_distances),
              "mean squared distance from each point to " + target_name + ", one way only");
    addMetric(name + "_rms", unit_ * std::sqrt(mean(squared_distances)), "its square root");
    addMetric(name + "_largest", unit_ * std::sqrt(std::ranges::max(squared_distances)),
              "the largest of those distances");
    result_.errors.assign(record_count, std::nanf(""));
    for (std::size_t i = 0; i < squared_distances.size(); ++i)
      result_.errors[cloud_.sources[i]] = static_cast<float>(unit_ * std::sqrt(squared_distances[i]));
  }

  void addNormalAngle() {
    if (cloud_.normals.empty() || (!mesh_ && reference_->normals.empty())) return;
    Points truth(cloud_.points.size());
    if (mesh_)
      parallelFor(truth.size(),
                  [&](std::size_t i) { truth[i] = mesh_->findClosest(cloud_.points[i]).normal; });
    else
      truth = gather(reference_->normals, findNearestNeighbors(reference_->points, cloud_.points, 1).indices);
    addMetric("normal_degrees", computeMeanAngle(cloud_.normals, truth),
              std::string("mean angle to the normal of the nearest ") + (mesh_ ? "face" : "reference point") +
                  ", ignoring the signs");
  }

  void addEdgeScores() {
    const bool has_curves = !settings_.skeleton.empty();
    const bool has_edge_flags = reference_ && reference_->edges;
    if (has_curves && !has_edge_flags && !mesh_)
      throw std::runtime_error(
          "a skeleton needs a reference mesh, or a reference cloud with the field 'edge'");
    if ((!has_curves && !cloud_.edges) || (!has_edge_flags && !mesh_)) return;
    const Segments detected = has_curves ? readLocalCurves(transform_, settings_.skeleton) : *cloud_.edges;
    const Segments truth =
        has_edge_flags ? *reference_->edges : findCreases(mesh_->mesh(), settings_.crease_degrees);
    const float tolerance = settings_.edge_tolerance > 0
                                ? static_cast<float>(settings_.edge_tolerance / transform_.scale)
                                : estimateMedianSpacing(cloud_.points);
    const std::string detected_name = has_curves ? "the skeleton" : "the cloud's edge points";
    const std::string truth_name =
        has_edge_flags ? "the reference's edge points"
                       : std::format("the mesh's creases of {:g} degrees or more", settings_.crease_degrees);
    addMetric("edge_tolerance", unit_ * tolerance,
              settings_.edge_tolerance > 0 ? "as given" : "the cloud's median spacing");
    addMetric("edge_precision", computeMatchedFraction(detected, truth, tolerance),
              std::format("fraction of {} within edge_tolerance of {}", detected_name, truth_name));
    addMetric("edge_recall", computeMatchedFraction(truth, detected, tolerance),
              std::format("the same in the reverse direction; curves are weighted by length, and an edge "
                          "point has 'edge' set "
                          "or 'sharpness' of {:g} or more",
                          settings_.edge_sharpness));
  }

 private:
  void addMetric(const std::string& name, double value, const std::string& convention) {
    result_.measures.push_back({name, value, convention});
  }

  const EvaluationSettings& settings_;
  Evaluation& result_;
  LocalTransform transform_;
  ScoredCloud cloud_;
  std::optional<ScoredCloud> reference_;
  std::optional<Surface> mesh_;
  double unit_;  // one local unit, in the units of the report
};

}  // namespace

Evaluation evaluate(const EvaluationSettings& settings) {
  if (settings.references.empty())
    throw std::invalid_argument("references must name a cloud, a mesh, or one of each, got none");
  Evaluation result{{}, readCartesianCloud(settings.cloud), {}};
  Scorer scorer(settings, result);
  scorer.addDistances();
  scorer.addNormalAngle();
  scorer.addEdgeScores();
  return result;
}

}  // namespace pcl::learned
