// pcl::MLS2SharpSurface as a replacement for PCL's classes.
#include <pcl/surface/impl/mls.hpp>

#include "cloud/blob.h"
#include "cloud/field_types.h"
#include "metrics/part_scores.h"
#include "support.h"

namespace pcl::learned::test {
namespace {

using Mls = MLS2SharpSurface<PointXYZ, PointNormal>;

class MlsCompatibility : public ::testing::Test {
 protected:
  MlsCompatibility() { mls_.setInputCloud(toPointCloud(box_.points)); }

  Points processCloud() {
    mls_.process(output_);
    EXPECT_EQ(mls_.getError(), "");
    EXPECT_EQ(mls_.getCorrespondingIndices()->indices.size(), output_.size());
    return toPoints(output_);
  }

  const NoisySample box_ = makeNoisyBox(4000);
  Mls mls_;
  PointCloud<PointNormal> output_;
};

TEST_F(MlsCompatibility, AcceptsTheSettersOfMovingLeastSquares) {
  mls_.setComputeNormals(true);
  mls_.setSearchMethod(std::make_shared<search::KdTree<PointXYZ>>());
  mls_.setNumberOfThreads(2);
  for (const int order : {0, 1, 2, 4}) {
    for (const double radius : {0.001, 0.15}) {
      mls_.setPolynomialOrder(order);
      mls_.setSearchRadius(radius);
      EXPECT_LT(box_.computeError(processCloud()), 0.1) << order << ' ' << radius;
      EXPECT_EQ(mls_.getSkeleton().curves.size(), 12U);
    }
  }
  for (const PointNormal& point : output_) {
    ASSERT_NEAR(point.getNormalVector3fMap().norm(), 1, 1e-4);
    ASSERT_GT(point.getNormalVector3fMap().dot(point.getVector3fMap()), 0);
    ASSERT_LE(point.curvature, 0.34);
  }
  mls_.setPolynomialOrder(6);
  mls_.process(output_);
  EXPECT_CONTAINS(mls_.getError(), "polynomial_order");
}

TEST_F(MlsCompatibility, NormalsFaceTheViewpointOrAreOmitted) {
  mls_.setViewPoint(0, 0, 0);
  processCloud();
  for (const PointNormal& point : output_)
    ASSERT_LT(point.getNormalVector3fMap().dot(point.getVector3fMap()), 0);
  mls_.setComputeNormals(false);
  processCloud();
  EXPECT_TRUE(output_[0].getNormalVector3fMap().isZero());
}

TEST_F(MlsCompatibility, AnOutlierHasAUnitNormalAndANonFinitePointHasNone) {
  Points points = box_.points;
  points.insert(points.end(), {{0, 0, 3}, {kNaN, 0, 0}});
  mls_.setInputCloud(toPointCloud(points));
  processCloud();
  EXPECT_NEAR(output_[box_.points.size()].getNormalVector3fMap().norm(), 1, 1e-4);
  EXPECT_TRUE(std::isnan(output_.back().normal_x));
  EXPECT_EQ(mls_.getLabels().back(), 0U);
  EXPECT_EQ(mls_.getReport().left_alone, 2U);
}

TEST_F(MlsCompatibility, ReturnsFitsThatPclCanProjectOnto) {
  const NoisySample ball(transformMesh(makeSphere(), Eigen::Translation3f(300, 0, 0) * Eigen::Scaling(40.F)),
                         3000, 0.2F);
  mls_.setInputCloud(toPointCloud(ball.points));
  mls_.setSearchRadius(15);
  processCloud();
  Points projected;
  for (const MLSResult& fit : mls_.getMLSResults())
    projected.emplace_back(
        fit.projectPoint(fit.query_point + 8 * fit.u_axis, MLSResult::SIMPLE).point.cast<float>());
  ASSERT_EQ(projected.size(), ball.points.size());
  EXPECT_LT(ball.computeError(projected), 0.08);  // planar fits would give 0.3
}

TEST_F(MlsCompatibility, SupportsEveryUpsamplingMethod) {
  const double spacing = box_.spacing;
  mls_.setUpsamplingRadius(spacing);
  mls_.setUpsamplingStepSize(0.6 * spacing);
  mls_.setSearchRadius(4 * spacing);
  mls_.setPointDensity(150);
  mls_.setDilationVoxelSize(box_.spacing);
  mls_.setDilationIterations(1);
  for (const auto& [method, factor] : {std::pair{Mls::SAMPLE_LOCAL_PLANE, 9.1},
                                       {Mls::RANDOM_UNIFORM_DENSITY, 3.1},
                                       {Mls::VOXEL_GRID_DILATION, 4.1}}) {
    mls_.setUpsamplingMethod(method);
    EXPECT_LT(box_.computeError(processCloud()), 0.1) << method;
    EXPECT_NEAR(static_cast<double>(output_.size()) / static_cast<double>(box_.points.size()), factor,
                0.2 * factor)
        << method;
  }
  mls_.setUpsamplingMethod(Mls::DISTINCT_CLOUD);
  mls_.setDistinctCloud(toPointCloud({{0, 0, 0.33F}, {0.48F, 0.1F, 0}}));
  EXPECT_LT(computeMaxDifference(processCloud(), {{0, 0, 0.3F}, {0.5F, 0.1F, 0}}), 0.2 * spacing);
}

TEST(DistinctCloud, CopiesTheNearestPointsFieldsWhenSizesAreEqual) {
  const NoisySample solid = makeNoisyBox();
  const auto input = toPointCloud<PointXYZI>(solid.points);
  for (std::size_t i = 0; i < input->size(); ++i) (*input)[i].intensity = static_cast<float>(i);
  MLS2SharpSurface<PointXYZI> mls;
  mls.setInputCloud(input);
  mls.setDistinctCloud(toPointCloud<PointXYZI>({solid.points.rbegin(), solid.points.rend()}));
  mls.setUpsamplingMethod(SurfaceSettings::DISTINCT_CLOUD);
  PointCloud<PointXYZI> output;
  mls.process(output);
  const Indices& sources = mls.getCorrespondingIndices()->indices;
  EXPECT_TRUE(std::ranges::equal(
      output, sources, {}, [](const PointXYZI& point) { return static_cast<index_t>(point.intensity); }));
  EXPECT_LT(computeMaxDifference(toPoints(output), gather(solid.points, sources)), 3 * solid.spacing);
}

TEST_F(MlsCompatibility, RejectsIncompleteOrExcessiveUpsampling) {
  mls_.setUpsamplingMethod(Mls::SAMPLE_LOCAL_PLANE);
  mls_.setUpsamplingRadius(1);
  mls_.process(output_);
  EXPECT_CONTAINS(mls_.getError(), "upsampling_step_size");
  mls_.setUpsamplingStepSize(1e-9);
  mls_.process(output_);
  EXPECT_CONTAINS(mls_.getError(), "limit");
  EXPECT_TRUE(mls_.getLabels().empty());
  mls_.setUpsamplingMethod(Mls::DISTINCT_CLOUD);
  mls_.process(output_);
  EXPECT_CONTAINS(mls_.getError(), "setDistinctCloud");
}

TEST_F(MlsCompatibility, ImplementsSurfaceReconstruction) {
  const SurfaceReconstruction<PointXYZ>::Ptr reconstruction =
      std::make_shared<MLS2Reconstruction<PointXYZ>>();
  reconstruction->setInputCloud(toPointCloud(box_.points));
  PolygonMesh mesh;
  reconstruction->reconstruct(mesh);
  EXPECT_NEAR(computeArea(toTriangleMesh(mesh)), computeArea(box_.surface.mesh()), 0.04);
  EXPECT_EQ(countOpenEdges(toTriangleMesh(mesh)), 0U);

  const auto top_indices = std::make_shared<Indices>();
  for (std::size_t i = 0; i < box_.points.size(); ++i)
    if (box_.points[i].z() > 0) top_indices->push_back(static_cast<index_t>(i));
  reconstruction->setIndices(top_indices);
  Cloud vertices;
  reconstruction->reconstruct(vertices, mesh.polygons);
  mesh.cloud = makeBlob(toPoints(vertices));
  EXPECT_NEAR(computeArea(toTriangleMesh(mesh)), computeArea(box_.surface.mesh()) / 2, 0.15);
}

TEST_F(MlsCompatibility, ABlobKeepsItsFieldsInputLabelAndPrecision) {
  const Eigen::Vector3d offset(500000, 5000000, 100);
  const auto cloud = std::make_shared<PCLPointCloud2>(
      copyRecords(makeDoubleBlob(box_.points, offset), nullptr, {{"label", 0, PCLPointField::UINT8, 1}}));
  cloud->data[24] = 77;
  MLS2SharpSurface<PCLPointCloud2> mls;
  mls.setInputCloud(cloud);
  mls.process(*cloud);
  ASSERT_EQ(getFieldsList(*cloud), "x y z input_label normal_x normal_y normal_z curvature sharpness label");
  EXPECT_EQ(cloud->data[24], 77);
  EXPECT_EQ(loadAsDouble(&cloud->data[cloud->fields.back().offset], PCLPointField::UINT32),
            mls.getLabels().at(0));
  EXPECT_LT(computeRmsDifference(readDoublePoints(*cloud, offset), processCloud()), 1e-4);
  PolygonMesh mesh;
  mls.getMesh(mesh);
  EXPECT_LT(box_.computeError(readDoublePoints(mesh.cloud, offset)), 0.1);
}

}  // namespace
}  // namespace pcl::learned::test
