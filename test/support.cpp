#include "support.h"

#include "cloud/blob.h"
#include "cloud/field_types.h"

namespace pcl::learned::test {

NoisySample::NoisySample(const TriangleMesh& mesh, std::size_t count, float noise, std::uint64_t seed)
    : surface(mesh) {
  Random random{99, seed};
  points = samplePoissonDisk(mesh, count, random);
  spacing = computeMeanSpacing(mesh, points.size());
  points = addGaussianNoise(points, noise * spacing, random);
}

NoisySample makeNoisyBox(std::size_t count, std::uint64_t seed) {
  return {makeBox({1, 0.8F, 0.6F}), count, 0.4F, seed};
}

TriangleMesh makeUnitSquare() {
  return {{{-0.5F, -0.5F, 0}, {0.5F, -0.5F, 0}, {0.5F, 0.5F, 0}, {-0.5F, 0.5F, 0}}, {{0, 1, 2}, {0, 2, 3}}};
}

TriangleMesh makeRoomWithBox() {
  TriangleMesh room = makeBox({6, 5, 2.6F});
  return appendMesh(
      flipTriangles(room),
      transformMesh(makeBox({0.8F, 0.8F, 0.8F}), Eigen::Affine3f(Eigen::Translation3f(1.7F, 1.2F, -0.9F))));
}

double computeFaceAgreement(const Surface& scene, const Points& points,
                            const std::vector<std::uint32_t>& labels) {
  std::map<std::array<long, 4>, std::map<std::uint32_t, std::size_t>> counts;  // by plane and label
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Surface::Hit hit = scene.findClosest(points[i]);
    ++counts[{std::lround(hit.normal.x()), std::lround(hit.normal.y()), std::lround(hit.normal.z()),
              std::lround(10 * hit.normal.dot(hit.point))}][labels.at(i)];
  }
  std::map<std::uint32_t, std::size_t> max_counts;  // for each label, in any one face
  for (const auto& [face, by_label] : counts) {
    const auto most_frequent = std::max_element(
        by_label.begin(), by_label.end(), [](const auto& a, const auto& b) { return a.second < b.second; });
    max_counts[most_frequent->first] = std::max(max_counts[most_frequent->first], most_frequent->second);
  }
  double matching_count = 0;
  for (const auto& [label, count] : max_counts) matching_count += label == 0 ? 0 : static_cast<double>(count);
  return matching_count / static_cast<double>(points.size());
}

Points transformPoints(Points points, const Eigen::Affine3f& transform) {
  return transformMesh(TriangleMesh{std::move(points), {}}, transform).vertices;
}

Points takeFirst(Points points, std::size_t count) {
  points.resize(count);
  return points;
}

Points filterPoints(const Points& points, const std::function<void(XyzFilter&)>& configure) {
  XyzFilter filter;
  filter.setInputCloud(toPointCloud(points));
  configure(filter);
  Cloud output;
  filter.filter(output);
  EXPECT_EQ(filter.getError(), "");
  return toPoints(output);
}

double computeRmsDifference(const Points& a, const Points& b) {
  EXPECT_EQ(a.size(), b.size());
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += (a[i] - b.at(i)).squaredNorm();
  return std::sqrt(sum / static_cast<double>(a.size()));
}

::testing::AssertionResult matchWithinTolerance(const Points& a, const Points& b, double spacing,
                                                const Tolerance& tolerance) {
  const double rms = computeRmsDifference(a, b) / spacing;
  const double max = computeMaxDifference(a, b) / spacing;
  if (rms < tolerance.rms && max < tolerance.max) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << "expected RMS < " << tolerance.rms << " and maximum < "
                                       << tolerance.max << " spacings, got " << rms << " and " << max;
}

double computeMaxDifference(const Points& a, const Points& b) {
  EXPECT_EQ(a.size(), b.size());
  double max_distance = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const double distance = (a[i].cast<double>() - b.at(i).cast<double>()).norm();
    if (std::isnan(distance)) return distance;
    max_distance = std::max(max_distance, distance);
  }
  return max_distance;
}

PCLPointCloud2 makeDoubleBlob(const Points& points, const Eigen::Vector3d& offset) {
  PCLPointCloud2 cloud;
  cloud.width = points.size();
  cloud.height = 1;
  for (const char* name : {"x", "y", "z"}) appendField(cloud, name, PCLPointField::FLOAT64);
  cloud.data.resize(cloud.row_step);
  const VectorColumn positions = VectorColumn::findPositions(cloud.fields);
  for (std::size_t i = 0; i < points.size(); ++i)
    positions.write(&cloud.data[i * cloud.point_step], points[i].cast<double>() + offset);
  return cloud;
}

Points readDoublePoints(const PCLPointCloud2& cloud, const Eigen::Vector3d& offset) {
  const Records records = recordsOf(cloud);
  const VectorColumn positions = VectorColumn::findPositions(cloud.fields);
  Points points;
  for (std::size_t i = 0; i < records.size(); ++i)
    points.emplace_back((positions.read(records[i]) - offset).cast<float>());
  return points;
}

std::vector<double> readColumn(const PCLPointCloud2& cloud, const std::string& name, std::size_t element) {
  const PCLPointField* field = findField(cloud.fields, name);
  const Records records = recordsOf(cloud);
  std::vector<double> values;
  for (std::size_t i = 0; i < records.size() && field != nullptr; ++i)
    values.push_back(
        loadAsDouble(records[i] + field->offset + element * getFieldSize(field->datatype), field->datatype));
  return values;
}

std::string writeToString(const CloudFile& file, FileFormat format, std::string* notes) {
  std::ostringstream out;
  for (const std::string& note : writeCloud(file, format, out))
    if (notes != nullptr) *notes += note + '\n';
  return out.str();
}

}  // namespace pcl::learned::test
