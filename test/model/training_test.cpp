#include "train/training.h"

#include <gtest/gtest.h>
#include <torch/csrc/autograd/autograd.h>

#include "backend_torch/model_file.h"
#include "backend_torch/torch_scope.h"
#include "geometry/point_tree.h"
#include "inference/depth_model.h"
#include "inference/filter_model.h"
#include "inference/sharpness_model.h"
#include "model/model_store.h"
#include "synthetic/sampling.h"
#include "synthetic/solids.h"
#include "temporary_directory.h"
#include "train/cloud_network.h"
#include "train/cloud_task.h"
#include "train/paper_task.h"

namespace pcl::learned::test {
namespace {

std::vector<torch::Tensor> listParameters(const torch::jit::Module& module) {
  std::vector<torch::Tensor> parameters;
  for (const torch::Tensor& parameter : module.parameters()) parameters.push_back(parameter);
  return parameters;
}

bool areTensorsEqual(const std::vector<torch::Tensor>& a, const std::vector<torch::Tensor>& b) {
  return std::ranges::equal(a, b, [](const torch::Tensor& x, const torch::Tensor& y) { return x.equal(y); });
}

bool haveEqualWeights(const std::string& path_a, const std::string& path_b) {
  return areTensorsEqual(listParameters(torch::jit::load(path_a)), listParameters(torch::jit::load(path_b)));
}

/// Validation takes most of a short run, so each test requests only as many examples as it needs.
TrainingSettings makeTestSettings(std::uint64_t validation_example_count = 1) {
  TrainingSettings settings;
  settings.validation_example_count = validation_example_count;
  return settings;
}

/// Writes a scan of a unit square in map coordinates, with a spacing of 0.01, and its mesh.
ScanPair writeSquareScan(const TemporaryDirectory& scratch, float noise, float ripple = 0) {
  Random random{1};
  std::ostringstream scan;
  scan.precision(14);
  for (int i = 0; i < 10000; ++i) {
    const double x = random.uniform();
    scan << 5e5 + x << ' ' << 5e6 + random.uniform() << ' '
         << ripple * std::sin(90 * x) + noise * random.normal() << '\n';
  }
  return {
      scratch.write("scan.xyz", scan.str()),
      scratch.write(
          "square.ply",
          "ply\nformat ascii 1.0\nelement vertex 4\nproperty double x\nproperty double y\nproperty double z\n"
          "element face 1\nproperty list uchar int vertex_indices\nend_header\n"
          "500000 5000000 0\n500001 5000000 0\n500001 5000001 0\n500000 5000001 0\n4 0 1 2 3\n")};
}

/// Returns the validations before the first step and at each checkpoint.
std::vector<Validation> trainAndCollectValidations(const TrainingSettings& settings) {
  std::vector<Validation> validations;
  train(settings, [&](const TrainingReport& report) {
    if (report.validation) validations.push_back(*report.validation);
  });
  return validations;
}

void ignoreReport(const TrainingReport& /*report*/) {}

TEST(Training, FusedGradientsMatchAutogradOnTheCurrentSource) {
  const TorchScope scope(true);
  Random random{5};
  const ModelFile shipped(findModel("cloud"), "cpu");
  const Schedule schedule = readSchedule(shipped.data);
  torch::jit::Module module = createCloudNetwork(schedule, random);
  for (const auto& parameter : shipped.module.named_parameters())
    module.setattr(parameter.name, parameter.value);
  const Patch patch = generatePatch(generateScene(MeshLibrary(), Sensor::kAny, random), random);
  TrainingLevels fused(module, schedule.size());
  ScriptedLevels scripted(module, torch::kCPU);
  const auto actual =
      torch::autograd::grad({computePatchLoss(patch, schedule, fused)}, listParameters(module));
  const auto expected =
      torch::autograd::grad({computePatchLoss(patch, schedule, scripted)}, listParameters(module));
  for (std::size_t i = 0; i < expected.size(); ++i)
    EXPECT_LT((actual[i] - expected[i]).norm().item<float>(), 0.005 * expected[i].norm().item<float>()) << i;
}

TEST(Training, LowersTheLossAndWritesAModelForTheFusedPath) {
  const TemporaryDirectory scratch;
  TrainingSettings settings = makeTestSettings(12);
  settings.output = scratch / "model.pt";
  settings.steps = 80;
  const std::vector<Validation> losses = trainAndCollectValidations(settings);
  ASSERT_EQ(losses.size(), 2U);
  EXPECT_LT(losses[1].loss, 0.9 * losses[0].loss);
  EXPECT_LT(losses[1].relative_error, losses[0].relative_error);
  EXPECT_CONTAINS(FilterModel(settings.output, "cpu").getBackendName(), "fused");
}

TEST(Training, LowersTheLossOfTheSharpnessNetwork) {
  const TemporaryDirectory scratch;
  TrainingSettings settings = makeTestSettings(12);
  settings.network = "sharpness";
  settings.output = scratch / "model.pt";
  settings.steps = 40;
  const std::vector<Validation> losses = trainAndCollectValidations(settings);
  EXPECT_LT(losses.at(1).loss, losses.at(0).loss);
  std::vector<float> images(2 * SharpnessModel::kImageSize);
  const SharpnessModel model(settings.output, "cpu");
  EXPECT_CONTAINS(model.getBackendName(), "fused");
  EXPECT_EQ(model.run(images).size(), 2U);
}

TEST(Training, FineTunesTheDepthNetworkFromAShippedModel) {
  const TemporaryDirectory scratch;
  TrainingSettings settings = makeTestSettings(12);
  settings.network = "depth";
  settings.sensor = Sensor::kStereo;
  settings.steps = 2;
  std::vector<double> losses;
  for (const std::string initial_model : {"", "depth"}) {
    settings.initial_model = initial_model;
    settings.output = scratch / (initial_model + "model.pt");
    losses.push_back(trainAndCollectValidations(settings).back().loss);
  }
  EXPECT_LT(losses.at(1), 0.4 * losses.at(0));
  EXPECT_FALSE(haveEqualWeights(settings.output, findModel("depth")));
  EXPECT_CONTAINS(DepthModel(settings.output, "cpu").getBackendName(), "fused");
  settings.initial_model = "cloud";
  settings.output = scratch / "other.pt";
  EXPECT_CONTAINS(captureErrorMessage([&] { train(settings, ignoreReport); }), "not a 'depth' model");
  settings.network.clear();
  EXPECT_CONTAINS(captureErrorMessage([&] { train(settings, ignoreReport); }),
                  "'cloud' cannot learn that sensor");
}

TEST(Training, ResumesBitIdenticallyWithAnotherThreadCount) {
  const TemporaryDirectory scratch;
  const TemporaryDirectory meshes;
  meshes.write("Tetra.OBJ", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\n");
  meshes.write("notes.txt", "not a mesh");
  TrainingSettings settings = makeTestSettings();
  settings.meshes = meshes / "";
  settings.sensor = Sensor::kLidar;
  settings.steps = 4;
  settings.output = scratch / "straight.pt";
  settings.threads = 1;
  train(settings, ignoreReport);

  settings.output = scratch / "resumed.pt";
  settings.threads = 2;
  settings.checkpoint_steps = 2;
  EXPECT_EQ(captureErrorMessage([&] {
              train(settings, [](const TrainingReport& report) {
                if (report.step == 3) throw std::runtime_error("stopped");
              });
            }),
            "stopped");
  EXPECT_FALSE(haveEqualWeights(scratch / "straight.pt", scratch / "resumed.pt"));
  EXPECT_CONTAINS(captureErrorMessage([&] { train(settings, ignoreReport); }), "exists");
  settings.resume = true;
  train(settings, ignoreReport);
  EXPECT_TRUE(haveEqualWeights(scratch / "straight.pt", scratch / "resumed.pt"));

  settings.seed = 2;
  EXPECT_CONTAINS(captureErrorMessage([&] { train(settings, ignoreReport); }), "another run");
}

TEST(Training, RestoresEveryTensorOfAVersion1Checkpoint) {
  for (const std::string network : {"cloud", "paper"}) {
    SCOPED_TRACE(network);
    const std::string stored_model = PCL_LEARNED_SOURCE_DIR "/test/model/data/" + network + "_v1.pt";
    const TemporaryDirectory scratch;
    TrainingSettings settings = makeTestSettings();
    settings.network = network;
    if (network == "cloud")
      settings.initial_model = stored_model;
    else
      settings.paper.width = 2;
    settings.output = scratch / "model.pt";
    settings.resume = true;
    settings.steps = 2;  // as stored, so the run only restores its state and saves it again
    std::filesystem::copy_file(getCheckpointPath(stored_model), getCheckpointPath(settings.output));
    train(settings, ignoreReport);

    EXPECT_TRUE(haveEqualWeights(stored_model, settings.output));
    const ModelFile expected(getCheckpointPath(stored_model), "cpu");
    ModelFile actual(getCheckpointPath(settings.output), "cpu");
    EXPECT_EQ(actual.data.getAttribute<std::int64_t>("format_version", 0), kModelFormatVersion);
    actual.data.attributes["format_version"] = std::int64_t{1};
    EXPECT_TRUE(actual.data.attributes == expected.data.attributes);
    EXPECT_TRUE(areTensorsEqual(actual.module.attr("state").toTensorVector(),
                                expected.module.attr("state").toTensorVector()));

    settings.steps = 3;
    train(settings, ignoreReport);
    EXPECT_FALSE(haveEqualWeights(stored_model, settings.output));
  }
}

TEST(Training, AResumedRunTakesItsScheduleFromTheCheckpoint) {
  const TemporaryDirectory scratch;
  const IntegerList neighbor_counts(13, 8);
  torch::jit::Module initial_model = torch::jit::load(findModel("cloud"));
  initial_model.setattr("neighbours", neighbor_counts);
  TrainingSettings settings = makeTestSettings();
  initial_model.save(settings.initial_model = scratch / "initial.pt");
  settings.output = scratch / "model.pt";
  settings.steps = 1;
  train(settings, ignoreReport);
  settings.initial_model = "cloud";
  settings.resume = true;
  train(settings, ignoreReport);
  EXPECT_EQ(torch::jit::load(settings.output).attr("neighbours").toIntVector(), neighbor_counts);
}

TEST(Training, EachLossTermAndAblationOfThePaperNetworkChangesTheLoss) {
  TrainingData data;
  Random random{3};
  const TriangleMesh sphere_mesh = makeSphere();
  data.scans = {
      {std::make_shared<Surface>(sphere_mesh), sampleRandomly(sphere_mesh, 3000, random), {}, 0.05F}};
  const TorchScope scope(true);
  const auto loss = [&](const PaperSettings& settings) {
    PaperTask task(data, 1, settings);
    task.prepareStep(0);
    return task.computeLoss(0, 0).item<double>();
  };
  const double reference = loss({4});
  EXPECT_GT(reference, loss({4, 2}));
  EXPECT_GT(loss({4, 2}), loss({4, 1}));
  for (const double variant : {loss({4, 3, true}), loss({4, 3, false, true})})
    EXPECT_GT(std::abs(variant - reference), 1e-3);
}

TEST(Training, ThePaperNetworkTrainsSavesLoadsAndRunsAtItsPublishedSize) {
  const TemporaryDirectory scratch;
  TrainingSettings settings = makeTestSettings();
  settings.network = "paper";
  settings.paper.width = 64;
  settings.steps = 1;
  settings.output = scratch / "wide.pt";
  settings.pairs = {writeSquareScan(scratch, 0.002F)};
  EXPECT_TRUE(std::isfinite(trainAndCollectValidations(settings).back().loss));
  std::int64_t weight_count = 0;
  for (const torch::Tensor& parameter : listParameters(torch::jit::load(settings.output)))
    weight_count += parameter.numel();
  EXPECT_NEAR(weight_count, 2163723,
              11000);  // the paper's Table V, which counts biases that normalization cancels

  Random random{1};
  Points points = addGaussianNoise(sampleRandomly(makeSphere(), 40, random), 0.01F, random);
  const IndexList ids = computeSpatialOrder(points);
  points = gather(points, ids);
  const OrientedPoints result = FilterModel(settings.output, "cpu")
                                    .run({points, ids, PointTree(points).find(points, kInputNeighborCount),
                                          findNeighborsInSpatialOrder},
                                         [](double) {});
  EXPECT_NE(result.positions, points);
  for (const Eigen::Vector3f& normal : result.normals) EXPECT_NEAR(normal.norm(), 1, 1e-5);
}

TEST(Training, TheShippedPaperModelIsFineTunedAndResumedWithItsOwnWidth) {
  const TemporaryDirectory scratch;
  TrainingSettings settings = makeTestSettings(8);
  settings.initial_model = "paper";
  settings.steps = 2;
  settings.output = scratch / "tuned.pt";
  settings.pairs = {writeSquareScan(scratch, 0.01F)};
  EXPECT_LT(trainAndCollectValidations(settings).back().relative_error, 0.8);
  const std::string reference = scratch.write("whole.pt", scratch.read("tuned.pt"));
  std::filesystem::remove(settings.output);
  settings.resume = true;
  train(settings, ignoreReport);
  EXPECT_TRUE(haveEqualWeights(reference, settings.output));
  settings.paper.width = 20;
  EXPECT_CONTAINS(captureErrorMessage([&] { train(settings, ignoreReport); }), "it has width 10");
}

TEST(Training, LearnsARippleFromAScanAndItsMeshInMapCoordinates) {
  const TemporaryDirectory scratch;
  TrainingSettings settings = makeTestSettings(8);
  settings.initial_model = "cloud";
  settings.steps = 80;
  settings.output = scratch / "tuned.pt";
  settings.pairs = {writeSquareScan(scratch, 0.0005F, 0.004F)};
  const std::vector<Validation> validations = trainAndCollectValidations(settings);
  EXPECT_LT(validations.back().relative_error, 0.9 * validations.front().relative_error);
  EXPECT_CONTAINS(FilterModel(settings.output, "cpu").getBackendName(), "fused");
}

TEST(Training, LearnsFromADepthFrameAndItsMesh) {
  const TemporaryDirectory scratch;
  Random random{1};
  std::string frame = "FIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nWIDTH 100\nHEIGHT 80\nDATA ascii\n";
  for (int y = -40; y < 40; ++y)
    for (int x = -50; x < 50; ++x) {
      const float depth = 2 + 0.01F * random.normal();
      frame += c10::str(depth * x / 500, ' ', depth * y / 500, ' ', depth, '\n');
    }
  TrainingSettings settings = makeTestSettings(8);
  settings.initial_model = "depth";
  settings.steps = 1;
  settings.output = scratch / "tuned.pt";
  settings.pairs = {{scratch.write("frame.pcd", frame),
                     scratch.write("wall.obj", "v -9 -9 2\nv 9 -9 2\nv 0 9 2\nf 1 2 3\n")}};
  EXPECT_LT(trainAndCollectValidations(settings).back().relative_error, 0.3);
  settings.output = scratch / "other.pt";
  scratch.write("wall.obj", "v -9 -9 3\nv 9 -9 3\nv 0 9 3\nf 1 2 3\n");
  EXPECT_CONTAINS(captureErrorMessage([&] { train(settings, ignoreReport); }), "align the two");
  settings.initial_model = "cloud";
  EXPECT_CONTAINS(captureErrorMessage([&] { train(settings, ignoreReport); }), "align the two");
  settings.initial_model = "depth";
  settings.pairs = {writeSquareScan(scratch, 0.01F)};
  EXPECT_CONTAINS(captureErrorMessage([&] { train(settings, ignoreReport); }), "organized frame");
}

TEST(Training, ReportsADirectoryWithoutMeshesAndAnUnreadableMesh) {
  const TemporaryDirectory meshes;
  EXPECT_CONTAINS(captureErrorMessage([&] { return MeshLibrary(meshes / ""); }), "no meshes");
  meshes.write("broken.stl", "nonsense");
  EXPECT_CONTAINS(captureErrorMessage([&] { return MeshLibrary(meshes / ""); }), "broken.stl");
}

}  // namespace
}  // namespace pcl::learned::test
