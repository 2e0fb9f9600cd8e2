#include "model/tensor_file.h"

#include <gtest/gtest.h>

#include <cstring>

#include "inference/backend_selection.h"
#include "model/model_store.h"
#include "temporary_directory.h"

namespace pcl::learned::test {
namespace {

class TensorFiles : public ::testing::Test {
 protected:
  TensorFiles() {
    std::filesystem::copy_file(findModel("sharpness"), model_path_);
    writeTensorFile(readScriptedModel(model_path_, "cpu"));
    bytes_ = scratch_.read("model.safetensors");
  }

  std::string getReadError(const std::string& bytes) const {
    scratch_.write("model.safetensors", bytes);
    return readTensorFile(model_path_).error_or("no error");
  }
  std::string replaceFirst(const std::string& text, const std::string& replacement) const {
    return std::string(bytes_).replace(bytes_.find(text), text.size(), replacement);
  }

  TemporaryDirectory scratch_;
  std::string model_path_ = scratch_ / "model.pt";
  std::string bytes_;
};

TEST_F(TensorFiles, ShippedOnesEqualTheirTorchScriptFiles) {
  for (const char* name : {"cloud", "depth", "sharpness"}) {
    SCOPED_TRACE(name);
    const auto actual = readTensorFile(findModel(name));
    ASSERT_TRUE(actual) << actual.error() << "; run pcl_learned_export_tensors";
    const ModelData expected = readScriptedModel(findModel(name), "cpu");
    ASSERT_TRUE(expected.has_reference_script);
    EXPECT_TRUE(actual->attributes == expected.attributes);
    ASSERT_EQ(actual->tensors.size(), expected.tensors.size());
    for (const auto& [tensor_name, tensor] : expected.tensors) {
      EXPECT_EQ(actual->tensors.at(tensor_name).shape, tensor.shape) << tensor_name;
      EXPECT_EQ(actual->tensors.at(tensor_name).values, tensor.values) << tensor_name;
    }
  }
}

TEST_F(TensorFiles, PreserveEveryAttributeType) {
  ModelData model = readScriptedModel(model_path_, "cpu");
  model.attributes.insert({{"flag", true},
                           {"scale", 2.0},
                           {"sizes", IntegerList{1, -2}},
                           {"names", std::vector<std::string>{"a", "b"}}});
  writeTensorFile(model);
  EXPECT_TRUE(readTensorFile(model_path_).value().attributes == model.attributes);
}

TEST_F(TensorFiles, AreIgnoredOnceTheModelChanges) {
  std::string model_bytes = scratch_.read("model.pt");
  model_bytes[model_bytes.size() / 2] ^= 1;
  scratch_.write("model.pt", model_bytes);
  EXPECT_CONTAINS(getReadError(bytes_), "another model file");
  std::filesystem::copy_file(findModel("depth"), model_path_,
                             std::filesystem::copy_options::overwrite_existing);
  EXPECT_EQ(readModel(model_path_, "cpu").getKind(), kDepthKind);
}

TEST_F(TensorFiles, DamageIsReportedAndFallsBackToTheModel) {
  const float nan = std::nanf("");
  std::string non_finite = bytes_;
  std::memcpy(&non_finite[non_finite.size() - sizeof nan], &nan, sizeof nan);
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "header size"},
      {bytes_.substr(0, 100), "header size"},
      {std::string(8, '\xff') + bytes_.substr(8), "header size"},
      {bytes_.substr(0, bytes_.size() - 1), "outside the file"},
      {replaceFirst("{", "?"), "parse error"},
      {replaceFirst(R"("version":"1")", R"("version":"2")"), "version must be 1, got 2"},
      {replaceFirst("F32", "F16"), "dtype F32"},
      {replaceFirst("[16,36]", "[16,37]"), "'conv1' has a shape"},
      {replaceFirst("[16,36]", "[-1,36]"), "'conv1' has a shape"},
      {non_finite, "not finite"}};
  EXPECT_EQ(getReadError(bytes_), "no error");
  for (const auto& [bytes, expected_error] : cases) {
    EXPECT_CONTAINS(getReadError(bytes), expected_error);
    EXPECT_EQ(readModel(model_path_, "cpu").getKind(), kSharpnessKind);
  }
}

TEST_F(TensorFiles, AreNotWrittenForAModelWithoutKernels) {
  std::filesystem::copy_file(findModel("paper"), scratch_ / "paper.pt");
  EXPECT_CONTAINS(
      captureErrorMessage([&] { writeTensorFile(readScriptedModel(scratch_ / "paper.pt", "cpu")); }),
      "only the cloud, depth and sharpness scripts");
}

}  // namespace
}  // namespace pcl::learned::test
