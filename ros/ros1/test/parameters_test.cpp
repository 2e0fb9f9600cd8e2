#include <nodelet/NodeletLoad.h>
#include <sys/wait.h>

#include <cstdio>

#include "test_client.h"
#include "test_clouds.h"
#include "test_model_file.h"

namespace pcl_learned_ros::test {
namespace {

bool loadNodelet(const std::string& name, const std::string& type) {
  nodelet::NodeletLoad call;
  call.request.name = name;
  call.request.type = "pcl_learned/" + type;
  return callService("/manager/load_nodelet", call) && call.response.success != 0;
}

/// Whether the master knows a publisher, subscriber or service under `node_name`.
bool hasEndpoints(const std::string& node_name) {
  XmlRpc::XmlRpcValue request;
  XmlRpc::XmlRpcValue response;
  XmlRpc::XmlRpcValue state;
  request[0] = ros::this_node::getName();
  EXPECT_TRUE(ros::master::execute("getSystemState", request, response, state, true));
  return state.toXml().find(node_name + "/") != std::string::npos;
}

void expectFilteredOutput(const std::string& node_name) {
  Recorder<Cloud> output(node_name + "/output");
  const ros::Publisher input = connectPublisher<Cloud>(node_name + "/input");
  input.publish(makeWallFrame<Cloud>());
  EXPECT_LT(computeRmsError(output.takeMessage(), "z", 1), kNoise / 2);
}

TEST(Parameters, AnInvalidValueFailsTheLoadAndTheManagerSurvives) {
  struct Case {
    std::string name;
    XmlRpc::XmlRpcValue value;
    std::string text;
    std::string type = "SDFLearnedFilter";
  };
  XmlRpc::XmlRpcValue array;
  array[0] = "map";
  const std::vector<Case> cases = {{"model", "misspelled", "'misspelled'"},
                                   {"max_move", -0.5, "-0.5"},
                                   {"max_move", "1cm", "'1cm'"},
                                   {"iterations", 2.5, "2.5"},
                                   {"threads", 1e12, "1e+12"},
                                   {"compute_normals", 1, "1"},
                                   {"output_frame", array, "{map}"},
                                   {"use_indices", "true", "'true'"},
                                   {"max_queue_size", 0, "0"},
                                   {"verbose_connection", 1, "1"},
                                   {"polynomial_order", 6, "6", "MLS2SharpSurface"}};
  LogRecorder log;
  ros::param::set("/probe/lazy", 1);
  ASSERT_TRUE(waitUntil([&] {  // for the manager's connection to the log
    return !loadNodelet("/probe", "SDFLearnedFilter") && log.containsText("[/probe]");
  }));
  for (const Case& invalid : cases) {
    SCOPED_TRACE(invalid.name + " = " + invalid.text);
    ros::param::set("/invalid/" + invalid.name, invalid.value);
    ASSERT_FALSE(loadNodelet("/invalid", invalid.type));
    EXPECT_TRUE(waitUntil([&] {
      return log.containsText("cannot start: invalid value " + invalid.text + " for parameter '" +
                              invalid.name);
    }));
    EXPECT_FALSE(hasEndpoints("/invalid"));
    ros::param::del("/invalid");
  }
  expectFilteredOutput("/filter");
  EXPECT_TRUE(hasEndpoints("/filter"));
}

TEST(Parameters, AnInvalidValueMakesAStandaloneNodeExitWithOneError) {
  constexpr int kLoadFailureStatus = 255;
  const std::string command =
      "timeout " + std::to_string(kTimeoutSeconds) +
      " '" NODELET_PROGRAM
      "' standalone pcl_learned/SDFLearnedFilter __name:=standalone _max_move:=-0.5 2>&1";
  // NOLINTNEXTLINE(bugprone-command-processor): the command is a constant
  std::FILE* pipe = popen(command.c_str(), "r");
  ASSERT_NE(pipe, nullptr);
  std::string output;
  for (int character = std::fgetc(pipe); character != EOF; character = std::fgetc(pipe))
    output += static_cast<char>(character);
  const int status = pclose(pipe);
  EXPECT_TRUE(WIFEXITED(status) && WEXITSTATUS(status) == kLoadFailureStatus) << status;
  EXPECT_NE(output.find("invalid value -0.5 for parameter 'max_move'"), std::string::npos) << output;
  EXPECT_EQ(output.find("ERROR"), output.rfind("ERROR")) << output;
}

TEST(Parameters, AnIntegerIsValidForADouble) {
  ros::param::set("/integral/max_move", 2);
  ASSERT_TRUE(loadNodelet("/integral", "SDFLearnedFilter"));
  EXPECT_EQ(setParameter("/integral", "max_move", -1.0), 2);
}

TEST(Parameters, AModelPathIsRejectedAtRunTimeAndStaysUnopened) {
  const WatchedModelFile model("cloud");
  const WatchedModelFile sharpness_model("sharpness");
  EXPECT_EQ(setParameter("/filter", "model", model.getPath()), "auto");
  EXPECT_EQ(setParameter("/surface", "model", model.getPath()), "auto");
  EXPECT_EQ(setParameter("/surface", "sharpness_model", sharpness_model.getPath()), "sharpness");
  EXPECT_EQ(setParameter("/filter", "device", model.getPath()), "cpu");
  // The parameter server is not read again after start-up.
  ros::param::set("/filter/model", model.getPath());
  setParameter("/filter", "threads", 0);
  expectFilteredOutput("/filter");
  EXPECT_FALSE(model.wasOpened());
  EXPECT_FALSE(sharpness_model.wasOpened());
}

TEST(Parameters, AModelPathIsValidAtStartupAndCanBeRestored) {
  const WatchedModelFile model("depth");
  ros::param::set("/custom/model", model.getPath());
  ASSERT_TRUE(loadNodelet("/custom", "SDFLearnedFilter"));
  EXPECT_TRUE(model.wasOpened());
  EXPECT_EQ(setParameter<std::string>("/custom", "model", "cloud"), "cloud");
  EXPECT_EQ(setParameter("/custom", "model", model.getPath()), model.getPath());
  expectFilteredOutput("/custom");
}

}  // namespace
}  // namespace pcl_learned_ros::test
