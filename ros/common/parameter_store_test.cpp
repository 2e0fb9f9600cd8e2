#include "parameter_store.h"

#include <gtest/gtest.h>
#include <pcl/learned/options.h>

#include <cmath>
#include <map>

#include "test_model_file.h"

namespace pcl_learned_ros::test {
namespace {

using namespace std::string_literals;

ParameterStore makeStore(NodeKind kind, const std::map<std::string, RawValue>& values = {}) {
  return {kind, [&](const std::string& name) {
            return values.count(name) > 0 ? std::optional(values.at(name)) : std::nullopt;
          }};
}

TEST(ParameterStore, NamesTheParameterAndTheValueThatPreventStartup) {
  struct Case {
    NodeKind kind;
    std::string name;
    RawValue value;
    std::string text;
  };
  const std::vector<Case> cases = {{NodeKind::kFilter, "max_move", -0.5, "-0.5"},
                                   {NodeKind::kFilter, "max_move", std::nan(""), "nan"},
                                   {NodeKind::kFilter, "max_move", "0.01"s, "'0.01'"},
                                   {NodeKind::kFilter, "noise", HUGE_VAL, "inf"},
                                   {NodeKind::kFilter, "noise", true, "true"},
                                   {NodeKind::kFilter, "iterations", 101, "101"},
                                   {NodeKind::kFilter, "iterations", 2.0, "2.0"},
                                   {NodeKind::kFilter, "threads", -1, "-1"},
                                   {NodeKind::kFilter, "threads", std::int64_t{1} << 32, "4294967296"},
                                   {NodeKind::kFilter, "compute_normals", 1, "1"},
                                   {NodeKind::kFilter, "model", "misspelled"s, "'misspelled'"},
                                   {NodeKind::kFilter, "model", "sharpness"s, "'sharpness'"},
                                   {NodeKind::kFilter, "model", ""s, "''"},
                                   {NodeKind::kFilter, "device", "cpu:1"s, "'cpu:1'"},
                                   {NodeKind::kFilter, "device", "cuda:256"s, "'cuda:256'"},
                                   {NodeKind::kFilter, "device", "cuda:127"s, "'cuda:127'"},
                                   {NodeKind::kFilter, "output_frame", UnsupportedValue{"[map]"}, "[map]"},
                                   {NodeKind::kFilter, "viewpoint_frame", "/"s, "'/'"},
                                   {NodeKind::kFilter, "max_queue_size", 0, "0"},
                                   {NodeKind::kFilter, "lazy", "false"s, "'false'"},
                                   {NodeKind::kSurface, "polynomial_order", 6, "6"},
                                   {NodeKind::kSurface, "upsampling_factor", 0, "0"},
                                   {NodeKind::kSurface, "search_radius", -1, "-1"},
                                   {NodeKind::kSurface, "sharpness_model", "cloud"s, "'cloud'"}};
  for (const Case& invalid : cases) {
    const std::string expected = "invalid value " + invalid.text + " for parameter '" + invalid.name;
    try {
      makeStore(invalid.kind, {{invalid.name, invalid.value}});
      ADD_FAILURE() << "expected " << expected;
    } catch (const InvalidParameter& error) {
      EXPECT_EQ(std::string(error.what()).substr(0, expected.size()), expected);
    }
  }
}

TEST(ParameterStore, ConvertsAnIntegerToADouble) {
  EXPECT_EQ(getValue<double>(makeStore(NodeKind::kFilter, {{"max_move", 1}}).getParameters(), "max_move"), 1);
}

TEST(ParameterStore, MapsZeroToTheLibraryDefaultAndPassesOtherValues) {
  using pcl::learned::FilterOptions;
  ParameterStore store = makeStore(NodeKind::kFilter, {{"max_move", 0.5}, {"iterations", 2}, {"threads", 3}});
  auto options = makeOptions<FilterOptions>(store.getParameters());
  EXPECT_EQ(options.max_move, 0.5);
  EXPECT_EQ(options.iterations, 2);
  EXPECT_EQ(options.threads, 3U);
  store.updateParameters({{"max_move", 0}, {"iterations", 0}});
  options = makeOptions<FilterOptions>(store.getParameters());
  EXPECT_EQ(options.max_move, FilterOptions().max_move);
  EXPECT_EQ(options.iterations, std::nullopt);
}

TEST(ParameterStore, RejectsAModelPathAtRunTimeWithoutOpeningIt) {
  for (const auto& [name, model] : {std::pair{"model", "cloud"}, {"sharpness_model", "sharpness"}}) {
    const WatchedModelFile file(model);
    const std::string relative_path = std::filesystem::relative(file.getPath());
    ParameterStore store = makeStore(NodeKind::kSurface);
    for (const std::string& path : {file.getPath(), relative_path, "./" + relative_path}) {
      EXPECT_THROW(store.updateParameters({{name, path}}), InvalidParameter) << path;
      // The last value of an atomic update is valid, so it must not hide the first.
      EXPECT_THROW(store.updateParameters({{name, path}, {name, std::string(model)}}), InvalidParameter);
    }
    EXPECT_FALSE(file.wasOpened()) << name;
  }
}

TEST(ParameterStore, AcceptsTheShippedModelsAndTheStartupPathAtRunTime) {
  const WatchedModelFile file("cloud");
  ParameterStore store = makeStore(NodeKind::kFilter, {{"model", file.getPath()}});
  EXPECT_TRUE(file.wasOpened());
  for (const std::string& model : {"auto"s, "cloud"s, "depth"s, "paper"s, file.getPath()}) {
    store.updateParameters({{"model", model}});
    EXPECT_EQ(getValue<std::string>(store.getParameters(), "model"), model);
  }
}

TEST(ParameterStore, AppliesAllChangesOrNone) {
  ParameterStore store = makeStore(NodeKind::kFilter);
  EXPECT_THROW(store.updateParameters({{"max_move", 0.5}, {"iterations", -1}}), InvalidParameter);
  EXPECT_THROW(store.updateParameters({{"max_move", 0.5}, {"use_indices", true}}), InvalidParameter);
  EXPECT_EQ(getValue<double>(store.getParameters(), "max_move"), 0);
  store.updateParameters({{"max_move", 0.5}, {"use_sim_time", true}, {"iterations", 2}});
  EXPECT_EQ(getValue<double>(store.getParameters(), "max_move"), 0.5);
  EXPECT_EQ(getValue<int>(store.getParameters(), "iterations"), 2);
}

}  // namespace
}  // namespace pcl_learned_ros::test
