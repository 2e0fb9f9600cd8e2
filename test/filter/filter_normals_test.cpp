#include "support.h"
#include "synthetic/random_shapes.h"

namespace pcl::learned::test {
namespace {

using NormalCloud = PointCloud<PointNormal>;
using Direction = std::function<Eigen::Vector3f(const Eigen::Vector3f&)>;

/// Returns the fraction of the output's normals that point along `expected`.
double computeFacingFraction(const NormalCloud::Ptr& input, const Direction& expected,
                             const Eigen::Vector3f* viewpoint = nullptr) {
  SDFLearnedFilter<PointNormal> filter;
  filter.setComputeNormals(true);
  if (viewpoint != nullptr) filter.setViewPoint(viewpoint->x(), viewpoint->y(), viewpoint->z());
  filter.setInputCloud(input);
  NormalCloud output;
  filter.filter(output);
  double facing_count = 0;
  for (const PointNormal& point : output) {
    EXPECT_NEAR(point.getNormalVector3fMap().norm(), 1, 1e-4);
    facing_count += point.getNormalVector3fMap().dot(expected(point.getVector3fMap())) > 0 ? 1 : 0;
  }
  return facing_count / static_cast<double>(input->size());
}

TEST(FilterNormals, AreUnmodifiedUnlessRequested) {
  const auto input = toPointCloud<PointNormal>(makeNoisyBox().points);
  (*input)[5].normal_y = 42;
  SDFLearnedFilter<PointNormal> filter;
  filter.setInputCloud(input);
  NormalCloud output;
  filter.filter(output);
  EXPECT_EQ(output.at(5).getNormalVector3fMap(), Eigen::Vector3f(0, 42, 0));
  EXPECT_EQ(filter.getNormals(), nullptr);
  EXPECT_EQ(filter.getField(), nullptr);
}

TEST(FilterNormals, AgreeWithTheInputsEvenWhereSomeAreMissing) {
  const auto input = toPointCloud<PointNormal>(NoisySample(makeSphere(), 3000, 0.5F).points);
  for (std::size_t i = 0; i < input->size(); i += 2)
    (*input)[i].getNormalVector3fMap() = -(*input)[i].getVector3fMap();
  EXPECT_EQ(
      computeFacingFraction(input, [](const Eigen::Vector3f& point) -> Eigen::Vector3f { return -point; }),
      1);
}

TEST(FilterNormals, PointOutOfSolidsWhereverTheOriginIs) {
  Random random{7};
  for (const TriangleMesh& solid : {makeSphere(), makeBox({1, 0.8F, 0.6F}), makeBox({1, 1, 0.05F}),
                                    makeTorus(0.3F), makeFlange(), makePrism(makeRegularPolygon(3), 1)}) {
    for (const float distance : {0.F, 0.15F, 4.F}) {
      TriangleMesh transformed = solid;
      transformMesh(transformed,
                    Eigen::Translation3f(distance * random.direction()) * Eigen::Affine3f(random.rotation()));
      const NoisySample sample(transformed, 10000, 0.3F);
      EXPECT_GT(
          computeFacingFraction(toPointCloud<PointNormal>(sample.points),
                                [&](const auto& point) { return sample.surface.findClosest(point).normal; }),
          0.985)
          << solid.triangles.size() << " faces at " << distance;
    }
  }
}

TEST(FilterNormals, PointOutOfASolidWithAcuteEdgesThatStandsOnTheOrigin) {
  const Surface pyramid(sweepProfile({{0, 0}, {1, 0}, {0, 1.1F}}, makeRegularPolygon(4)));
  Random random{2};
  const auto input = toPointCloud<PointNormal>(sampleRandomly(pyramid.mesh(), 15000, random));
  EXPECT_GT(
      computeFacingFraction(input, [&](const auto& point) { return pyramid.findClosest(point).normal; }),
      0.99);
}

TEST(FilterNormals, FaceTheSensorOfAScanAboutAnyAxis) {
  Random random{8};
  for (const Eigen::Vector3f& origin : Points{{0, 0, 0}, {0, 0, 0}, {40, -7, 3}}) {
    const Points points =
        simulateScan(Surface(generateRoom(random)),
                     {Eigen::Vector3f::Zero(), Eigen::Matrix3f::Identity(), kPi, 1.2F, 0.025F, 0.03F});
    const auto input = toPointCloud<PointNormal>(
        transformPoints(addGaussianNoise(points, 0.005F, random),
                        Eigen::Translation3f(origin) * Eigen::Affine3f(random.rotation())));
    input->sensor_origin_ << origin, 0;
    EXPECT_EQ(computeFacingFraction(
                  input, [&](const Eigen::Vector3f& point) -> Eigen::Vector3f { return origin - point; }),
              1);
  }
}

TEST(FilterNormals, FaceAGivenViewpoint) {
  const auto input = toPointCloud<PointNormal>(NoisySample(makeUnitSquare(), 2000, 0.3F).points);
  Eigen::Vector3f below(0, 0, -2);
  EXPECT_EQ(computeFacingFraction(input, [&](const auto&) { return below; }, &below), 1);
}

TEST(FilterNormals, PointUpInASurveyTile) {
  Points points = NoisySample(makeUnitSquare(), 6000, 0.2F).points;
  for (Eigen::Vector3f& point : points) {
    const bool on_roof = point.head<2>().cwiseAbs().maxCoeff() < 0.1F;
    point.z() += 0.3F * point.head<2>().squaredNorm() + (on_roof ? 0.15F : 0);
    point = 100 * point + Eigen::Vector3f(9000, 7000, 300);
  }
  EXPECT_EQ(computeFacingFraction(toPointCloud<PointNormal>(points),
                                  [](const auto&) { return Eigen::Vector3f::UnitZ(); }),
            1);
}

TEST(FilterField, GivesDistanceAndGradientAtPointsAndQueries) {
  const NoisySample ball(makeSphere(100, 200), 5000, 0.3F);
  const Eigen::Affine3f placement = Eigen::Translation3f(900, 0, 0) * Eigen::Scaling(50.F);
  const double tolerance = 50 * 0.3 * ball.spacing;
  Points points = transformPoints(ball.points, placement);
  points.emplace_back(kNaN, 0, 0);
  SignedDistanceField::ConstPtr field;
  {
    XyzFilter filter;
    Cloud output;
    filter.setComputeNormals(true);
    filter.setInputCloud(toPointCloud(points));
    filter.filter(output);
    for (std::size_t i = 0; i < ball.points.size(); ++i) {
      ASSERT_NEAR(filter.getSignedDistances().at(i), 50 * (ball.points[i].norm() - 1), tolerance);
      ASSERT_GT(filter.getNormals()->at(i).getNormalVector3fMap().dot(ball.points[i].normalized()), 0.98);
    }
    EXPECT_TRUE(std::isnan(filter.getSignedDistances().back()));
    field = filter.getField();
  }
  Random random{9};
  for (int i = 0; i < 200; ++i) {
    const Eigen::Vector3f direction = random.direction();
    const float height = random.uniform(-3, 3) * ball.spacing;
    const FieldSample sample =
        field->evaluate((placement * ((1 + height) * direction)).cast<double>().eval());
    ASSERT_NEAR(sample.distance, 50 * height, tolerance);
    ASSERT_GT(sample.gradient.dot(direction), 0.99);
  }
  EXPECT_TRUE(std::isnan(field->evaluate(Eigen::Vector3d(kNaN, 0, 0)).distance));
}

}  // namespace
}  // namespace pcl::learned::test
