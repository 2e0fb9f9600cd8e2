#pragma once

#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>

namespace pcl::learned::test {

#ifdef __SANITIZE_ADDRESS__
constexpr bool kSanitized = true;
#else
constexpr bool kSanitized = false;
#endif

/// A temporary directory that the destructor removes.
class TemporaryDirectory {
 public:
  TemporaryDirectory() { std::filesystem::create_directory(directory_); }
  ~TemporaryDirectory() {
    std::error_code ignored;
    std::filesystem::remove_all(directory_, ignored);
  }

  std::string operator/(const std::string& name) const { return (directory_ / name).string(); }
  std::string write(const std::string& name, const std::string& bytes) const {
    std::ofstream(directory_ / name, std::ios::binary) << bytes;
    return *this / name;
  }
  std::string read(const std::string& name) const {
    std::ostringstream bytes;
    bytes << std::ifstream(directory_ / name, std::ios::binary).rdbuf();
    return bytes.str();
  }
  std::ptrdiff_t countFiles() const {
    return std::distance(std::filesystem::directory_iterator(directory_), {});
  }

 private:
  std::filesystem::path directory_ =
      std::filesystem::temp_directory_path() / ("pcl_learned_test_" + std::to_string(std::random_device()()));
};

/// The message of the exception that `function` throws, or "no error".
template <class Function>
std::string captureErrorMessage(const Function& function) {
  try {
    function();
  } catch (const std::exception& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace pcl::learned::test

#define EXPECT_CONTAINS(text, part) EXPECT_PRED_FORMAT2(::testing::IsSubstring, part, text)
