#include <gtest/gtest.h>
#include <hwy/targets.h>

#include "backend_torch/model_file.h"
#include "backend_torch/script_sources.h"
#include "backend_torch/torch_backend.h"
#include "base/statistics.h"
#include "denoise/denoise.h"
#include "geometry/point_tree.h"
#include "inference/depth_model.h"
#include "inference/filter_model.h"
#include "inference/sharpness_model.h"
#include "model/model_store.h"
#include "synthetic/sampling.h"
#include "synthetic/solids.h"
#include "temporary_directory.h"

namespace pcl::learned::test {
namespace {

constexpr std::size_t kShippedBlockCount = 13;

using Attributes = std::map<std::string, torch::IValue>;

void registerAttributes(const Attributes& attributes, torch::jit::Module& module) {
  for (const auto& [name, value] : attributes) {
    if (module.hasattr(name))
      module.setattr(name, value);
    else
      module.register_attribute(name, value.type(), value);
  }
}

/// Returns the shipped `cloud` weights with `source` as their script.
torch::jit::Module createCloudModule(const std::string& source) {
  const torch::jit::Module shipped = torch::jit::load(findModel("cloud"));
  torch::jit::Module module = createModule("filter", "cloud-1");
  registerAttributes({{"schedule", shipped.attr("schedule")}, {"neighbours", shipped.attr("neighbours")}},
                     module);
  for (const auto& parameter : shipped.named_parameters())
    module.register_parameter(parameter.name, parameter.value, false);
  module.define(source);
  return module;
}

class Models : public ::testing::Test {
 protected:
  Models() {
    Random random{1};
    points_ = addGaussianNoise(sampleRandomly(makeFlange(), 3001, random), 0.02F, random);
    ids_ = computeSpatialOrder(points_);
    points_ = gather(points_, ids_);
  }

  OrientedPoints runDenoiser(const std::string& model) const {
    return denoise(*loadOnce<FilterModel>(model, "cpu"), points_, ids_, {}).surface;
  }
  template <class Network>
  auto runUnbounded(const Network& network) const {
    return network.run(
        {points_, ids_, PointTree(points_).find(points_, kInputNeighborCount), findNeighborsInSpatialOrder},
        [](double) {});
  }
  std::string saveModule(const torch::jit::Module& module, const std::string& name) const {
    module.save(scratch_ / name);
    return scratch_ / name;
  }
  std::string saveModifiedCloudModel(const std::string& attribute, const torch::IValue& value,
                                     const std::string& name) const {
    torch::jit::Module module = torch::jit::load(findModel("cloud"));
    module.setattr(attribute, value);
    return saveModule(module, name);
  }
  std::string saveCustomFilter(const std::string& block, const std::string& name,
                               const Attributes& attributes = {{"format_version", 1}}) const {
    torch::jit::Module module = createModule("filter", "mine");
    registerAttributes(attributes, module);
    module.register_attribute("schedule", c10::ListType::ofInts(), c10::List<std::int64_t>{0, 0, 1});
    module.define(
        "def start(self, geometry: Tensor) -> Tensor:\n    return geometry\n"
        "def share(self, step: int, rows: Tensor) -> Tensor:\n    return rows\n"
        "def block(self, step: int, rows: Tensor, shared: Tensor, index: Tensor, fade: Tensor) -> Tensor:\n  "
        "  return " +
        block + "\n");
    return saveModule(module, name);
  }

  /// Saves a patch model as PyTorch would export it, without the attribute `omitted_attribute`.
  std::string savePatchModel(const std::string& forward, const std::string& name,
                             const std::string& omitted_attribute = "") const {
    torch::jit::Module module("ThirdParty");
    const Attributes attributes = {{"format_version", 1}, {"kind", "patch"},    {"patch_radius", 0.03},
                                   {"patch_points", 64},  {"sample_points", 0}, {"passes", 1}};
    for (const auto& [key, value] : attributes)
      if (key != omitted_attribute) module.register_attribute(key, value.type(), value);
    module.define("def forward(self, " + forward);
    return saveModule(module, name);
  }

  const std::unique_ptr<Backend> torch_backend_ = createTorchBackend("cpu");
  TemporaryDirectory scratch_;
  Points points_;
  IndexList ids_;
};

TEST_F(Models, FusedKernelsMatchTheScriptOnEveryInstructionSet) {
  EXPECT_CONTAINS(loadOnce<FilterModel>("cloud", "cpu")->getBackendName(), "fused");
  const PassResult expected =
      runUnbounded(*torch_backend_->loadFilterNetwork(readTorchModel(findModel("cloud"), "cpu")));
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    const OrientedPoints fused = runUnbounded(*loadOnce<FilterModel>("cloud", "cpu"));
    std::vector<float> position_errors;
    std::vector<float> normal_errors;
    for (std::size_t i = 0; i < points_.size(); ++i) {
      position_errors.push_back((fused.positions[i] - expected.positions[i]).norm() / 0.06F);  // in spacings
      normal_errors.push_back(fused.normals[i].cross(expected.normals[i]).norm());
      ASSERT_LT(position_errors.back() + normal_errors.back(), 0.2) << hwy::TargetName(target);
    }
    EXPECT_LT(median(position_errors), 0.001) << hwy::TargetName(target);
    EXPECT_LT(quantile(position_errors, 0.99), 0.005) << hwy::TargetName(target);
    EXPECT_LT(quantile(normal_errors, 0.99), 0.005) << hwy::TargetName(target);
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST_F(Models, FusedDepthKernelsMatchTheScriptOnEveryInstructionSet) {
  const auto scripted = torch_backend_->loadDepthNetwork(readTorchModel(findModel("depth"), "cpu"));
  EXPECT_CONTAINS(loadOnce<DepthModel>("depth", "cpu")->getBackendName(), "fused");
  Random random{1};
  const Image noise = Image::NullaryExpr(48, 176, [&] { return random.uniform(0.005F, 0.02F); });
  Image frame = Image::NullaryExpr(
      48, 176, [&] { return random.bernoulli(0.05F) ? std::nanf("") : 1 + 0.01F * random.normal(); });
  frame.leftCols(70) += 0.3F;
  const Image expected = scripted->run(frame, noise);
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    EXPECT_LT((loadOnce<DepthModel>("depth", "cpu")->run(frame, noise) - expected)
                  .abs()
                  .maxCoeff<Eigen::PropagateNaN>(),
              0.02)
        << hwy::TargetName(target);
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST_F(Models, FusedSharpnessKernelMatchesTheScriptOnEveryInstructionSet) {
  constexpr int kImageCount = 37;
  const auto scripted = torch_backend_->loadSharpnessNetwork(readTorchModel(findModel("sharpness"), "cpu"));
  EXPECT_CONTAINS(loadOnce<SharpnessModel>("sharpness", "cpu")->getBackendName(), "fused");
  Random random{1};
  std::vector<float> images(std::size_t{kImageCount} * SharpnessModel::kImageSize);
  for (std::size_t i = 0; i < images.size(); ++i)
    images[i] = random.uniform(0, 3) * static_cast<float>(i) / static_cast<float>(images.size());
  std::vector<float> expected = scripted->run(images);
  for (float& value : expected) value = std::clamp(value, 0.F, 1.F);
  ASSERT_GT(std::ranges::count_if(expected, [](float x) { return x > 0 && x < 1; }), 10);
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    const std::vector<float> fused = loadOnce<SharpnessModel>("sharpness", "cpu")->run(images);
    ASSERT_EQ(fused.size(), kImageCount);
    for (int i = 0; i < kImageCount; ++i) EXPECT_NEAR(fused[i], expected[i], 1e-4) << hwy::TargetName(target);
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST_F(Models, TheScriptSelectsTheBackendAndTheArchitectureNameDoesNot) {
  const auto get_backend = [&](const std::string& text, const std::string& replacement) {
    std::string source = kCloudSource;
    source.replace(source.find(text), text.size(), replacement);
    const TemporaryDirectory directory;
    createCloudModule(source).save(directory / "model.pt");
    return FilterModel(directory / "model.pt", "cpu").getBackendName();
  };
  EXPECT_CONTAINS(
      FilterModel(saveModifiedCloudModel("architecture", "mine", "renamed.pt"), "cpu").getBackendName(),
      "fused");
  EXPECT_CONTAINS(get_backend("    raw = rows[:, 16:]\n", "    tail = rows[:, 16:]\n    raw = tail\n"),
                  "fused");
  EXPECT_EQ(get_backend("+ 1e-2)", "+ 1.000001e-2)"), "scripted cpu");
  EXPECT_EQ(get_backend("torch.silu", "torch.relu"), "scripted cpu");
  EXPECT_EQ(get_backend("self.other[step]", "self.own[step]"), "scripted cpu");
  EXPECT_EQ(get_backend("    raw = rows[:, 16:]\n", "    raw = rows[:, 16:]\n    rows.mul_(2)\n"),
            "scripted cpu");
}

TEST_F(Models, TheReferenceScriptWithOtherWidthsIsInterpretedAndKeepsTheFoliageGuard) {
  torch::jit::Module module = createCloudModule(kCloudSource);
  for (const auto& [name, axis] :
       std::map<std::string, int>{{"node", 2}, {"node_bias", 1}, {"update", 1}, {"blend", 2}})
    module.setattr(name, module.attr(name).toTensor().detach().narrow(axis, 0, 64).clone());
  const FilterModel model(saveModule(module, "narrow.pt"), "cpu");
  EXPECT_EQ(model.getBackendName(), "scripted cpu");
  EXPECT_EQ(model.getSpec().widths, (LayerWidths{.channels = 48, .edge = 32, .heads = 4, .hidden = 64}));
  EXPECT_TRUE(model.getSpec().smooths_surfaces);
  EXPECT_NE(runUnbounded(model).positions, points_);
}

TEST_F(Models, TheSpecComesFromTheFile) {
  EXPECT_FALSE(FilterModel(saveCustomFilter("rows", "version_1.pt"), "cpu").getSpec().smooths_surfaces);
  EXPECT_TRUE(FilterModel(saveCustomFilter("rows", "default.pt", {}), "cpu").getSpec().smooths_surfaces);
  const std::string path =
      saveCustomFilter("rows", "declared.pt",
                       {{"smooths_surfaces", false},
                        {"halo", std::vector<std::int64_t>{2, 5}},
                        {"bytes_per_point", 1200},
                        {"outputs", c10::List<std::string>{"position", "normal", "noise"}}});
  const ModelSpec spec = FilterModel(path, "cpu").getSpec();
  const auto [inner_hops, outer_hops] = spec.halo;
  EXPECT_FALSE(spec.smooths_surfaces);
  EXPECT_EQ(inner_hops, 2);
  EXPECT_EQ(outer_hops, 5);
  EXPECT_EQ(spec.bytes_per_point, 1200U);
  EXPECT_EQ(spec.outputs, (std::vector<std::string>{"position", "normal", "noise"}));
}

TEST_F(Models, Version1FilesKeepTheirBackendAndSpec) {
  for (const std::string file :
       {"models/cloud.pt", "models/candidates/fast.pt", "models/candidates/balanced.pt",
        "models/candidates/high.pt", "test/model/data/cloud_v1.pt"}) {
    SCOPED_TRACE(file);
    const FilterModel model(PCL_LEARNED_SOURCE_DIR "/" + file, "cpu");
    EXPECT_CONTAINS(model.getBackendName(), "fused");
    EXPECT_TRUE(model.getSpec().smooths_surfaces);
    EXPECT_EQ(model.getSpec().bytes_per_point, 850U);
    EXPECT_NE(runUnbounded(model).positions, points_);
  }
  for (const std::string file : {"models/paper.pt", "test/model/data/paper_v1.pt"}) {
    SCOPED_TRACE(file);
    const FilterModel model(PCL_LEARNED_SOURCE_DIR "/" + file, "cpu");
    EXPECT_EQ(model.getBackendName(), "scripted cpu");
    EXPECT_FALSE(model.getSpec().is_local);
    EXPECT_FALSE(model.getSpec().smooths_surfaces);
    EXPECT_EQ(model.getSpec().default_iterations, 3);
  }
}

TEST_F(Models, LoadOnceUntilTheFileChanges) {
  EXPECT_EQ(loadOnce<FilterModel>("cloud", "cpu"), loadOnce<FilterModel>(findModel("cloud"), "cpu"));
  const auto first = loadOnce<FilterModel>(saveModifiedCloudModel("architecture", "mine", "a.pt"), "cpu");
  EXPECT_EQ(first, loadOnce<FilterModel>(scratch_ / "a.pt", "cpu"));
  EXPECT_NE(first, loadOnce<FilterModel>(saveCustomFilter("rows", "a.pt"), "cpu"));
}

TEST_F(Models, ACustomFilterRuns) {
  const OrientedPoints result =
      runDenoiser(saveCustomFilter("torch.cat([rows[:, :3] * 0.99, rows[:, 3:]], 1)", "shrink.pt"));
  for (std::size_t i = 0; i < points_.size(); ++i)
    ASSERT_TRUE(result.positions[i].isApprox(0.99F * points_[i]));
}

TEST_F(Models, AThirdPartyPatchModelDenoisesACloud) {
  const std::string plane_fit = savePatchModel(R"(patches: Tensor, samples: Tensor) -> Tensor:
    center = patches.mean(1, keepdim=True)
    normal = torch.linalg_eigh((patches - center).transpose(1, 2) @ (patches - center))[1][:, :, 0]
    return torch.cat([-(center[:, 0] * normal).sum(1, keepdim=True), normal], 1)
)",
                                               "plane.pt");
  Random random{1};
  for (Eigen::Vector3f& point : points_)
    point = {random.uniform(), random.uniform(), 0.005F * random.normal()};
  points_ = gather(points_, computeSpatialOrder(points_));
  double squared_sum = 0;
  for (const Eigen::Vector3f& point : runDenoiser(plane_fit).positions) squared_sum += point.z() * point.z();
  EXPECT_LT(std::sqrt(squared_sum / points_.size()), 0.0015);
}

TEST_F(Models, ADivergentOrNonFiniteNetworkMovesNoPoint) {
  EXPECT_EQ(runDenoiser(saveCustomFilter("rows + 50", "divergent.pt")).positions, points_);
  EXPECT_EQ(runDenoiser(saveCustomFilter("rows / 0", "infinite.pt")).positions, points_);
}

TEST_F(Models, InvalidFilesGiveAOneLineErrorWithTheirPath) {
  std::filesystem::copy_file(findModel("cloud"), scratch_ / "partial.pt");
  std::filesystem::resize_file(scratch_ / "partial.pt", 100000);
  const std::vector<std::pair<std::string, std::string>> cases = {
      {scratch_ / "absent.pt", "does not exist"},
      {scratch_ / "", "not a file"},
      {scratch_ / "partial.pt", "truncated"},
      {scratch_.write("text.pt", "hello"), "not a TorchScript"},
      {scratch_.write("empty.pt", ""), "not a TorchScript"},
      {saveModule(torch::jit::Module("Other"), "foreign.pt"), "not a pcl_learned model"},
      {saveModule(createModule("filter", "mine"), "bare.pt"), "no method 'start'; expected start(geometry)"},
      {savePatchModel("x: Tensor):\n  return x\n", "one.pt"),
       "other arguments than forward(patches, samples)"},
      {savePatchModel("x: Tensor, y: Tensor):\n  return x[:, 0]\n", "three.pt"), "one tensor of ["},
      {savePatchModel("x: Tensor, y: Tensor):\n  return x, y\n", "pair.pt"), ", 4]"},
      {savePatchModel("x: Tensor, y: Tensor):\n  return x\n", "lacks.pt", "passes"), "'passes: int'"},
      {saveModifiedCloudModel("format_version", 3, "future.pt"), "version 3"},
      {saveCustomFilter("rows", "a.pt", {{"halo", std::vector<std::int64_t>{0, 4}}}), "got [0, 4]"},
      {saveCustomFilter("rows", "b.pt", {{"bytes_per_point", -1}}), "'bytes_per_point: int'"},
      {saveCustomFilter("rows", "c.pt", {{"smooths_surfaces", 1}}), "'smooths_surfaces' has the wrong type"},
      {saveCustomFilter("rows", "d.pt", {{"outputs", c10::List<std::string>{"noise"}}}),
       "'outputs' must start with"},
      {saveModifiedCloudModel("kind", "other", "kind.pt"), "not a 'filter'"},
      {saveModifiedCloudModel("edge", torch::zeros({2, 2}), "shape.pt"), "'edge'"},
      {saveModifiedCloudModel("edge", torch::zeros({2}).log(), "nan.pt"), "not finite"},
      {saveModifiedCloudModel("schedule", std::vector<std::int64_t>(3 * kShippedBlockCount, 3),
                              "schedule.pt"),
       "step 0"},
      {saveModifiedCloudModel("neighbours", c10::List<std::int64_t>{16, 5}, "neighbours.pt"),
       "4, 8, 12 or 16"},
      {saveCustomFilter("rows[:1]", "short.pt"), "for each point"},
      {saveCustomFilter("rows @ fade", "throws.pt"), "shapes"}};
  for (const auto& test_case : cases) {
    const std::string error = captureErrorMessage([&] { runDenoiser(test_case.first); });
    EXPECT_CONTAINS(error, test_case.first);
    EXPECT_CONTAINS(error, test_case.second);
    EXPECT_EQ(error.find('\n'), std::string::npos);
    EXPECT_LT(error.size(), 150 + test_case.first.size());
  }
}

}  // namespace
}  // namespace pcl::learned::test
